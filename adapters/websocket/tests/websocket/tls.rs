//! `wss://`, with certificates that the tests make.

use netcore::transport::Transport;
use netcore_websocket::{WebSocketClient, WebSocketConfig, WebSocketServer};

use crate::streams::{Loopback, NOW, eventually, frame};

/// Settings that present a new certificate for `name`, and trust it.
fn certified(name: &str) -> WebSocketConfig {
    let made = rcgen::generate_simple_self_signed([name.to_owned()]).unwrap();
    let (certificate, key) = (made.cert.pem(), made.signing_key.serialize_pem());
    let config =
        WebSocketConfig::default().with_certificate(certificate.as_bytes(), key.as_bytes());
    config.unwrap().with_trusted_roots(certificate.as_bytes()).unwrap()
}

fn bind(config: &WebSocketConfig) -> WebSocketServer {
    WebSocketServer::bind_with("127.0.0.1:0", config.clone()).unwrap()
}

fn connect(server: &WebSocketServer, config: &WebSocketConfig) -> WebSocketClient {
    let url = format!("wss://{}", server.local_addr());
    WebSocketClient::connect_with(&url, config.clone()).unwrap()
}

fn loopback() -> Loopback<WebSocketServer, WebSocketClient> {
    let config = certified("127.0.0.1");
    let trusting = config.clone();
    Loopback::new(
        move || bind(&config),
        move |server, tcp| connect(server, &trusting.clone().with_tcp(tcp)),
        WebSocketClient::local_addr,
    )
}

#[test]
fn websocket_over_tls_conforms() {
    loopback().expect_conformance();
}

#[test]
fn back_pressure_and_last_words_get_through_tls() {
    loopback().expect_shedding_when_backed_up();
    loopback().expect_last_words_to_arrive();
}

#[test]
fn a_client_restarts_on_its_port_again_and_again() {
    loopback().expect_restarts_on_one_port();
}

/// rustls allocates to seal each record and to open it, and resizes a buffer as the reads fall.
#[test]
fn tls_allocates_under_three_times_for_each_datagram() {
    let allocations = loopback().allocations_for_1000_datagrams_each_way();
    assert!(allocations < 3 * 2000, "{allocations}");
}

#[test]
fn a_certificate_that_is_not_trusted_or_for_another_name_is_an_error() {
    let (own, other) = (certified("127.0.0.1"), certified("localhost"));
    let public_roots = WebSocketConfig::default();
    for (presented, trusted, text) in [
        (&own, &public_roots, "UnknownIssuer"),
        (&own, &other, "invalid peer certificate"),
        (&other, &other, "not valid for name"),
    ] {
        let mut server = bind(presented);
        let mut client = connect(&server, trusted);
        let error = eventually(|| {
            client.flush(NOW).unwrap();
            assert_eq!(frame(&mut server, NOW), []);
            client.receive(NOW).err()
        });
        assert!(error.to_string().contains(text), "{error}");
    }
}

#[test]
fn only_tls_or_a_declared_proxy_counts_as_encrypted() {
    let (plain, secure) = (WebSocketConfig::default(), certified("127.0.0.1"));
    let servers = [&plain, &secure, &plain.clone().with_tls_proxy(true)].map(bind);
    assert_eq!(
        servers.each_ref().map(|server| server.description().encrypted),
        [false, true, true]
    );
    assert!(connect(&servers[1], &secure).description().encrypted);
    assert!(!crate::connect(&servers[0]).description().encrypted);
}

#[test]
fn unusable_pem_is_explained() {
    let error = WebSocketConfig::default().with_trusted_roots(b"text").unwrap_err();
    assert_eq!(error.to_string(), "cannot set up TLS: the PEM text holds no certificate");
    let error = WebSocketConfig::default().with_certificate(b"", b"").unwrap_err();
    assert!(error.to_string().contains("no private key"), "{error}");
}
