//! The golden vectors of protocol/connection.md.
//!
//! When packets leave, and which frames share one, is no part of the format. So a live session is
//! compared with the recorded one by what it says, and the recording is replayed to a live peer.
//! After a deliberate change of format, `VECTORS=overwrite` records the sessions again.

mod moving;
mod reader;
mod session;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use netcore::connection::{Encryption, ServerKey, Ticket, TicketKey};
use netcore::transport::Peer;
use netcore::{Instant, Seed, Side, Transport};
use serde_json::{Value, json};

use crate::rig::*;
use crate::tap::{drain, next_datagram, tap};
use reader::{fingerprint, unhex};
use session::Datagrams;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../protocol/vectors/connection.json");
const SESSIONS: [(&str, Encryption); 2] =
    [("plain", Encryption::Off), ("encrypted", Encryption::Required)];

static VECTORS: LazyLock<Value> = LazyLock::new(|| {
    let mut vectors: Value = serde_json::from_slice(&std::fs::read(PATH).unwrap()).unwrap();
    if overwrites() {
        for (name, encryption) in SESSIONS {
            vectors[name] = session::describe(&session::play(encryption).1);
        }
        std::fs::write(PATH, layout(&vectors, 0) + "\n").unwrap();
    }
    vectors
});

fn overwrites() -> bool {
    std::env::var("VECTORS").is_ok_and(|value| value == "overwrite")
}

/// JSON with a line for each case or datagram.
fn layout(value: &Value, depth: usize) -> String {
    let lines = |items: Vec<String>| {
        let indent = format!("\n{}", "  ".repeat(depth));
        format!("{indent}  {}{indent}", items.join(&format!(",{indent}  ")))
    };
    match value {
        Value::Array(items) => format!("[{}]", lines(items.iter().map(Value::to_string).collect())),
        Value::Object(map) => {
            let entry = |(key, value)| format!("\"{key}\": {}", layout(value, depth + 1));
            format!("{{{}}}", lines(map.iter().map(entry).collect()))
        }
        _ => value.to_string(),
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn recorded(name: &str) -> Datagrams {
    let side = |from: &Value| if from == "server" { Side::Server } else { Side::Client };
    let datagrams = items(&VECTORS[name]["datagrams"]).iter();
    datagrams.map(|datagram| (side(&datagram["from"]), unhex(&datagram["hex"]))).collect()
}

fn frames(session: &Value) -> impl Iterator<Item = &Value> {
    items(&session["datagrams"]).iter().flat_map(|datagram| items(&datagram["frames"]))
}

/// All that a session says, but for what depends on timing.
fn statements(session: &Value) -> BTreeSet<String> {
    let mut said = BTreeSet::new();
    for datagram in items(&session["datagrams"]) {
        let (from, mut tick) = (&datagram["from"], json!(0));
        if datagram["kind"] != "packet" {
            said.insert(datagram.to_string());
        }
        for frame in items(&datagram["frames"]) {
            match frame["frame"].as_str().unwrap() {
                "ack" | "clock" | "padding" | "ping" => {}
                "tick" => tick = frame["tick"].clone(),
                "records" => said.extend(
                    (items(&frame["records"]).iter())
                        .map(|record| format!("{from} {tick} {} {record}", frame["channel"])),
                ),
                "chunk" => said.extend([format!("{from} {tick} {frame}")]),
                _ => said.extend([format!("{from} {frame}")]),
            }
        }
    }
    said
}

#[test]
fn the_recorded_sessions_read_as_the_specification_says() {
    for (name, _) in SESSIONS {
        assert_eq!(session::describe(&recorded(name)), VECTORS[name]);
    }
    let public_key = ServerKey::from_bytes(session::SERVER_SECRET).public_key();
    assert_eq!(VECTORS["encrypted"]["server_public_key"], public_key.to_string());

    let records = || frames(&VECTORS["plain"]).flat_map(|frame| items(&frame["records"]));
    let control = |name: &'static str| records().filter(move |record| record["control"] == name);
    let clients_catalog = control("catalog").last().unwrap();
    let join = control("join").next().unwrap();
    assert_eq!(join["fingerprint"], fingerprint(&clients_catalog["entries"]));

    let kinds = frames(&VECTORS["plain"]).map(|frame| &frame["frame"]);
    let names = kinds.chain(records().map(|record| &record["control"])).filter_map(Value::as_str);
    assert_eq!(BTreeSet::from_iter(names).len(), 9 + 4, "every frame and step of joining");
}

#[test]
fn a_live_session_says_what_the_recorded_one_does() {
    for (name, encryption) in SESSIONS {
        let live = session::describe(&session::play(encryption).1);
        assert_eq!(statements(&live), statements(&VECTORS[name]), "{name}");
    }
}

#[test]
fn another_wire_version_is_refused_as_recorded() {
    let (mut rig, _) = session::join(Encryption::Off);
    let mut link = rig.network.client();
    link.send(rig.now, Peer::Server, &unhex(&VECTORS["refusal"]["hello"]));
    rig.step();
    assert_eq!(drain(&mut link), [unhex(&VECTORS["refusal"]["answer"])]);
}

#[test]
fn either_side_understands_its_recorded_peer() {
    for ((name, encryption), side) in
        SESSIONS.into_iter().flat_map(|session| [(session, Side::Server), (session, Side::Client)])
    {
        let network = session::network();
        let (server_end, client_end) = (network.server(), network.client());
        let (mut link, to, mut node) = match side {
            Side::Server => (client_end, Peer::Server, session::server(server_end, encryption)),
            Side::Client => {
                (server_end, client_end.identity(), session::client(client_end, encryption))
            }
        };
        let (mut now, mut packets_sent) = (Instant::ZERO, 0);
        let described = items(&VECTORS[name]["datagrams"]);
        for ((_, bytes), datagram) in
            recorded(name).iter().zip(described).filter(|((from, _), _)| *from != side)
        {
            // Keep-alives make up for any packet that the recording acknowledges and we never sent.
            let largest =
                items(&datagram["frames"]).iter().find_map(|frame| frame["largest"].as_u64());
            node.flush(now);
            while node.disconnect_reason().is_none() {
                packets_sent += std::iter::from_fn(|| next_datagram(&mut link))
                    .filter(|sent| sent[0] == 0)
                    .count();
                if largest < Some(packets_sent as u64) {
                    break;
                }
                now += ms(10);
                assert!(now.since_origin() < secs(60), "{name}: the {side:?} fell silent");
                node.flush(now);
            }
            link.send(now, to, bytes);
            node.read(now);
        }

        let (rig, _) = session::play(encryption);
        let live = if side == Side::Server { &rig.server } else { &rig.clients[0] };
        let events = |node: &Node| {
            let events = node.log.iter().filter(|seen| !matches!(seen, Seen::Stopped(_)));
            BTreeSet::from_iter(events.map(|seen| format!("{seen:?}")))
        };
        assert_eq!(events(&node), events(live), "{name}, {side:?}");
        assert_eq!(node.notes().len(), 4);
    }
}

/// Has a client read a goodbye with this reason. Returns how it shows it, and its last datagrams.
fn say_goodbye(reason: &[u8]) -> (String, Vec<u8>) {
    let (mut rig, datagrams) = session::join(Encryption::Off);
    let close = [&[0, 100, 0x85, 0, reason.len() as u8][..], reason, &datagrams[3].1[19..]];
    tap(&mut rig.clients[0]).forged.push(close.concat());
    let mut listener = rig.network.server();
    rig.clients[0].read(rig.now);
    let echoes = Vec::from_iter(std::iter::from_fn(|| next_datagram(&mut listener)));
    (rig.clients[0].disconnect_reason().unwrap().to_string(), echoes.concat())
}

#[test]
fn each_reason_is_read_and_written_back_as_recorded() {
    assert_eq!(items(&VECTORS["reasons"]["valid"]).len(), 25);
    for case in items(&VECTORS["reasons"]["valid"]) {
        let reason = unhex(&case["hex"]);
        let (shown, echoes) = say_goodbye(&reason);
        assert_eq!(shown, case["shown"]);
        let close = [&[0x85, 0, reason.len() as u8][..], &reason].concat();
        assert!(hex::encode(&echoes).contains(&hex::encode(&close)), "{case}");
    }
    assert!(!items(&VECTORS["reasons"]["invalid"]).is_empty());
    for case in items(&VECTORS["reasons"]["invalid"]) {
        assert!(say_goodbye(&unhex(&case["hex"])).0.starts_with("protocol violation"), "{case}");
    }
}

#[test]
fn a_ticket_is_sealed_and_opened_as_recorded() {
    let case = &VECTORS["ticket"];
    let number = |name: &str| case[name].as_u64().unwrap();
    let key = TicketKey::new(number("key_id") as u32, unhex(&case["key"]).try_into().unwrap());
    let ticket = Ticket::new(number("account"), number("expires_at_unix_s"))
        .with_user_data(unhex(&case["user_data"]));
    assert_eq!(hex::encode(ticket.seal(&key, Seed::insecure(0))), case["hex"]);
    assert_eq!(Ticket::open(&unhex(&case["hex"]), &[key], secs(0)), Ok(ticket));
}
