//! The golden vectors of protocol/resume.md and protocol/deployment.md.

use blake2::Blake2sMac;
use blake2::digest::consts::U16;
use blake2::digest::{KeyInit, Mac};
use netcore::connection::{Encryption, ServerKey};
use netcore::service::{Redirect, StatusQuery};
use netcore::{Instant, Seed, Side, Transport};
use serde_json::{Value, json};

use super::reader::{Reader, unhex};
use super::{frames, items, layout, session};
use crate::rig::*;
use crate::tap::{Tap, drain, tap};

fn assert_recorded(name: &str, live: &Value) {
    let path = format!("{}/../protocol/vectors/{name}.json", env!("CARGO_MANIFEST_DIR"));
    if super::overwrites() {
        std::fs::write(&path, layout(live, 0) + "\n").unwrap();
    }
    assert_eq!(*live, serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap());
}

fn control(session: &Value, name: &str) -> Value {
    let mut records = frames(session).flat_map(|frame| items(&frame["records"]));
    records.find(|record| record["control"] == name).unwrap().clone()
}

fn proof(secret: &[u8], signed: &[u8]) -> String {
    let mac = Blake2sMac::<U16>::new_from_slice(secret).unwrap();
    hex::encode(mac.chain_update(signed).finalize().into_bytes())
}

#[test]
fn a_resume_is_proved_as_recorded() {
    let mut live = json!({});
    for (name, encryption) in super::SESSIONS {
        let (mut rig, datagrams) = session::join(encryption);
        let welcome = control(&session::describe(&datagrams), "welcome");
        let secret = unhex(&welcome["secret"]);
        rig.clients[0].resume_over(Tap::new(rig.network.client())).unwrap();
        rig.run(ms(100));
        assert_eq!(rig.clients[0].log.last(), Some(&Seen::Resumed));

        let Tap { sent, received, .. } = tap(&mut rig.clients[0]);
        let (resume, accept) = (&sent[1], &received[1]);
        let (signed, accept_proof) = accept.split_at(accept.len() - 16);
        assert_eq!((resume[0], &resume[1..33]), (6, &received[0][1..]));
        assert_eq!(resume[76..88], [1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0]);
        assert_eq!(hex::encode(&resume[88..]), proof(&secret, &resume[..88]) + &"00".repeat(40));
        assert_eq!(hex::encode(accept_proof), proof(&secret, signed));
        live[name] = json!({
            "client": welcome["client"],
            "secret": hex::encode(&secret),
            "serial": 1,
            "hello": hex::encode(&sent[0]),
            "cookie": hex::encode(&received[0]),
            "resume": hex::encode(resume),
            "resume_proof": hex::encode(&resume[88..104]),
            "accept": hex::encode(accept),
            "accept_proof": hex::encode(accept_proof),
        });
    }
    assert_recorded("resume", &live);
}

fn status() -> Value {
    let (mut rig, _) = session::join(Encryption::Off);
    rig.server.set_status_data(b"harbour").unwrap();
    let (relay, mut link) = (session::network(), rig.network.client());
    let (mut listener, asker) = (relay.server(), relay.client());
    let address = asker.identity();
    let mut query = StatusQuery::new(asker, Seed::insecure(2));
    query.poll(Instant::ZERO);
    let request = drain(&mut listener).remove(0);
    link.send(rig.now, listener.identity(), &request);
    rig.step();
    let answer = drain(&mut link).remove(0);
    listener.send(rig.now, address, &answer);

    let (fields, read) = (Reader(&answer).status(), query.poll(Instant::ZERO).unwrap().unwrap());
    assert_eq!(
        hex::encode(&request),
        format!("07{}{}{}", hex::encode(b"netcore"), hex::encode(&answer[1..9]), "00".repeat(364))
    );
    assert_eq!((read.version, read.clients, read.max_clients), (3, 1, 64));
    let expected = json!({
        "nonce": hex::encode(&request[8..16]),
        "wire_version": 1,
        "version": read.version,
        "clients": read.clients,
        "max_clients": read.max_clients,
        "flags": u8::from(read.is_admitting),
        "data": hex::encode(&read.data),
    });
    assert_eq!(fields, expected);
    json!({"query": hex::encode(&request), "answer": hex::encode(&answer), "fields": fields})
}

fn redirect(redirect: &Redirect) -> Value {
    let (mut rig, mut datagrams) = session::join(Encryption::Off);
    rig.server.redirect(rig.clients[0].id(), redirect).unwrap();
    rig.server.flush(rig.now);
    let packet = drain(&mut tap(&mut rig.clients[0]).inner).remove(0);
    datagrams.push((Side::Server, packet.clone()));
    let mut read = control(&session::describe(&datagrams), "redirect");
    let key = redirect.pinned_key.map(|key| key.to_string()).unwrap_or_default();
    let (address, ticket) = (&redirect.address, hex::encode(&redirect.ticket));
    assert_eq!(
        read,
        json!({"control": "redirect", "address": address, "ticket": ticket, "key": key})
    );

    let record = [&[address.len() as u8], address.as_bytes()].concat();
    let start = packet.windows(record.len()).position(|bytes| bytes == record).unwrap() - 2;
    read["hex"] = hex::encode(&packet[start..][..2 + usize::from(packet[start + 1])]).into();
    read
}

#[test]
fn a_status_and_a_redirect_are_written_as_recorded() {
    let key = ServerKey::from_bytes(session::SERVER_SECRET).public_key();
    let bare = Redirect::new("harbour-2:7777");
    let full = bare.clone().with_ticket(*b"sealed").with_pinned_key(key);
    let live = json!({"status": status(), "redirects": [redirect(&bare), redirect(&full)]});
    assert_recorded("deployment", &live);
}
