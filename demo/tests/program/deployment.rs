//! `city status`, and a server's console.

use std::fs;
use std::net::UdpSocket;

use serde_json::{Value, json};

use crate::errors::assert_one_line;
use crate::runs::{figures, last_figures};
use crate::{Server, hear, name, run, tell};

/// It starts with its first client. Its end is only for a test that has gone wrong.
fn server(options: &[&str]) -> Server {
    let usual = ["--entities", "100", "--seconds", "60", "--wait-for", "1", "--console"];
    Server::start(&[&usual, options].concat())
}

fn status(server: &Server) -> Value {
    let status = figures(&run(&["status", &server.address, "--json"]).stdout);
    json!([status["clients"], status["is_admitting"], status["data"]])
}

#[test]
fn a_draining_server_says_so_turns_newcomers_away_and_stops_in_time() {
    let mut server = server(&["--mode", "broadcast"]);
    assert_eq!(status(&server), json!([0, true, "broadcast"]));
    let client = server.join(&[]);
    assert_eq!(server.line(), "started");

    for (command, answer, is_admitting) in [
        ("drain soon", "must be a number", true),
        ("redirect nowhere", "not a host and a port", true),
        ("drain", "draining", false),
        ("admit", "admitting", true),
        ("drain 1e19", "draining", false),
    ] {
        tell(&mut server.process, command);
        hear(&mut server.process, answer);
        assert_eq!(status(&server), json!([1, is_admitting, "broadcast"]), "{command}");
    }
    assert_one_line(&run(&["client", "--connect", &server.address]), &["admits nobody"]);

    tell(&mut server.process, "drain 0.2");
    assert!(last_figures(client)["ticks"].as_u64().unwrap() < 1200);
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn a_client_follows_a_redirect_to_a_server_that_admits_nobody_else() {
    let folder = tempfile::tempdir().unwrap();
    let key = folder.path().join("city.key");
    fs::write(&key, [7; 32]).unwrap();
    let mut first = server(&["--ticket-key", name(&key), "--json"]);
    let options = "--entities 300 --seconds 1 --wait-for 1 --transport tcp --require-ticket";
    let options: Vec<_> = options.split(' ').chain(["--ticket-key", name(&key)]).collect();
    let second = Server::start(&options);
    let stranger = run(&["client", "--connect", &second.address, "--transport", "tcp"]);
    assert_one_line(&stranger, &["demands a ticket"]);

    let client = first.join(&[]);
    assert_eq!(first.line(), "started");
    tell(&mut first.process, &format!("drain\nredirect tcp://{}", second.address));
    let shown = last_figures(client);
    assert!(shown["ticks"] == 20 && shown["entities"].as_u64().unwrap() > 250, "{shown}");
    // It waits neither for its bots nor for the deadline.
    assert!(figures(first.line().as_bytes())["ticks"].as_u64().unwrap() < 1000);
    assert!(first.process.wait().unwrap().success());
}

#[test]
fn a_server_plays_on_when_its_console_closes() {
    let options = ["--entities", "10", "--seconds", "0.5", "--wait-for", "1", "--console"];
    let mut server = Server::start(&options);
    drop(server.process.stdin.take());
    assert_eq!(last_figures(server.join(&[]))["ticks"], 10);
}

#[test]
fn a_faulty_key_or_a_missing_status_is_one_line() {
    let key = tempfile::NamedTempFile::new().unwrap();
    let options = ["--listen", "127.0.0.1:0", "--entities", "10", "--ticket-key", name(key.path())];
    assert_one_line(&run(&[&["server"], &options[..]].concat()), &["not 32 bytes"]);

    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    assert_one_line(&run(&["status", &address]), &[&address, "did not answer"]);
}
