//! The suite that every transport passes.

use std::time::{Duration, Instant};

use netcore::conformance::{self, Harness};
use netcore::transport::TransportError;
use netcore_webrtc::{WebRtcClient, WebRtcConfig, WebRtcServer};

struct Loopback(Instant);

impl Harness for Loopback {
    type Server = WebRtcServer;
    type Client = WebRtcClient;

    fn server(&mut self) -> Result<WebRtcServer, TransportError> {
        Ok(WebRtcServer::bind("127.0.0.1:0")?)
    }

    fn client(&mut self, server: &mut WebRtcServer) -> Result<WebRtcClient, TransportError> {
        Ok(WebRtcClient::connect(server.local_addr())?)
    }

    fn wait(&mut self, duration: Duration) -> Duration {
        std::thread::sleep(duration);
        self.0.elapsed()
    }

    fn restart_client(
        &mut self,
        old: WebRtcClient,
        server: &mut WebRtcServer,
    ) -> Option<Result<WebRtcClient, TransportError>> {
        let config = WebRtcConfig::default().with_client_address(old.local_addr()?);
        drop(old);
        Some(WebRtcClient::connect_with(server.local_addr(), config).map_err(Into::into))
    }

    fn live_bytes(&mut self) -> Option<isize> {
        Some(netcore_test_support::live_bytes())
    }
}

#[test]
fn webrtc_passes_every_check() {
    let report = conformance::check(Loopback(Instant::now())).unwrap();
    assert_eq!(report.not_run().count(), 0, "{report}");
}
