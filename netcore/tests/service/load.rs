//! Crowds at the door, and handshakes that are never finished.

use netcore::transport::{MemoryTransport, Peer, Simulated};
use netcore::{ClientConfig, ServerConfig, Transport};

use crate::rig::*;
use crate::tap::drain;

/// Has each link ask for keys with this nonce, and never use them. Returns how many got them.
fn half_finish(rig: &mut Rig, links: &mut [MemoryTransport], nonce: u8) -> usize {
    let mut accepted = 0;
    for group in links.chunks_mut(8) {
        request_keys(rig, group, nonce);
        rig.server.read(rig.now);
        accepted += group.iter_mut().map(|link| drain(link).len()).sum::<usize>();
    }
    accepted
}

fn request_keys(rig: &mut Rig, links: &mut [MemoryTransport], nonce: u8) {
    let hello = [&b"\x01netcore\x01\x00"[..], &[nonce; 54]].concat();
    links.iter_mut().for_each(|link| link.send(rig.now, Peer::Server, &hello));
    rig.server.read(rig.now);
    for link in links {
        let cookie = drain(link).pop().unwrap();
        let terms = [0xb0, 4, 0, 0, 1, 0, 0, 0, 1, 0];
        link.send(rig.now, Peer::Server, &[&[4], &cookie[1..], &terms, &[1; 85]].concat());
    }
}

fn ports(rig: &Rig, host: &str, count: u16) -> Vec<MemoryTransport> {
    Vec::from_iter((0..count).map(|port| rig.link_at(host, port)))
}

#[test]
fn two_hundred_clients_that_join_in_one_tick_all_get_in() {
    for (link, hosts) in [(perfect(), 200), (perfect(), 1), (awful(), 200), (awful(), 1)] {
        let mut rig = Rig::serving(with(|config: &mut ServerConfig| config.max_clients = 200));
        for index in 0..200 {
            let end = rig.link_at(&format!("10.0.0.{}", index % hosts), index);
            rig.dial_over(Simulated::new(end, link, index.into()), protocol(), Default::default());
        }
        let took = rig.run_until(|rig| {
            assert!(rig.clients.iter().all(|client| client.disconnect_reason().is_none()));
            rig.server.clients().count() == 200
        });
        assert!(took < if link == perfect() { ms(1500) } else { secs(6) }, "{took:?}");
    }
}

#[test]
fn one_address_holds_only_its_share_of_pending_places_and_only_for_a_while() {
    let mut rig = Rig::serving(ServerConfig::default());
    let mut links = ports(&rig, "10.0.0.1", 100);
    assert_eq!(half_finish(&mut rig, &mut links, 1), 32);
    let mut disguised = [rig.link_at("::ffff:10.0.0.1", 200)];
    assert_eq!(half_finish(&mut rig, &mut disguised, 1), 0);

    let in_subnet = |subnet| (0..100).map(move |host| format!("2001:db8:0:{subnet}::{host}"));
    for subnet in [1, 2] {
        let mut links = Vec::from_iter(in_subnet(subnet).map(|host| rig.link_at(&host, 1)));
        assert_eq!(half_finish(&mut rig, &mut links, 1), 32);
    }
    rig.run(secs(10));
    assert_eq!(half_finish(&mut rig, &mut links[50..], 2), 32);
}

#[test]
fn a_newcomer_gets_in_while_a_few_addresses_hold_every_pending_place() {
    let mut rig = Rig::serving(ServerConfig::default());
    for host in 0..8 {
        let mut links = ports(&rig, &format!("10.0.0.{host}"), 32);
        assert_eq!(half_finish(&mut rig, &mut links, 1), 32);
    }
    rig.dial_over(rig.link_at("10.9.9.9", 1), protocol(), ClientConfig::default());
    assert!(rig.run_until(|rig| rig.server.clients().count() == 1) < ms(100));
}

#[test]
fn one_address_cannot_use_up_the_key_exchanges() {
    let mut rig = Rig::serving(ServerConfig::default()).joined(perfect());
    let mut links = ports(&rig, "10.0.0.1", 32);
    let neighbour = rig.link_at("10.0.0.1", 999);
    rig.clients[0].resume_over(neighbour).unwrap();
    rig.dial_over(rig.link_at("10.9.9.9", 1), protocol(), ClientConfig::default());
    // In every frame, and ahead of the others, each of its ports replaces its own last attempt.
    for nonce in 0..10 {
        request_keys(&mut rig, &mut links, nonce);
        rig.step();
    }
    assert_eq!(rig.server.clients().count(), 2);
    assert_eq!(rig.clients[0].log, [Seen::Suspended, Seen::Resumed]);
}

#[test]
fn a_client_resumes_while_more_strangers_ask_for_keys_than_one_receive_looks_at() {
    let config = with(|config: &mut ServerConfig| config.handshakes_per_receive = 1);
    let mut rig = Rig::serving(config).joined(perfect());
    let mut links =
        Vec::from_iter((0..1100).map(|subnet| rig.link_at(&format!("2001:db8:0:{subnet}::1"), 1)));
    rig.clients[0].resume_over(rig.network.client()).unwrap();
    for nonce in 0..6 {
        request_keys(&mut rig, &mut links, nonce);
        rig.step();
    }
    assert_eq!(rig.clients[0].log, [Seen::Suspended, Seen::Resumed]);
}
