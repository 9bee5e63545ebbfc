use std::fs;
use std::io::Read;
use std::net::UdpSocket;
use std::process::Output;

use crate::{Server, city, name, record, run, text};

#[track_caller]
pub(crate) fn assert_one_line(output: &Output, words: &[&str]) {
    let message = text(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{message}");
    assert!(message.starts_with("error: ") && message.lines().count() == 1, "{message}");
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

#[test]
fn a_missing_cut_or_wrong_trace_is_one_line_before_anything_starts() {
    let folder = tempfile::tempdir().unwrap();
    let trace = record(5).1;
    let cases: [(_, Option<&[u8]>, _); 3] = [
        ("missing.ctr", None, "cannot read"),
        ("cut.ctr", Some(&trace[..trace.len() - 100]), "cut short"),
        ("wrong.ctr", Some(b"a shopping list, and no trace"), "not a CTR1 trace"),
    ];
    for (file, content, complaint) in cases {
        let path = folder.path().join(file);
        content.inspect(|content| fs::write(&path, content).unwrap());
        for command in [&["demo"][..], &["server", "--listen", "127.0.0.1:0"]] {
            let output = run(&[command, &["--trace", name(&path)]].concat());
            assert_one_line(&output, &[file, complaint]);
            assert_eq!(text(&output.stdout), "");
        }
    }
}

#[test]
fn bots_in_a_mode_without_players_are_one_line() {
    assert_one_line(&run(&["--entities", "10", "--mode", "broadcast", "--bots", "1"]), &["bots"]);
}

#[test]
fn a_port_in_use_is_one_line() {
    let holder = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = holder.local_addr().unwrap().to_string();
    let output = run(&["server", "--entities", "10", "--listen", &address]);
    assert_one_line(&output, &[&address, "already in use"]);
}

#[test]
fn a_server_that_never_answers_is_one_line() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    let output = run(&["client", "--connect", &address, "--timeout-ms", "500"]);
    assert_one_line(&output, &[&address, "did not answer"]);
}

#[test]
fn a_server_that_dies_is_one_line() {
    let server = Server::start(&["--entities", "10"]);
    let arguments = ["client", "--connect", &server.address, "--timeout-ms", "2000", "--dump", "-"];
    let mut client = city(&arguments).spawn().unwrap();
    client.stdout.as_mut().unwrap().read_exact(&mut [0; 16]).unwrap();
    drop(server);
    assert_one_line(&client.wait_with_output().unwrap(), &["lost the server", "timed out"]);
}

#[test]
fn a_dump_that_cannot_be_written_is_one_line() {
    let server = Server::start(&["--entities", "10"]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("no such folder").join("shown.ctr");
    let output = run(&["client", "--connect", &server.address, "--dump", name(&path)]);
    assert_one_line(&output, &["cannot create", "shown.ctr"]);

    let mut client =
        city(&["client", "--connect", &server.address, "--dump", "-"]).spawn().unwrap();
    drop(client.stdout.take());
    assert_one_line(&client.wait_with_output().unwrap(), &["standard output", "cannot write"]);
}

#[test]
fn a_view_that_the_mode_cannot_give_is_one_line() {
    assert_one_line(&run(&["demo", "--mode", "broadcast", "--view", "200"]), &["--view all"]);
    let server = Server::start(&["--entities", "10", "--mode", "broadcast"]);
    let output = run(&["client", "--connect", &server.address, "--view", "200"]);
    assert_one_line(&output, &["--view all"]);
}

#[test]
fn an_option_that_the_mode_would_ignore_is_one_line() {
    for option in ["--tolerance-cm", "--threads"] {
        assert_one_line(&run(&["demo", "--mode", "broadcast", option, "2"]), &[option]);
    }
}

#[test]
fn a_city_that_is_too_large_is_one_line() {
    assert_one_line(&run(&["demo", "--entities", "9000000"]), &["at most", "9000000"]);
}

#[test]
fn a_bad_option_is_named() {
    let cases = [
        ["--clients", "0"],
        ["--seconds", "NaN"],
        ["--view", "far"],
        ["--transport", "owl"],
        ["--threads", "0"],
        ["--tolerance-cm", "0"],
    ];
    for [option, value] in cases {
        let output = run(&["demo", option, value]);
        assert_eq!(output.status.code(), Some(2));
        assert!(text(&output.stderr).lines().next().unwrap().contains(option));
    }
}

#[test]
fn a_page_that_is_not_built_is_one_line_that_names_the_command() {
    let folder = tempfile::tempdir().unwrap();
    assert_one_line(&run(&["web", "--page", name(folder.path())]), &["demo/web/build.sh"]);
}
