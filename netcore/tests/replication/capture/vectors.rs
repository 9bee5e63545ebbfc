//! The golden vectors of protocol/capture.md.
//!
//! The stored files stand for those that users keep, so they must go on opening.

use std::path::PathBuf;

use netcore::capture::{RecordedEntity, RecordedField};
use netcore::replication::{Replicated, Value};
use netcore::wire::{Angle16, PackedRotation};
use netcore::{MessageId, ServerConfig, Side, Tick};
use netcore_test_support::jittery;
use serde_json::{Value as Json, json};

use super::*;

#[derive(Replicated)]
#[replicated(id = 7, interpolated)]
struct Gauges {
    #[replicated(min = -5, max = 5)]
    gear: i8,
    #[replicated(min = -10, max = 50, precision = 0.25)]
    speed: f32,
    heat: f32,
    fuel: f64,
    wheel: Angle16,
    mirror: PackedRotation,
    stops: Vec<u8>,
}

fn game() -> Registry {
    registry().add::<Gauges>().unwrap().clone()
}

fn path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../protocol/vectors", name].iter().collect()
}

/// Everything that the stream can say, over a bad link.
fn record(config: CaptureConfig) -> Vec<u8> {
    let service = with(|service: &mut ServerConfig| service.first_tick = Tick::new(1000));
    let link = jittery().with_loss(0.1).with_reordering(0.1, ms(120));
    let mut rig = recording(Rig::new(game(), Default::default(), service), link, config);
    let mut traffic = Traffic::default();
    let [boss, drone, ball] =
        [BOSS, DRONE, BALL].map(|prefab| spawn_at(&mut rig.server, prefab, 9.0));
    let score = rig.server.bind(SCORE, Default::default(), 4242).unwrap();
    traffic.play(&mut rig, secs(2), |_| {});
    let [id] = rig.ids();
    for step in 0..12u8 {
        let (server, number) = (&mut rig.server, f32::from(step));
        let turned = [0.1 * number, 0.3, 0.0, 0.9];
        server
            .set_pose(drone, Pose::with_quaternion([number, 20.0 + number * number, -3.0], turned))
            .unwrap();
        let gauges = Gauges {
            gear: step as i8 / 2 - 3,
            speed: number * 3.3,
            heat: 0.5 + f32::from(step / 4),
            fuel: 1.0 / f64::from(step / 3 + 1),
            wheel: Angle16::from_degrees(number * 40.0),
            mirror: PackedRotation::new(turned),
            stops: (0..step / 5).collect(),
        };
        server.set(boss, &gauges).unwrap();
        match step {
            1 => server.set(score, &Story("é".repeat(700))),
            2 => server.set(boss, &Hand { count: 2, cards: "AK".into(), rumour: "bluff".into() }),
            3 => server.set_parent(ball, Some(drone)),
            4 => server.set_player(boss, id),
            5 => server.teleport(boss, at(-500.0)).and(server.set(drone, &Target(Some(boss)))),
            6 => server.world.emit(&server.service, boss, &Honk(6)),
            7 => server.set(score, &Story("short".into())),
            8 => server.set_parent(ball, Some(boss)),
            9 => server.remove(boss, Hand::ID).map(drop),
            11 => server.despawn(drone),
            _ => server.service.broadcast_to_clients(&Honk(step.into())).map_err(Into::into),
        }
        .unwrap();
        rig.clients[0].service.send_to_server(&Open(step.into())).unwrap();
        traffic.play(&mut rig, ms(500), |_| {});
    }
    rig.settle();
    rig.server.service.stop("the end");
    rig.settle();
    stop(&mut rig.clients[0].service)
}

fn entity_json(entity: &RecordedEntity) -> Json {
    let field = |field: &RecordedField| match field.value() {
        Value::Text(text) => hex::encode(text.as_bytes()),
        Value::Bytes(bytes) => hex::encode(bytes),
        _ => field.code.to_string(),
    };
    let components = entity.components.iter().map(|(id, fields)| {
        (
            (id.number() * 2 + u16::from(id.is_library())).to_string(),
            Json::from_iter(fields.iter().map(field)),
        )
    });
    let segment = entity.segment.map(|segment| {
        json!({"start": segment.start.get(), "position": segment.position, "velocity": segment.velocity, "rotation": segment.rotation})
    });
    json!({
        "id": entity.id.to_bits().to_string(),
        "prefab": entity.prefab.get(),
        "placement": entity.placement,
        "segment": segment,
        "components": Json::from_iter(components),
    })
}

fn contents(capture: &Capture) -> Json {
    let messages = capture.messages(0).unwrap().map(|message| {
        json!({
            "time_us": message.time.as_micros(),
            "to": if message.to == Side::Client { "client" } else { "server" },
            "channel": message.channel.delivery() as u8 * 32 + message.channel.lane(),
            "tick": message.tick.get(),
            "id": message.id.number() * 2 + u16::from(message.id.is_library()),
            "name": capture.message_name(message.id),
            "body": hex::encode(message.payload),
        })
    });
    let states = (1..=capture.duration().as_secs() as u32 + 1).map(|seconds| {
        let time = secs(seconds.into());
        let mut entities = capture.entities(0, time).unwrap();
        entities.sort_by_key(|entity| entity.id);
        let is_packet = |id| [0, 1].map(MessageId::library).contains(&id);
        let packets =
            capture.messages(0).unwrap().filter(|each| each.time <= time && is_packet(each.id));
        json!({
            "time_us": time.as_micros(),
            "tick": packets.map(|packet| packet.tick.get()).max(),
            "entities": Json::from_iter(entities.iter().map(entity_json)),
        })
    });
    let connection = &capture.connections()[0];
    json!({
        "game_version": capture.game_version(),
        "duration_us": capture.duration().as_micros(),
        "client": connection.client.get(),
        "tick_rate": connection.tick_rate.hertz(),
        "messages": Json::from_iter(messages),
        "states": Json::from_iter(states),
    })
}

#[test]
fn the_stored_captures_hold_what_their_json_says_and_play() {
    let names = ["capture.ncap", "capture-rolling.ncap"];
    let fresh = [CaptureConfig::default(), CaptureConfig::rolling(secs(4))].map(record);
    let stored = names.map(|name| open(std::fs::read(path(name)).unwrap()));
    let mut read = contents(&stored[0]);
    read["rolling"] = contents(&stored[1]);
    let expected: Json =
        serde_json::from_slice(&std::fs::read(path("capture.json")).unwrap()).unwrap();
    assert!(read == expected, "the captures no longer read as capture.json says");

    let last = |capture: &Capture| capture.entities(0, capture.duration()).unwrap();
    assert_eq!(last(&stored[0]), last(&stored[1]));
    for capture in stored.into_iter().chain(fresh.map(open)) {
        let mut viewer = Viewer::of(&capture, 0, &game());
        viewer.finish();
        let (client, entities) = (&viewer.client, last(&capture));
        assert_eq!(
            (client.entity_count(), entities.len(), client.stats().unusable_packets),
            (15, 15, 0)
        );
        assert_eq!(client.get(client.placed(4242).unwrap()), Some(Story("short".into())));
        for (entity, (id, fields)) in entities
            .iter()
            .flat_map(|entity| entity.components.iter().map(|each| (entity.id, each)))
        {
            assert!(
                client.values(entity, *id).unwrap().eq(fields.iter().map(RecordedField::value))
            );
        }
    }
}
