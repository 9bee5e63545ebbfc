use std::fs;
use std::io::{Cursor, Write};
use std::process::Child;

use flate2::Compression;
use flate2::write::GzEncoder;
use netcore_city::{Frame, TraceReader, World};
use serde_json::Value;

use crate::{Server, name, record, run, text, trace_of};

/// A display this late leaves a busy machine time to deliver.
const BUFFER: [&str; 2] = ["--buffer-ms", "1000"];

pub(crate) fn succeed(arguments: &[&str]) -> Vec<u8> {
    let output = run(&[arguments, &BUFFER].concat());
    assert!(output.status.success(), "{}", text(&output.stderr));
    output.stdout
}

pub(crate) fn figures(output: &[u8]) -> Value {
    serde_json::from_str(text(output).lines().last().unwrap()).unwrap()
}

/// Those of a client, once it has ended well.
pub(crate) fn last_figures(client: Child) -> Value {
    let output = client.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    figures(&output.stdout)
}

pub(crate) fn frames_of(trace: Vec<u8>) -> Vec<Frame> {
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

/// The figures of a short demo, by key.
fn demo(options: &str) -> impl Fn(&str) -> f64 + use<> {
    let arguments = format!("demo --seconds 2 --json {options}");
    let figures = figures(&succeed(&arguments.split(' ').collect::<Vec<_>>()));
    move |key| figures[key].as_f64().unwrap_or_else(|| panic!("{key} in {figures}"))
}

#[test]
fn replication_is_the_default_and_keeps_to_its_tolerance() {
    let [coarse, fine] = ["--entities 200", "--entities 200 --tolerance-cm 1"].map(demo);
    assert!((1.5..=10.0).contains(&coarse("position_p99_cm")), "{}", coarse("position_p99_cm"));
    assert!(fine("position_p99_cm") <= 1.0, "{}", fine("position_p99_cm"));
    assert!(coarse("wrong_percent").max(fine("wrong_percent")) < 1.0);
    assert!(coarse("kbit_s_per_client") < 100.0);
    assert!(coarse("server_core_percent") > 0.0);
}

#[test]
fn bots_walk_drive_honk_and_knock_people_over_and_the_viewers_see_it() {
    let arguments = "demo --entities 300 --clients 2 --bots 8 --seconds 12 --json";
    let figures = figures(&succeed(&arguments.split(' ').collect::<Vec<_>>()));
    assert_eq!((&figures["clients_connected"], &figures["bots"]), (&2.into(), &8.into()));
    for deed in ["entries", "horns", "ragdolls", "exits"] {
        let [done, seen] =
            ["", "_seen"].map(|end| figures[format!("{deed}{end}")].as_u64().unwrap());
        assert!((1..=2 * done).contains(&seen), "{deed} in {figures}");
    }
    assert!(figures["wrong_percent"].as_f64().unwrap() < 1.0, "{figures}");
    assert_eq!(demo("--entities 300 --bots 0")("entries_seen"), 0.0);
}

#[test]
fn a_view_holds_what_is_near_on_any_number_of_threads() {
    for threads in [1, 3] {
        let figure = demo(&format!("--entities 1000 --clients 5 --view 100 --threads {threads}"));
        assert!((5.0..500.0).contains(&figure("entities_shown")), "{}", figure("entities_shown"));
        assert!(figure("wrong_percent") < 3.0, "{}", figure("wrong_percent"));
        assert!(figure("position_p99_cm") <= 10.0, "{}", figure("position_p99_cm"));
    }
}

#[test]
fn a_client_that_only_listens_is_sent_as_much_as_a_viewer() {
    let [viewing, listening] =
        ["--entities 500 --viewers 4", "--entities 500 --viewers 1"].map(demo);
    assert_eq!((listening("clients_connected"), listening("viewers")), (4.0, 1.0));
    let kbit_a_tick =
        [viewing, listening].map(|run| run("kbit_s_per_client") / run("ticks_per_second"));
    assert!((0.5..2.0).contains(&(kbit_a_tick[0] / kbit_a_tick[1])), "{kbit_a_tick:?}");
}

#[test]
fn separate_clients_each_get_the_view_that_they_ask_for() {
    let server = Server::start(&["--entities", "1000", "--seconds", "2", "--wait-for", "3"]);
    let address = &server.address;
    let [all, near, other] = std::thread::scope(|scope| {
        let watch =
            |view| succeed(&["client", "--connect", address, "--view", view, "--dump", "-"]);
        let clients = ["all", "50", "50"].map(|view| scope.spawn(move || watch(view)));
        clients.map(|client| frames_of(client.join().unwrap()).pop().unwrap())
    });
    assert!(all.rows.len() > 950);
    assert!((1..300).contains(&near.rows.len()), "{}", near.rows.len());
    assert!(near.rows.iter().all(|row| all.row(row.id).is_some()));
    assert!(near.rows.iter().any(|row| other.row(row.id).is_none()));
    assert_eq!(near.lights, all.lights);
}

#[test]
fn a_replicated_dump_follows_jumps_and_new_looks_to_the_last_tick() {
    let mut truth = record(40).0;
    let [jumper, changer] = [0, 1].map(|index| truth[39].rows[index].id);
    for row in truth[30..].iter_mut().flat_map(|frame| &mut frame.rows) {
        row.position[0] += if row.id == jumper { 500.0 } else { 0.0 };
        row.model ^= u8::from(row.id == changer);
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, trace_of(&truth)).unwrap();
    let server = Server::start(&["--trace", name(file.path()), "--wait-for", "1"]);

    let shown = frames_of(succeed(&["client", "--connect", &server.address, "--dump", "-"]));
    assert_eq!(shown.len(), truth.len());
    for (real, seen) in truth.iter().zip(&shown).skip(20) {
        assert_eq!((real.rows.len(), &real.lights), (seen.rows.len(), &seen.lights));
        for (real, seen) in real.rows.iter().zip(&seen.rows) {
            let looks = [real, seen].map(|row| (row.id, row.kind, row.model, row.braking));
            assert_eq!(looks[0], looks[1]);
            let mut offsets = real.position.iter().zip(seen.position).map(|(a, b)| (a - b).abs());
            assert!(offsets.all(|metres| metres < 0.11), "{real:?} was shown as {seen:?}");
        }
    }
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

/// What a client shows that joins a run of 80 ticks after its start.
fn late_dump(mode: &str) -> Vec<Frame> {
    let mut server = Server::start(&["--entities", "100", "--seconds", "4", "--mode", mode]);
    assert_eq!(server.line(), "started");
    std::thread::sleep(std::time::Duration::from_millis(300));
    let folder = tempfile::tempdir().unwrap();
    let dump = folder.path().join("shown.ctr");
    let output =
        succeed(&["client", "--connect", &server.address, "--dump", name(&dump), "--json"]);

    let shown = frames_of(fs::read(dump).unwrap());
    assert_eq!((shown.len(), figures(&output)["ticks"].as_u64()), (80, Some(80)));
    assert!(shown[79].rows.len() > 90);
    shown
}

#[test]
fn a_late_client_dumps_empty_frames_for_the_broadcasts_that_it_missed() {
    assert!(late_dump("broadcast")[0].rows.is_empty());
}

#[test]
fn a_late_client_dumps_only_what_replication_tells_it_of_the_past() {
    let (truth, shown) = (record(1).0.remove(0), late_dump("replicate").remove(0));
    assert!(shown.rows.len() < truth.rows.len());
    for seen in &shown.rows {
        let offsets = truth.row(seen.id).unwrap().position.into_iter().zip(seen.position);
        assert!(offsets.map(|(a, b)| (a - b).abs()).all(|metres| metres < 0.11), "{seen:?}");
    }
}
