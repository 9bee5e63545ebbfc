//! A whole server on loopback under a crowd. Its time is virtual.

#[cfg(target_os = "linux")] // Elsewhere loopback has a single address.
mod flood;

use std::net::SocketAddr;

use netcore::{
    ClientConfig, Event, Instant, Message, NetworkService, Protocol, Seed, ServerConfig, State,
};
use netcore_test_support::{live_bytes, ms, with};
use netcore_udp::{UdpClient, UdpServer};

#[derive(Message)]
#[message(id = 1)]
struct Echo(u32);

#[derive(Message)]
#[message(id = 2, to_server)]
struct Bulk<'a>(&'a [u8]);

fn service(seed: u64) -> NetworkService {
    let mut protocol = Protocol::new();
    protocol.add::<Echo>().unwrap().add::<Bulk>().unwrap();
    NetworkService::new(protocol, Seed::insecure(seed))
}

struct Server {
    service: NetworkService,
    address: SocketAddr,
    /// What its frames have allocated and not freed.
    held_bytes: isize,
    bulk_bytes: usize,
}

impl Server {
    fn start() -> Self {
        let (mut service, socket) = (service(0), UdpServer::bind("127.0.0.1:0").unwrap());
        let address = socket.local_addr();
        service.start_server(socket, with(|it: &mut ServerConfig| it.max_clients = 200)).unwrap();
        Self { service, address, held_bytes: 0, bulk_bytes: 0 }
    }

    fn frame(&mut self, now: Instant) {
        let before = live_bytes();
        self.service.receive(now);
        while let Some(event) = self.service.poll(&mut ()) {
            match event {
                Event::ClientDisconnected(client, reason) => panic!("{client}: {reason}"),
                Event::Message(message) => match (message.sender(), message.decode::<Echo>()) {
                    (sender, Ok(echo)) => {
                        self.service.send_on(Echo::CHANNEL, sender.into(), &echo).unwrap()
                    }
                    _ => self.bulk_bytes += message.payload().len(),
                },
                _ => {}
            }
        }
        self.service.flush(now);
        self.held_bytes += live_bytes() - before;
    }
}

struct Client {
    service: NetworkService,
    echoes: u32,
}

impl Client {
    fn start(server: &Server, seed: u64, config: ClientConfig) -> Self {
        let mut service = service(seed);
        service.start_client(UdpClient::connect(server.address).unwrap(), config).unwrap();
        Self { service, echoes: 0 }
    }

    fn frame(&mut self, now: Instant) {
        self.service.receive(now);
        while let Some(event) = self.service.poll(&mut ()) {
            match event {
                Event::ConnectFailed(reason) | Event::Disconnected(reason) => panic!("{reason}"),
                Event::Message(message) => {
                    assert_eq!(message.decode::<Echo>().unwrap().0, self.echoes);
                    self.echoes += 1;
                }
                _ => {}
            }
        }
        self.service.flush(now);
    }
}

#[test]
fn two_hundred_clients_that_join_in_one_tick_all_get_in() {
    let (mut server, mut now) = (Server::start(), Instant::ZERO);
    let start = |seed| Client::start(&server, seed, ClientConfig::default());
    let mut clients = Vec::from_iter((1..=200).map(start));
    while server.service.clients().count() < 200 {
        clients.iter_mut().for_each(|client| client.frame(now));
        server.frame(now);
        now += ms(20);
    }
    assert!(clients.iter().all(|client| client.service.state() == State::Connected));
}

#[test]
fn a_client_resumes_from_a_new_socket() {
    let (mut server, mut now) = (Server::start(), Instant::ZERO);
    let mut client = Client::start(&server, 1, ClientConfig::default());
    let socket = UdpClient::connect(server.address).unwrap();
    let (port, mut socket) = (socket.local_addr().port(), Some(socket));
    (0..1000).for_each(|number| client.service.send_to_server(&Echo(number)).unwrap());
    while client.echoes < 1000 || socket.is_some() {
        if let Some(socket) = socket.take_if(|_| client.service.state() == State::Connected) {
            client.service.resume_over(socket).unwrap();
        }
        client.frame(now);
        server.frame(now);
        now += ms(20);
    }
    let peer = server.service.client_info(client.service.client_id().unwrap()).unwrap().peer;
    assert!(peer.to_string().ends_with(&format!(":{port}")), "{peer}");
}
