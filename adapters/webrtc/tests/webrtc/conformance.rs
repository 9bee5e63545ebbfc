//! The suite that every transport passes.

use netcore_test_support::Ends;
use netcore_webrtc::{WebRtcClient, WebRtcConfig, WebRtcServer};

#[test]
fn webrtc_passes_every_check() {
    Ends {
        server: || WebRtcServer::bind("127.0.0.1:0").unwrap(),
        client: |server, from| {
            let config =
                from.into_iter().fold(WebRtcConfig::default(), WebRtcConfig::with_client_address);
            WebRtcClient::connect_with(server.local_addr(), config).unwrap()
        },
        client_address: |client| client.local_addr().unwrap(),
    }
    .expect_conformance();
}
