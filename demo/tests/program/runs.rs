use std::fs;
use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use netcore_city::{Frame, TraceReader, World};
use serde_json::Value;

use crate::{Server, name, record, run, text};

/// A display this late leaves a busy machine time to deliver.
const DELAY: [&str; 2] = ["--delay-ms", "1000"];

fn succeed(arguments: &[&str]) -> Vec<u8> {
    let output = run(&[arguments, &DELAY].concat());
    assert!(output.status.success(), "{}", text(&output.stderr));
    output.stdout
}

fn figures(output: &[u8]) -> Value {
    serde_json::from_str(text(output).lines().last().unwrap()).unwrap()
}

fn frames_of(trace: Vec<u8>) -> Vec<Frame> {
    let mut reader = TraceReader::from_stream("dump", Cursor::new(trace)).unwrap();
    std::iter::from_fn(|| reader.next_frame().unwrap().cloned()).collect()
}

#[test]
fn the_demo_reports_what_it_measured_as_json() {
    let options = "demo --mode broadcast --clients 3 --entities 200 --seconds 2 --json";
    let figures = figures(&succeed(&options.split(' ').collect::<Vec<_>>()));
    let figure = |key: &str| figures[key].as_f64().unwrap_or_else(|| panic!("{key} in {figures}"));

    assert_eq!((figure("clients_connected"), figure("ticks")), (3.0, 40.0));
    assert!((195.0..=205.0).contains(&figure("entities")), "{figures}");
    // The records alone are 678 kbit/s, and a stalled machine lowers the rate.
    assert!((100.0..2000.0).contains(&figure("kbit_s_per_client")), "{figures}");
    assert!(figure("position_p99_cm") <= figure("position_max_cm"));
    assert!(figure("wrong_percent") < 50.0, "{figures}");
    // Headings are packed, so a real comparison cannot come out as exact.
    assert!(figure("yaw_p99_degrees") > 0.1, "{figures}");
    assert!(0.0 < figure("server_tick_us_p50"));
    assert!(figure("server_tick_us_p50") <= figure("server_tick_us_p99"));
}

#[test]
fn without_a_command_it_runs_the_demo_and_prints_a_table() {
    let output = succeed(&["--entities", "50", "--seconds", "0.5"]);
    let row = text(&output).lines().find(|line| line.contains("clients")).unwrap();
    assert!(row.ends_with(" 4"), "{row}");
    assert!(text(&output).contains("position error, p99"));
}

#[test]
fn the_demo_plays_a_gzipped_trace_to_its_end() {
    let mut file = GzEncoder::new(tempfile::NamedTempFile::new().unwrap(), Compression::fast());
    file.write_all(&record(15).1).unwrap();
    let file = file.finish().unwrap();
    let output = succeed(&["demo", "--trace", name(file.path()), "--clients", "1", "--json"]);
    assert_eq!(figures(&output)["ticks"], 15);
}

#[test]
fn a_client_dumps_what_a_separate_server_plays() {
    let (truth, trace) = record(40);
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, trace).unwrap();
    let trace = name(file.path());
    let mut server =
        Server::start(&["--trace", trace, "--wait-for", "1", "--mode", "broadcast", "--json"]);

    let dump = succeed(&["client", "--connect", &server.address, "--view", "all", "--dump", "-"]);
    assert_eq!(server.line(), "started");
    assert_eq!(figures(server.line().as_bytes())["clients_connected"], 1);
    assert!(server.process.wait().unwrap().success());

    let shown = frames_of(dump);
    assert_eq!(shown.len(), truth.len());
    let essence = |frame: &Frame| {
        let rows =
            frame.rows.iter().map(|row| (row.id, row.kind, row.model, row.braking, row.position));
        (rows.collect::<Vec<_>>(), frame.lights.clone())
    };
    let exact = truth.iter().zip(&shown).filter(|(real, seen)| essence(real) == essence(seen));
    assert!(exact.count() >= 20, "only joining and a stall may spoil a frame");
}

#[test]
fn a_late_client_dumps_empty_frames_for_the_ticks_that_it_missed() {
    let mut server = Server::start(&["--entities", "100", "--seconds", "4"]);
    assert_eq!(server.line(), "started");
    std::thread::sleep(std::time::Duration::from_millis(300));
    let folder = tempfile::tempdir().unwrap();
    let dump = folder.path().join("shown.ctr");
    let output =
        succeed(&["client", "--connect", &server.address, "--dump", name(&dump), "--json"]);

    let shown = frames_of(fs::read(dump).unwrap());
    assert_eq!((shown.len(), figures(&output)["ticks"].as_u64()), (80, Some(80)));
    assert!(shown[0].rows.is_empty() && shown[79].rows.len() > 90);
}
