use std::fs;
use std::io::Write;
use std::process::Stdio;

use crate::runs::{figures, frames_of, succeed};
use crate::{Server, city, name, run, text};

/// The ticks that it shows, and what it says on the way.
fn replay(capture: &str, options: &str) -> (Vec<netcore_city::Frame>, String) {
    let mut command = city(&["replay", capture, "--speed", "20", "--dump", "-"]);
    let output = command.args(options.split_whitespace()).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    (frames_of(output.stdout), text(&output.stderr).to_owned())
}

#[test]
fn either_side_s_capture_replays_as_the_client_saw_it() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["server.ncap", "client.ncap", "cut.ncap"].map(|file| folder.path().join(file));
    let [servers, clients, cut] = paths.each_ref().map(|path| name(path));
    let world = ["--entities", "100", "--seconds", "3", "--bots", "0", "--wait-for", "1"];
    let mut server = Server::start(&[&world[..], &["--capture", servers]].concat());
    let live = frames_of(succeed(&[
        "client",
        "--connect",
        &server.address,
        "--dump",
        "-",
        "--capture",
        clients,
    ]));
    assert!(server.process.wait().unwrap().success());

    let ends_alike = |frames: &[netcore_city::Frame]| {
        let (last, shown) = (frames.last().unwrap(), live.last().unwrap());
        assert!(last.rows.len() == shown.rows.len() && last.lights == shown.lights);
        for (row, other) in last.rows.iter().zip(&shown.rows) {
            assert!(
                row.id == other.id
                    && netcore_test_support::distance(row.position, other.position) < 0.3
            );
        }
    };
    for capture in [servers, clients] {
        let (whole, later) = (replay(capture, "").0, replay(capture, "--from-s 2").0);
        assert!(whole.len() == live.len() && later.len() < whole.len());
        [whole, later].iter().for_each(|frames| ends_alike(frames));
    }

    let bytes = fs::read(clients).unwrap();
    fs::write(cut, &bytes[..bytes.len() - 100]).unwrap();
    assert!(replay(cut, "").1.contains("cut short"));
    fs::write(cut, "no capture").unwrap();
    assert!(text(&run(&["replay", cut]).stderr).ends_with("this is not a netcore capture\n"));
}

#[test]
fn the_demo_explains_an_entity_and_keeps_its_last_second() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("last.ncap");
    let options = "demo --clients 1 --entities 100 --seconds 4 --bots 0 --explain 3 --capture-last-s 1 --capture";
    let output = city(&options.split(' ').collect::<Vec<_>>()).arg(&path).output().unwrap();
    assert!(
        text(&output.stderr).contains("3 is seen, because a viewpoint covers it"),
        "{output:?}"
    );

    // At this speed it would take minutes, were the commands not heard.
    let mut command = city(&["replay", name(&path), "--speed", "0.001", "--json"]);
    let mut process = command.stdin(Stdio::piped()).spawn().unwrap();
    process.stdin.take().unwrap().write_all(b"pause\nseek 0.2\nrewind\nspeed 10\nplay\n").unwrap();
    let output = process.wait_with_output().unwrap();
    assert!(text(&output.stderr).contains("the commands are"));
    let figures = figures(&output.stdout);
    assert!((95..=105).contains(&figures["entities"].as_u64().unwrap()), "{figures}");
    assert!(figures["ticks"].as_u64().unwrap() < 60, "{figures}");
}
