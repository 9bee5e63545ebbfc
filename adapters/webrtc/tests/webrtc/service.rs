//! The core on top of the transport.

use std::time::Duration;

use netcore::connection::ServerKey;
use netcore::{ClientConfig, Event, Instant, NetworkService, Party, Protocol, Seed, ServerConfig};
use netcore_webrtc::{WebRtcClient, WebRtcServer};

use crate::rig::config;

#[test]
fn the_core_adds_its_own_encryption_only_for_a_pinned_key() {
    let key = ServerKey::generate(Seed::insecure(0));
    for pinned_key in [None, Some(key.public_key())] {
        let [mut server, mut client] =
            [1, 2].map(|seed| NetworkService::<()>::new(Protocol::new(), Seed::insecure(seed)));
        let (mut server_config, mut client_config) =
            (ServerConfig::default(), ClientConfig::default());
        (server_config.key, client_config.pinned_key) = (Some(key.clone()), pinned_key);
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
        assert_eq!(client.stats(Party::Server).unwrap().encrypted, pinned_key.is_some());
    }
}
