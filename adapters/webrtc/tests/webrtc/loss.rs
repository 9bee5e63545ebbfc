//! Loss and delay beneath SCTP, through a relay that is the server's public address.

use std::time::Duration;

use netcore::Instant;
use netcore::transport::{LinkConditions, Peer, Simulated, Transport};
use netcore_udp::{UdpClient, UdpConfig, UdpServer};
use netcore_webrtc::WebRtcClient;

use crate::rig::{End, Rig, Seen, config};

const FRAME: Duration = Duration::from_millis(2);
const DATAGRAM_BYTES: usize = 1000;

struct Relayed {
    rig: Rig,
    front: End<UdpServer>,
    back: End<Simulated<UdpClient>>,
    /// The client, as the relay and as the server see it.
    client: Option<Peer>,
    peer: Option<Peer>,
}

impl Relayed {
    fn connect(link: LinkConditions, seed: u64) -> Self {
        let udp = UdpConfig::default().with_max_datagram_bytes(1280);
        let front = UdpServer::bind_with("127.0.0.1:0", udp).unwrap();
        let mut rig = Rig::new(config().with_public_address(front.local_addr()));
        let back = UdpClient::connect_with(rig.server.transport.local_addr(), udp).unwrap();
        add_client(&mut rig);

        let (front, back) = (End::new(front), End::new(Simulated::new(back, link, seed)));
        let mut relayed = Self { rig, front, back, client: None, peer: None };
        while relayed.peer.is_none() {
            let Rig { clients, now, server } = &mut relayed.rig;
            assert_eq!(clients[0].seen, [], "it did not connect, with seed {seed}");
            if now.since_origin().as_millis() % 100 == 0 {
                clients[0].transport.send(*now, Peer::Server, b"hello");
            }
            if let Some(Seen::Datagram(peer, _)) = server.seen.pop() {
                relayed.peer = Some(peer);
            }
            relayed.frame();
        }
        relayed
    }

    fn frame(&mut self) {
        let now = self.rig.now + FRAME;
        self.rig.frame();
        self.front.poll(now);
        for seen in self.front.seen.drain(..) {
            let Seen::Datagram(from, packet) = seen else { panic!("{seen:?}") };
            self.client = Some(from);
            self.back.transport.send(now, Peer::Server, &packet);
        }
        self.back.poll(now);
        for seen in self.back.seen.drain(..) {
            let Seen::Datagram(_, packet) = seen else { panic!("{seen:?}") };
            self.front.transport.send(now, self.client.unwrap(), &packet);
        }
        self.front.transport.flush(now).unwrap();
    }

    /// Offers `per_tick` datagrams at 60 Hz. Returns the sorted latencies of those that arrive.
    fn stream(&mut self, seconds: u32, per_tick: usize, heeds_capacity: bool) -> Vec<Duration> {
        let (start, peer, mut latencies) = (self.rig.now, self.peer.unwrap(), Vec::new());
        for tick in 1..=60 * seconds {
            let (server, now) = (&mut self.rig.server.transport, self.rig.now);
            let mut datagram = [0; DATAGRAM_BYTES];
            datagram[..16].copy_from_slice(&now.since_origin().as_millis().to_le_bytes());
            let room = server.send_capacity_bytes(peer).div_ceil(DATAGRAM_BYTES);
            let count = if heeds_capacity { per_tick.min(room) } else { per_tick };
            (0..count).for_each(|_| server.send(now, peer, &datagram));
            server.flush(now).unwrap();

            while self.rig.now < start + Duration::from_secs(1) * tick / 60 {
                self.frame();
                for seen in self.rig.clients[0].seen.drain(..) {
                    let Seen::Datagram(_, datagram) = seen else { panic!("{seen:?}") };
                    let millis = u64::from_le_bytes(*datagram.first_chunk().unwrap());
                    latencies.push(self.rig.now - Instant::from(Duration::from_millis(millis)));
                }
            }
        }
        latencies.sort();
        latencies
    }
}

fn add_client(rig: &mut Rig) {
    let (mut client, offer) = WebRtcClient::offer(config()).unwrap();
    client.accept_answer(&rig.server.transport.answer(&offer).unwrap()).unwrap();
    rig.clients.push(End::new(client));
}

fn link(loss: f64) -> LinkConditions {
    LinkConditions::default().with_loss(loss).with_delay(Duration::from_millis(50))
}

/// The figures on the crate's front page.
#[test]
fn back_pressure_keeps_latency_low_under_loss() {
    const SECONDS: u32 = 30;
    let [heeded, ignored] = [true, false].map(|heeds_capacity| {
        let latencies = Relayed::connect(link(0.1), 1).stream(SECONDS, 1, heeds_capacity);
        let [median, p95] = [50, 95].map(|rank| latencies[latencies.len() * rank / 100]);
        let rate = latencies.len() / SECONDS as usize;
        println!("heeded: {heeds_capacity}, median {median:?}, 95% {p95:?}, {rate} a second");
        (median, rate)
    });
    assert!(heeded.0 < Duration::from_millis(250) && ignored.0 > 4 * heeded.0);
    assert!(heeded.1 > ignored.1 / 2);
}

#[test]
fn back_pressure_does_not_hold_back_a_long_clean_link() {
    let mut relayed = Relayed::connect(link(0.0), 1);
    println!("connected after {:?}", relayed.rig.now.since_origin());
    relayed.stream(2, 10, true);
    let latencies = relayed.stream(2, 10, true);
    assert!(latencies.len() > 1150, "{} of 1,200 arrived", latencies.len());
    assert!(latencies[latencies.len() / 2] < Duration::from_millis(70));
}

#[test]
fn the_handshake_survives_loss_and_reordering() {
    let link = link(0.1).with_duplication(0.05).with_reordering(0.1, Duration::from_millis(30));
    for seed in 0..10 {
        let mut relayed = Relayed::connect(link, seed);
        assert!(!relayed.stream(2, 1, true).is_empty());
    }
}

/// The relay gives both clients one address, as a NAT may after a crash.
#[test]
fn an_address_passes_to_a_new_client_only_once_its_holder_is_silent() {
    let mut relayed = Relayed::connect(LinkConditions::default(), 0);
    let (mut holder, peer) = (relayed.rig.clients.remove(0), relayed.peer.unwrap());
    add_client(&mut relayed.rig);
    let opened_after = |relayed: &mut Relayed, limit: Duration| {
        let start = relayed.rig.now;
        while relayed.rig.now - start < limit && !relayed.rig.clients[0].transport.is_open() {
            relayed.frame();
        }
        relayed.rig.now - start
    };
    opened_after(&mut relayed, Duration::from_secs(1));

    holder.transport.send(relayed.rig.now, Peer::Server, b"still here");
    holder.poll(relayed.rig.now);
    let waited = opened_after(&mut relayed, Duration::from_secs(10));
    assert_eq!(relayed.rig.server.seen, [Seen::Datagram(peer, b"still here".to_vec())]);
    assert!((3..5).contains(&waited.as_secs()), "it opened after {waited:?}");
}
