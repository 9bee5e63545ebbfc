//! The suite that every transport passes.

use netcore_test_support::Ends;
use netcore_udp::{UdpClient, UdpConfig, UdpServer};

#[test]
fn udp_passes_every_check() {
    Ends {
        server: || UdpServer::bind("127.0.0.1:0").unwrap(),
        client: |server, from| {
            let config =
                from.into_iter().fold(UdpConfig::default(), UdpConfig::with_client_address);
            UdpClient::connect_with(server.local_addr(), config).unwrap()
        },
        client_address: UdpClient::local_addr,
    }
    .expect_conformance();
}
