//! Every `--transport`, in the demo and between two processes.

use serde_json::Value;

use crate::{Server, run, text};

/// A display this late leaves a busy machine time to deliver.
fn figures_of(command: &str, transport: &str) -> Value {
    let line = format!("{command} --transport {transport} --buffer-ms 1000 --json");
    let output = run(&line.split(' ').collect::<Vec<_>>());
    assert!(output.status.success(), "{}", text(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn carries_the_city(transport: &str) {
    std::thread::scope(|scope| {
        scope.spawn(|| carries_the_demo(transport));
        joins_two_processes(transport);
    });
}

fn carries_the_demo(transport: &str) {
    let figures = figures_of("demo --clients 2 --entities 50 --seconds 2", transport);
    assert_eq!(figures["clients_connected"], 2, "{figures}");
    assert!(figures["wrong_percent"].as_f64().unwrap() < 50.0, "{figures}");
}

fn joins_two_processes(transport: &str) {
    let options = ["--entities", "50", "--seconds", "2", "--wait-for", "1"];
    let mut server = Server::start(&[&options[..], &["--transport", transport]].concat());
    let figures = figures_of(&format!("client --connect {}", server.address), transport);
    assert_eq!(figures["ticks"], 40, "{figures}");
    assert!(figures["entities"].as_u64().unwrap() > 40, "{figures}");
    assert!(server.process.wait().unwrap().success());
}

#[cfg(not(all(feature = "naia", feature = "webrtc")))]
fn names_its_feature(transport: &str) {
    let held = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = held.local_addr().unwrap().to_string();
    let client = ["client", "--connect", &address];
    for command in [&["demo"][..], &["server", "--listen", "127.0.0.1:0"], &client] {
        let output = run(&[command, &["--transport", transport]].concat());
        let message = text(&output.stderr);
        assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1), "{message}");
        assert!(message.contains(&format!("--features {transport}")), "{message}");
    }
}

#[test]
fn udp_carries_the_city() {
    carries_the_city("udp");
}

#[test]
fn laminar_carries_the_city() {
    carries_the_city("laminar");
}

#[test]
fn tcp_carries_the_city() {
    carries_the_city("tcp");
}

#[test]
fn websocket_carries_the_city() {
    carries_the_city("websocket");
}

#[test]
#[cfg(feature = "naia")]
fn naia_carries_the_city() {
    carries_the_city("naia");
}

#[test]
#[cfg(not(feature = "naia"))]
fn a_build_without_naia_names_the_feature() {
    names_its_feature("naia");
}

#[test]
#[cfg(feature = "webrtc")]
fn webrtc_carries_the_city() {
    carries_the_city("webrtc");
}

/// By default one address may make 64 requests at once.
#[test]
#[cfg(feature = "webrtc")]
fn webrtc_lets_in_more_bots_than_its_default_limit() {
    let figures = figures_of("demo --clients 80 --entities 10 --seconds 0.5", "webrtc");
    assert_eq!(figures["clients_connected"], 80, "{figures}");
}

#[test]
#[cfg(not(feature = "webrtc"))]
fn a_build_without_webrtc_names_the_feature() {
    names_its_feature("webrtc");
}
