//! `netcore-profile`, run as a user runs it, on captures of games that it was not built with.

use std::fs;
use std::process::Command;
use std::time::Duration;

use netcore::replication::{
    ComponentId, FieldKind, FieldOptions, Prefab, PrefabId, Registry, ReplicationServer, Schema,
    Strategy, Value,
};
use netcore::service::{MessageType, Module};
use netcore::transport::MemoryNetwork;
use netcore::wire::Layout;
use netcore::{MessageId, NetworkService, Protocol, Seed};
use serde_json::{Value as Json, json};

const STORED: &[u8] = include_bytes!("../../../protocol/vectors/capture.ncap");
const MARKUP: &str = "</td><script>a('&')</script>\u{1b}[2J\u{202e}\n";

/// What it prints and the page that it writes, or its error.
fn run(capture: &[u8], arguments: &[&str]) -> Result<(String, String), String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("game.ncap"), capture).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_netcore-profile"));
    let output = command.current_dir(&folder).arg("game.ncap").args(arguments).output().unwrap();
    if !output.status.success() {
        return Err(String::from_utf8(output.stderr).unwrap());
    }
    let page = fs::read_to_string(folder.path().join("page.html")).unwrap_or_default();
    Ok((String::from_utf8(output.stdout).unwrap(), page))
}

fn json_of(capture: &[u8], arguments: &[&str]) -> Json {
    serde_json::from_str(&run(capture, arguments).unwrap().0).unwrap()
}

/// A host's capture, in which every name and the goodbye are `MARKUP`.
fn oddly_named(frames: u64) -> Vec<u8> {
    let (component, prefab) = (ComponentId::game(1), PrefabId::new(1));
    let mut schema = Schema::new(component, MARKUP, Strategy::Authoritative);
    schema.add_field(&FieldOptions::named(MARKUP), FieldKind::F32).unwrap();
    let mut registry = Registry::new();
    registry.add_schema(schema).unwrap().add_prefab(Prefab::new(prefab, MARKUP)).unwrap();
    let mut world = ReplicationServer::new(&registry, Default::default()).unwrap();
    let entity = world.spawn(prefab).unwrap();
    world.set_values(entity, component, &[Value::Float(1.5)]).unwrap();

    let (mut protocol, kind) =
        (Protocol::new(), MessageType::new(MessageId::game(1), MARKUP, Layout::named("any")));
    let module = world.module(|world| world);
    module.add_messages(protocol.add_type(kind).unwrap()).unwrap();
    let mut host = NetworkService::new(protocol, Seed::insecure(1));
    host.add_module(module).unwrap();
    host.start_capture(Default::default()).unwrap();
    host.start_host(MemoryNetwork::new().server(), Default::default(), Default::default()).unwrap();
    for frame in 0..frames {
        let now = Duration::from_millis(50 * frame).into();
        host.receive(now);
        while host.poll(&mut world).is_some() {}
        host.next_tick();
        host.broadcast_to_clients(&kind.with_bytes(&[0; 10])).unwrap();
        world.send(&mut host);
        host.flush(now);
    }
    host.stop(MARKUP);
    while host.poll(&mut world).is_some() {}
    let mut file = Vec::new();
    host.stop_capture(&mut file).unwrap();
    file
}

#[test]
fn all_three_forms_give_the_figures_of_the_golden_vector() {
    let golden: Json =
        serde_json::from_str(include_str!("../../../protocol/vectors/capture.json")).unwrap();
    let packets =
        golden["messages"].as_array().unwrap().iter().filter(|each| each["name"] == "EntityStream");
    let lengths = Vec::from_iter(packets.map(|each| each["body"].as_str().unwrap().len() / 2));
    let bytes: usize = lengths.iter().map(|length| length + 2 + usize::from(*length > 127)).sum();

    let report = json_of(STORED, &["--json"]);
    let stream = report["messages"]
        .as_array()
        .unwrap()
        .iter()
        .find(|each| each["name"] == "EntityStream")
        .unwrap();
    assert_eq!((&stream["count"], &stream["bytes"]), (&json!(lengths.len()), &json!(bytes)));
    assert!((0.03..0.2).contains(&report["to_client"]["loss"].as_f64().unwrap()));
    assert!((90.0..200.0).contains(&report["intervals"][5]["round_trip_ms"].as_f64().unwrap()));

    let (text, page) = (
        run(STORED, &["--rows", "50"]).unwrap().0,
        run(STORED, &["--html", "page.html"]).unwrap().1,
    );
    let row = text.lines().find(|line| line.contains("EntityStream")).unwrap();
    assert_eq!(row.split_whitespace().nth(3), Some(&*bytes.to_string()));
    assert!(page.contains(&format!("<td>{}</td><td>{bytes}</td>", lengths.len())));
    for name in ["drone", "Lights.brake", "Gauges.speed", "the server stopped: the end"] {
        assert!(text.contains(name) && page.contains(name), "{name}");
    }
    assert_eq!(page.matches("<svg").count(), 3);
    assert!(
        ["src=", "href=", "url(", "<script", "NaN"].iter().all(|unwanted| !page.contains(unwanted))
    );
}

#[test]
fn names_from_the_capture_stay_text() {
    let capture = oddly_named(30);
    let (text, page) =
        (run(&capture, &[]).unwrap().0, run(&capture, &["--html", "page.html"]).unwrap().1);
    assert!(!text.contains(['\u{1b}', '\u{202e}']) && !page.contains(['\u{1b}', '\u{202e}']));
    assert!(text.contains(r"</td><script>a('&')</script>\u{1b}[2J\u{202e}\n"));
    assert!(!page.contains("<script"));
    // A message, an entity type twice, a component, a field and a reason.
    assert_eq!(page.matches("&lt;/td&gt;&lt;script&gt;a(&#39;&amp;&#39;)").count(), 6);

    assert_eq!(json_of(&capture, &["--json"])["entity_types"][0]["name"], MARKUP);
    let entities = json_of(&capture, &["--entities-at-s", "1"]);
    assert_eq!(entities[0]["fields"], json!({format!("{MARKUP}.{MARKUP}"): 1.5}));
}

#[test]
fn a_cut_or_empty_capture_is_reported_and_any_other_file_refused() {
    assert!(run(&STORED[..STORED.len() / 2], &[]).unwrap().0.contains("The file is cut short"));
    let (text, page) = run(&oddly_named(0), &["--json", "--html", "page.html"]).unwrap();
    assert!(text.contains(r#""connections": []"#) && !page.contains("NaN"));
    assert!(run(&oddly_named(0), &["--rows", "0"]).is_ok());

    let refusal = |capture: &[u8], arguments: &[&str]| run(capture, arguments).unwrap_err();
    assert_eq!(
        refusal(b"a letter", &[]),
        "error: cannot read game.ncap: this is not a netcore capture\n"
    );
    let mut damaged = STORED.to_vec();
    damaged[5000] ^= 1;
    assert!(refusal(&damaged, &[]).contains("is damaged in the frame at byte"));
    assert!(refusal(STORED, &["--connection", "1"]).contains("there is no connection 1"));
    assert!(refusal(STORED, &["--html", "game.ncap"]).contains("would overwrite the capture"));
    assert!(refusal(STORED, &["--html", "no/page.html"]).contains("cannot write no/page.html"));
}
