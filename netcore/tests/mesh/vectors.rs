//! The golden vectors of protocol/mesh.md, and what damaged copies of them do.
//!
//! `VECTORS=overwrite` writes the file anew.

use std::sync::LazyLock;
use std::time::Duration;

use netcore::mesh::directory::{Change, Directory, MemoryDirectory, Request};
use netcore::mesh::{MeshEvent, NodeSetup, Worker};
use netcore::replication::{ComponentId, EntityId, Pose, Replicated};
use netcore::transport::MemoryNetwork;
use netcore::{Instant, Seed, wire};
use netcore_test_support::{Dice, distance, ms};
use serde_json::{Value as Json, json};

use crate::stage::{self, CAR, FRAME, Frame, NOTE, Paint, Stage};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../protocol/vectors");
static VECTORS: LazyLock<Json> = LazyLock::new(|| load("mesh.json"));

fn load(name: &str) -> Json {
    serde_json::from_str(&std::fs::read_to_string(format!("{FOLDER}/{name}")).unwrap()).unwrap()
}

pub(crate) fn check_or_overwrite(name: &str, played: &Json) {
    if std::env::var("VECTORS").is_ok_and(|value| value == "overwrite") {
        // Another test may be reading it.
        let (path, draft) = (format!("{FOLDER}/{name}"), format!("{FOLDER}/{name}.new"));
        std::fs::write(&draft, format!("{played:#}\n")).unwrap();
        return std::fs::rename(draft, path).unwrap();
    }
    let stored = load(name);
    for key in played.as_object().unwrap().keys() {
        assert_eq!(played[key], stored[key], "{key}");
    }
}

pub(crate) fn bytes(json: &Json) -> Vec<u8> {
    hex::decode(json.as_str().unwrap()).unwrap()
}

pub(crate) fn list(key: &str) -> &'static [Json] {
    VECTORS[key].as_array().unwrap()
}

pub(crate) fn records_of(frame: &Json) -> Vec<u8> {
    wire::decode::<Frame<'_>>(&bytes(frame)).unwrap().records.to_vec()
}

fn describe(worker: &Worker) -> Json {
    let mut own: Vec<_> = worker.own_entities().collect();
    own.sort_unstable();
    let describe = |entity: EntityId| {
        json!({
            "id": entity.to_bits().to_string(),
            "epoch": worker.identity(entity).unwrap().epoch.get().to_string(),
            "position": worker.world().pose(entity).unwrap().position,
            "paint": worker.world().get::<Paint>(entity).map(|paint| paint.0),
        })
    };
    own.into_iter().map(describe).collect()
}

/// A worker that has found only this in its directory.
fn recover(entries: &[Json]) -> (Json, Vec<u16>) {
    let mut directory = MemoryDirectory::new();
    let put = |entry: &Json| Change::Put {
        key: entry["key"].as_str().unwrap().into(),
        value: bytes(&entry["hex"]),
        lease: None,
    };
    let changes = entries
        .iter()
        .filter(|entry| !entry["key"].as_str().unwrap().contains("member"))
        .map(put)
        .collect();
    directory.submit(Instant::ZERO, 0, Request::Commit { conditions: Vec::new(), changes });
    let setup = NodeSetup::new(
        directory.client(),
        |_| Ok(MemoryNetwork::new().client()),
        Duration::ZERO,
        Seed::insecure(1),
    );
    let mut worker =
        Worker::new(stage::config(), setup, MemoryNetwork::new().server(), "heir").unwrap();
    let mut private = Vec::new();
    for frame in 0..200 {
        worker.receive(ms(10 * frame).into());
        while worker.next_tick().is_some() {
            while let Some(event) = worker.poll() {
                if let MeshEvent::Gained { entity, is_recovered: true } = event {
                    private.push(worker.private(entity, ComponentId::game(9)).unwrap().unwrap());
                }
            }
            worker.send(|_, _| {});
        }
    }
    (describe(&worker), private)
}

fn play() -> Json {
    let (mut stage, mut cars, mut ticks) = (Stage::new(stage::config()), Vec::new(), Vec::new());
    let whys =
        ["three spawns", "a start", "a change of paint", "a despawn", "a handover", "nothing"];
    for (step, why) in whys.into_iter().enumerate() {
        let mut entities = Json::Null;
        let tick = stage.tick(|worker| {
            let world = worker.world_mut();
            if step == 0 {
                cars = [20.0, 30.0, 96.0].map(|x| (world.spawn(CAR).unwrap(), x)).to_vec();
                cars.iter().for_each(|&(car, x)| {
                    world.set_pose(car, Pose::with_yaw([x, 0.5, -7.0], 90.0)).unwrap()
                });
                world.set(cars[0].0, &Paint(7)).unwrap();
            }
            world
                .set_pose(cars[2].0, Pose::with_yaw([96.0 + 1.75 * step as f32, 0.5, -7.0], 90.0))
                .ok();
            match step {
                2 => world.set(cars[2].0, &Paint(0xbeef)).unwrap(),
                3 => world.despawn(cars[1].0).unwrap(),
                _ => {}
            }
            entities = describe(worker);
        });
        let [to_worker, to_gateway, _, to_client] = stage
            .ends
            .each_ref()
            .map(|end| end.heard.iter().map(|heard| hex::encode(&heard.1)).collect::<Vec<_>>());
        ticks.push(json!({
            "why": why,
            "tick": tick.get(),
            "to_worker": to_worker[0],
            "to_gateway": to_gateway[0],
            "to_client": to_client,
            "entities": entities,
        }));
        if step + 1 == whys.len() {
            let saved = stage.worker.stats().checkpoints;
            while stage.worker.stats().checkpoints == saved {
                stage.tick(|_| {});
            }
        }
    }
    let directory: Vec<_> = stage
        .list("")
        .iter()
        .map(|entry| json!({ "key": entry.key, "hex": hex::encode(&entry.value) }))
        .collect();
    json!({
        "origins": [[0, 0, 0], [100, 0, 0]],
        "step_m": 0.1f32 / 3.0,
        "velocity_bits": 3,
        "paint": Paint::ID.number() * 2,
        "ticks": ticks,
        "notes": VECTORS["notes"],
        "recovered": recover(&directory).0,
        "directory": directory,
        "invalid": VECTORS["invalid"],
    })
}

#[test]
fn a_worker_says_and_stores_what_is_specified() {
    check_or_overwrite("mesh.json", &play());
}

#[test]
fn the_stored_checkpoint_opens_with_its_escrow_and_private_data() {
    let (entities, private) = recover(list("directory"));
    assert_eq!((&entities, private), (&VECTORS["recovered"], vec![0xabcd; 2]));
    assert_eq!(
        [&entities[0]["paint"], &entities[1]["paint"], &entities[1]["position"][0]],
        [&json!(7), &json!(0xbeef), &json!(103.0)]
    );
}

#[test]
fn a_gateway_and_a_worker_read_the_frames_as_specified() {
    let mut stage = Stage::new(stage::config());
    for tick in list("ticks") {
        stage.records = [records_of(&tick["to_worker"]), records_of(&tick["to_gateway"])];
        stage.tick(|_| {});
        for entity in tick["entities"].as_array().unwrap() {
            let id = EntityId::from_bits(entity["id"].as_str().unwrap().parse().unwrap()).unwrap();
            let position = serde_json::from_value(entity["position"].clone()).unwrap();
            let copy = stage.gateway.world();
            assert!(distance(copy.pose(id).unwrap().position, position) <= 0.1, "{tick}");
            assert_eq!(json!(copy.get::<Paint>(id).map(|paint| paint.0)), entity["paint"]);
        }
    }
    let [heir] = stage.worker.world().entities().collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!(
        (stage.worker.stats().handovers_received, stage.worker.world().get(heir)),
        (1, Some(Paint(0xbeef)))
    );
}

#[test]
fn a_worker_reads_the_notes_as_specified() {
    let mut stage = Stage::new(stage::config());
    stage.tick(|worker| _ = worker.world_mut().spawn(CAR).unwrap());
    list("notes").iter().for_each(|note| stage.send(1, NOTE, &bytes(&note["hex"])));
    stage.tick(|_| {});
    stage.worker.receive(stage.now + ms(20));
    stage.worker.next_tick().unwrap();
    let names = std::iter::from_fn(|| stage.worker.poll()).map(|event| match event {
        MeshEvent::ClientJoined(client) => json!(["joined", client.get().to_string()]),
        MeshEvent::Greet(client) => json!(["greet", client.get().to_string()]),
        MeshEvent::ClientLeft(client) => json!(["left", client.get().to_string()]),
        MeshEvent::Call { entity, payload, .. } if payload.bytes() == [42] => {
            json!(["addressed", entity.to_bits().to_string()])
        }
        other => panic!("{other:?}"),
    });
    let expected = list("notes")
        .iter()
        .map(|note| json!([note["variant"], note.get("client").unwrap_or(&note["entity"])]));
    assert_eq!(names.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
}

#[test]
fn an_invalid_frame_ends_its_connection() {
    for case in list("invalid") {
        let mut stage = Stage::new(stage::config());
        [0, 2].into_iter().for_each(|end| stage.send(end, FRAME, &bytes(&case["hex"])));
        (0..2).for_each(|_| _ = stage.tick(|_| {}));
        assert_eq!(
            [stage.worker.stats().lost_links, stage.gateway.stats().lost_links],
            [1, 1],
            "{}",
            case["why"]
        );
    }
}

#[test]
fn no_damage_to_frames_notes_or_checkpoints_harms_a_client() {
    let section = |number| {
        let is_it = |entry: &&Json| {
            entry["key"].as_str().unwrap().ends_with(&format!("/{number}/00000000"))
        };
        bytes(&list("directory").iter().find(is_it).unwrap()["hex"])[1..].to_vec()
    };
    let (mut dice, mut survivors) = (Dice::new(8), 0);
    for _ in 0..150 {
        let mut damage = |mut bytes: Vec<u8>| {
            while !bytes.is_empty() && dice.chance(0.3) {
                let at = dice.below(bytes.len());
                bytes[at] ^= dice.pick(&[1, 2, 4, 8, 16, 32, 64, 128, 255]);
            }
            bytes
        };
        let mut stage = Stage::new(stage::config());
        for (tick, note) in list("ticks").iter().zip(list("notes").iter().cycle()) {
            stage.records = ["to_worker", "to_gateway"].map(|key| damage(records_of(&tick[key])));
            stage.send(1, NOTE, &damage(bytes(&note["hex"])));
            stage.tick(|_| {});
        }
        stage.die_leaving([&damage(section(0)), &damage(section(1))]);
        (0..16).for_each(|_| _ = stage.tick(|_| {}));
        stage.expect_sanity();
        survivors += stage.worker.stats().recovered;
    }
    assert!(survivors > 50, "too little got past the parsers: {survivors}");
}
