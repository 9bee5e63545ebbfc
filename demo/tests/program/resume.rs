//! A client's console: it moves or freezes, and is the same client afterwards.

use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Child;

use crate::errors::assert_one_line;
use crate::runs::last_figures;
use crate::{Server, hear, tell};

/// Its end is only for a test that has gone wrong.
fn server(options: &str) -> Server {
    let line = format!("--entities 100 --seconds 60 --bots 0 --console {options}");
    Server::start(&line.split_whitespace().collect::<Vec<_>>())
}

/// Some entities leave the city meanwhile.
#[track_caller]
fn expect_back(client: &mut Child) {
    let line = hear(client, "back as client 1, with");
    let numbers: Vec<u32> = line.split(' ').filter_map(|word| word.parse().ok()).collect();
    assert!(matches!(numbers[..], [kept, had] if had > 50 && kept > had * 3 / 4), "{line}");
}

fn finish(mut server: Server, client: Child) {
    tell(&mut server.process, "drain 0");
    assert_eq!(last_figures(client)["client_id"], 1);
}

#[test]
fn a_client_moves_to_a_new_socket_and_to_another_transport() {
    let mut server = server("--also tcp://127.0.0.1:0");
    let over_tcp = server.line().replace("listening", "move");
    let mut client = server.join(&[]);
    for (command, transport) in [("move", "over udp"), (&over_tcp, "over tcp")] {
        tell(&mut client, command);
        assert!(hear(&mut server.process, "client 1 has moved").ends_with(transport));
        expect_back(&mut client);
    }
    for (command, complaint) in [("jump", "the commands are"), ("move owl://", "host and a port")] {
        tell(&mut client, command);
        hear(&mut client, complaint);
    }
    finish(server, client);
}

#[test]
fn a_frozen_client_keeps_its_place_for_the_grace_period() {
    for transport in ["udp", "tcp"] {
        let mut server = server(&format!("--timeout-ms 500 --grace-s 60 --transport {transport}"));
        let mut client = server.join(&["--transport", transport]);
        tell(&mut client, "freeze 1.5");
        hear(&mut server.process, "client 1 is suspended");
        hear(&mut server.process, "client 1 has resumed");
        expect_back(&mut client);
        finish(server, client);
    }
}

/// Joins the relay's next connection to the server, and returns both ends.
fn forward(relay: &TcpListener, server_address: &str) -> [TcpStream; 2] {
    let ends = [relay.accept().unwrap().0, TcpStream::connect(server_address).unwrap()];
    for order in [[0, 1], [1, 0]] {
        let [mut from, mut to] = order.map(|end| ends[end].try_clone().unwrap());
        std::thread::spawn(move || std::io::copy(&mut from, &mut to));
    }
    ends
}

#[test]
fn a_client_whose_connection_is_cut_dials_again() {
    let mut server = server("--grace-s 60 --transport tcp");
    let relay = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = std::mem::replace(&mut server.address, relay.local_addr().unwrap().to_string());
    let mut client = server.join(&["--transport", "tcp"]);
    let first = forward(&relay, &address);
    // It takes a command only once it shows the city.
    tell(&mut client, "freeze 0");
    expect_back(&mut client);

    let second = std::thread::spawn(move || forward(&relay, &address));
    first.iter().for_each(|end| end.shutdown(Shutdown::Both).unwrap());
    expect_back(&mut client);
    second.join().unwrap();
    finish(server, client);
}

#[test]
fn without_a_grace_period_it_has_lost_it() {
    let server = server("--timeout-ms 500");
    let mut client = server.join(&["--timeout-ms", "2000"]);
    tell(&mut client, "freeze 2");
    assert_one_line(&client.wait_with_output().unwrap(), &["lost the server"]);
}
