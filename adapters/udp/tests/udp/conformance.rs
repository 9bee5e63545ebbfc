//! The suite that every transport passes.

use std::time::{Duration, Instant};

use netcore::conformance::{self, Harness};
use netcore::transport::TransportError;
use netcore_udp::{UdpClient, UdpConfig, UdpServer};

struct Loopback(Instant);

impl Harness for Loopback {
    type Server = UdpServer;
    type Client = UdpClient;

    fn server(&mut self) -> Result<UdpServer, TransportError> {
        Ok(UdpServer::bind("127.0.0.1:0")?)
    }

    fn client(&mut self, server: &mut UdpServer) -> Result<UdpClient, TransportError> {
        Ok(UdpClient::connect(server.local_addr())?)
    }

    fn wait(&mut self, duration: Duration) -> Duration {
        std::thread::sleep(duration);
        self.0.elapsed()
    }

    fn restart_client(
        &mut self,
        old: UdpClient,
        server: &mut UdpServer,
    ) -> Option<Result<UdpClient, TransportError>> {
        let config = UdpConfig::default().with_client_address(old.local_addr());
        drop(old);
        Some(UdpClient::connect_with(server.local_addr(), config).map_err(Into::into))
    }

    fn live_bytes(&mut self) -> Option<isize> {
        Some(netcore_test_support::live_bytes())
    }
}

#[test]
fn udp_passes_every_check() {
    let report = conformance::check(Loopback(Instant::now())).unwrap();
    assert_eq!(report.not_run().count(), 0, "{report}");
}
