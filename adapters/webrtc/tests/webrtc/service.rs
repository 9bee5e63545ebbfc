//! The core on top of the transport.

use std::time::Duration;

use netcore::connection::ServerKey;
use netcore::transport::Peer;
use netcore::{
    ClientConfig, Event, Instant, NetworkService, Party, Protocol, Seed, ServerConfig, Transport,
};
use netcore_webrtc::{WebRtcClient, WebRtcServer};

use crate::rig::config;

/// A server and its client, signalled through their running transports.
fn connect(pins_key: bool) -> ([NetworkService<()>; 2], Instant) {
    let [mut server, mut client] =
        [1, 2].map(|seed| NetworkService::new(Protocol::new(), Seed::insecure(seed)));
    let (mut server_config, mut client_config) = (ServerConfig::default(), ClientConfig::default());
    let key = ServerKey::generate(Seed::insecure(0));
    client_config.pinned_key = pins_key.then(|| key.public_key());
    server_config.key = Some(key);
    server.start_server(WebRtcServer::bind("127.0.0.1:0").unwrap(), server_config).unwrap();
    let (transport, offer) = WebRtcClient::offer(config()).unwrap();
    client.start_client(transport, client_config).unwrap();

    let answer = server.transport_mut::<WebRtcServer>().unwrap().answer(&offer).unwrap();
    client.transport_mut::<WebRtcClient>().unwrap().accept_answer(&answer).unwrap();
    let mut now = Instant::ZERO;
    while client.client_id().is_none() {
        now += Duration::from_millis(2);
        std::thread::sleep(Duration::from_micros(300));
        for side in [&mut server, &mut client] {
            side.receive(now);
            while let Some(event) = side.poll(&mut ()) {
                assert!(!matches!(event, Event::ConnectFailed(_)), "{event:?}");
            }
            side.flush(now);
        }
    }
    ([server, client], now)
}

#[test]
fn the_core_adds_its_own_encryption_only_for_a_pinned_key() {
    for pins_key in [false, true] {
        let ([_server, client], _) = connect(pins_key);
        assert_eq!(client.stats(Party::Server).unwrap().encrypted, pins_key);
    }
}

#[test]
fn a_backlog_empties_the_cores_byte_budget() {
    let ([_server, mut client], now) = connect(false);
    assert!(client.send_budget_bytes(Party::Server).unwrap() > 0);
    let transport = client.transport_mut::<WebRtcClient>().unwrap();
    (0..12).for_each(|_| transport.send(now, Peer::Server, &[0; 1000]));
    transport.flush(now).unwrap();
    assert_eq!(client.send_budget_bytes(Party::Server), Some(0));
}
