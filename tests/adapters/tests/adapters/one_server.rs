//! One server, with a client on every kind of transport.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use netcore::transport::{MemoryNetwork, Transport};
use netcore::{Event, Message, NetworkService, Protocol, Seed, Side, State};
use netcore_laminar::{LaminarClient, LaminarServer};
use netcore_naia::{NaiaClient, NaiaServer};
use netcore_tcp::{TcpClient, TcpServer};
use netcore_udp::{UdpClient, UdpServer};
use netcore_webrtc::{WebRtcClient, WebRtcServer};
use netcore_websocket::{WebSocketClient, WebSocketConfig, WebSocketServer};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const ANY_PORT: &str = "127.0.0.1:0";
const ROUNDS: u32 = 30;
const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Message)]
#[message(id = 1, to_client)]
struct Chapter<'a>(&'a str);

#[derive(Message)]
#[message(id = 2, delivery = unreliable, to_client)]
struct Beat(u32);

#[derive(Debug, Default, PartialEq)]
struct Heard {
    chapters: Vec<String>,
    beats: Vec<u32>,
}

fn service() -> Result<NetworkService<Heard>> {
    let mut protocol = Protocol::new();
    protocol.add::<Chapter>()?.add::<Beat>()?;
    Ok(NetworkService::new(protocol, Seed::from_system()?))
}

struct Client {
    kind: &'static str,
    service: NetworkService<Heard>,
    heard: Heard,
}

struct Gathering {
    server: NetworkService<Heard>,
    clients: Vec<Client>,
    began: Instant,
}

impl Gathering {
    fn of_every_kind() -> Result<Self> {
        let mut all = Self { server: service()?, clients: Vec::new(), began: Instant::now() };
        let memory = MemoryNetwork::new();
        all.server.start_server(memory.server(), Default::default())?;
        all.add_client("memory", memory.client())?;

        let server = UdpServer::bind(ANY_PORT)?;
        all.add("udp", UdpClient::connect(server.local_addr())?, server)?;
        let server = LaminarServer::bind(ANY_PORT)?;
        all.add("laminar", LaminarClient::connect(server.local_addr())?, server)?;
        let server = NaiaServer::bind(ANY_PORT)?;
        all.add("naia", NaiaClient::connect(server.local_addr())?, server)?;
        let server = WebRtcServer::bind(ANY_PORT)?;
        all.add("webrtc", WebRtcClient::connect(server.local_addr())?, server)?;
        let server = TcpServer::bind(ANY_PORT)?;
        all.add("tcp", TcpClient::connect(server.local_addr())?, server)?;
        for (scheme, config) in [("ws", WebSocketConfig::default()), ("wss", certified()?)] {
            let server = WebSocketServer::bind_with(ANY_PORT, config.clone())?;
            let url = format!("{scheme}://{}", server.local_addr());
            all.add(scheme, WebSocketClient::connect_with(&url, config)?, server)?;
        }
        Ok(all)
    }

    fn add(&mut self, kind: &'static str, client: impl Transport, to: impl Transport) -> Result {
        self.server.add_transport(to)?;
        self.add_client(kind, client)
    }

    fn add_client(&mut self, kind: &'static str, transport: impl Transport) -> Result {
        let mut service = service()?;
        service.register_fn::<Chapter>(Side::Client, |heard: &mut Heard, Chapter(text), _| {
            heard.chapters.push(text.to_owned());
        })?;
        service.register_fn::<Beat>(Side::Client, |heard: &mut Heard, Beat(number), _| {
            heard.beats.push(number);
        })?;
        service.start_client(transport, Default::default())?;
        self.clients.push(Client { kind, service, heard: Heard::default() });
        Ok(())
    }

    /// Runs frames until `is_done` holds for the server and each client.
    #[track_caller]
    fn run_until(&mut self, is_done: impl Fn(&NetworkService<Heard>, &Client) -> bool) {
        let deadline = Instant::now() + TIMEOUT;
        while let Some(late) = self.clients.iter().find(|client| !is_done(&self.server, client)) {
            assert!(Instant::now() < deadline, "{} is {:?}", late.kind, late.service.state());
            let now = self.began.elapsed().into();
            frame(&mut self.server, &mut Heard::default(), now);
            for client in &mut self.clients {
                frame(&mut client.service, &mut client.heard, now);
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

fn frame(service: &mut NetworkService<Heard>, heard: &mut Heard, now: netcore::Instant) {
    service.receive(now);
    while let Some(event) = service.poll(heard) {
        let is_failure = matches!(event, Event::ConnectFailed(_) | Event::TransportFailed { .. });
        assert!(!is_failure, "{event:?}");
    }
    service.flush(now);
}

/// Settings that present a new certificate, and trust it.
fn certified() -> Result<WebSocketConfig> {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()])?;
    let (certificate, key) = (made.cert.pem(), made.signing_key.serialize_pem());
    let trusting = WebSocketConfig::default().with_trusted_roots(certificate.as_bytes())?;
    Ok(trusting.with_certificate(certificate.as_bytes(), key.as_bytes())?)
}

#[test]
fn clients_of_every_kind_receive_the_same_broadcasts() -> Result {
    let mut all = Gathering::of_every_kind()?;
    all.run_until(|server, client| {
        server.clients().any(|id| Some(id) == client.service.client_id())
    });
    let infos = all.server.clients().filter_map(|client| all.server.client_info(client));
    let names = BTreeSet::from_iter(infos.map(|info| info.transport));
    assert_eq!(names, ["laminar", "memory", "naia", "tcp", "udp", "webrtc", "websocket"].into());
    assert_eq!(all.server.clients().count(), 8);

    let mut sent = Heard::default();
    for round in 0..ROUNDS {
        // From one word to several datagrams, which each transport cuts at its own size.
        let text = format!("chapter {round} ").repeat(1 + 10 * round as usize);
        all.server.broadcast_to_clients(&Chapter(&text))?;
        sent.chapters.push(text);
        all.run_until(|_, client| client.heard.chapters.len() >= sent.chapters.len());

        // An unreliable message is dropped while the budget is spent, so it waits for room.
        all.run_until(|server, client| {
            client.service.client_id().and_then(|id| server.send_budget_bytes(id)) > Some(100)
        });
        all.server.broadcast_to_clients(&Beat(round))?;
        sent.beats.push(round);
        all.run_until(|_, client| client.heard.beats.contains(&round));
    }
    all.clients.iter().for_each(|client| assert_eq!(client.heard, sent, "{}", client.kind));

    all.server.stop("the end");
    all.run_until(|_, client| client.service.state() == State::Stopped);
    for Client { kind, service, .. } in &all.clients {
        let goodbye = netcore::DisconnectReason::ServerStopped("the end".into());
        assert_eq!(service.disconnect_reason(), Some(&goodbye), "{kind}");
    }
    Ok(())
}
