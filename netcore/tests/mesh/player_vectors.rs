//! The golden vectors of protocol/mesh.md that have a player. Each act has a stage of its own.
//!
//! `VECTORS=overwrite` writes the file anew.

use netcore::mesh::{MeshEvent, Worker};
use netcore::replication::{EntityId, Pose, Relevance, Replicated, RoomId};
use netcore::service::MessageType;
use netcore::wire::{BitWriter, Layout};
use netcore::{Channel, ClientId, Direction, Message, MessageId, Recipient, Tick, Wire};
use serde_json::{Value as Json, json};

use crate::game::{self, BALL, DRONE, Hat, Honk, PLAYER, Poke, SCOREBOARD, Stick, Walker};
use crate::stage::{self, NOTE, Stage, to_bytes};
use crate::vectors::{bytes, check_or_overwrite, list, records_of};

/// The played gateway's client, whom the first of the other file's notes introduces.
const GUEST: u64 = 300;
const TILTED: Pose = Pose::with_quaternion([0.0, 2.0, 0.0], [0.5, 0.5, 0.5, 0.5]);
/// The step before which the real gateway's client sends its one packet of input.
const INPUT_STEP: usize = 8;
const FRAMES: u32 = 7;

/// A note's variant, stamp and hops, and its request's variant, client and letter.
#[derive(Wire)]
struct Proposal<'a>(
    #[wire(bits = 3)] u8,
    EntityId,
    #[wire(varint)] u64,
    u8,
    #[wire(bits = 3)] u8,
    #[wire(varint)] [u64; 2],
    &'a [u8],
);

/// The guest proposes a hat.
fn proposal(entity: EntityId, epoch: u64) -> Vec<u8> {
    to_bytes(&Proposal(0, entity, epoch, 0, 2, [GUEST, (Hat::ID.number() * 2).into()], &[4]))
}

fn new_stage() -> Stage {
    let mut config = stage::config();
    (config.registry, config.protocol) = (game::registry(), game::protocol());
    let mut stage = Stage::new(config);
    stage.send(1, NOTE, &bytes(&list("notes")[0]["hex"]));
    (0..2).for_each(|_| _ = stage.tick(|_| {}));
    stage
}

/// Frames up to `last` that push east, with a jump and a throw in the first and a jump in the last.
fn input_packet(last: Tick) -> Vec<u8> {
    let header =
        [(u64::from(last.get() as u16), 16), (1, 8), (0, 1), (1 | 8 << 1, 5), (2 | 3 << 2, 5)];
    let first = [(1, 1), (1, 1), (128 + 40, 8), (0, 1), (1, 1), (1, 8), (1, 1), (1, 8), (0, 2)];
    let (same, second_jump) = ([(0, 2); FRAMES as usize - 2], [(1, 1), (0, 2), (3, 2), (0, 3)]);
    let mut buffer = [0; 32];
    let mut writer = BitWriter::new(&mut buffer);
    for (value, bits) in [&header[..], &first, &same, &second_jump].concat() {
        writer.write_bits(value, bits).unwrap();
    }
    writer.finish().to_vec()
}

/// Sends the packet whose first frame is for the tick after next, and describes it.
fn send_input(stage: &mut Stage, latest: Tick) -> Json {
    let mut kind = MessageType::new(MessageId::library(5), "InputPacket", Layout::named("input"));
    kind.direction = Direction::ToServer;
    let (last, packet) = (latest + 1 + FRAMES, input_packet(latest + 1 + FRAMES));
    stage
        .client
        .send_on(Channel::UNRELIABLE, Recipient::Server, &kind.with_bytes(&packet))
        .unwrap();
    json!({ "hex": hex::encode(&packet), "tick": last.get() })
}

fn text(id: u64) -> String {
    id.to_string()
}

/// `steering` is that of the player.
fn describe(worker: &Worker, steering: &Json) -> Json {
    let mut own: Vec<_> = worker.own_entities().map(|id| worker.identity(id).unwrap()).collect();
    own.sort_unstable_by_key(|identity| identity.id);
    let described = own.into_iter().map(|identity| {
        let pose = worker.world().pose(identity.id);
        json!({
            "id": text(identity.id.to_bits()),
            "epoch": text(identity.epoch.get()),
            "prefab": identity.prefab.get(),
            "owner": identity.owner.map(|owner| text(owner.get())),
            "parent": worker.world().parent(identity.id).map(|parent| text(parent.to_bits())),
            "position": pose.map(|pose| pose.position),
            "is_bot": identity.is_bot,
            "steering": (identity.prefab == PLAYER).then_some(steering),
        })
    });
    described.collect()
}

fn steering(client: ClientId, began: Tick, revival: u32, applied: [u8; 2]) -> Json {
    json!({ "client": text(client.get()), "began": began.get(), "revival": revival, "applied": applied })
}

fn letter<T: Message>(message: &T) -> Json {
    json!({ "id": T::ID.number() * 2, "body": hex::encode(to_bytes(message)) })
}

fn frame(stage: &Stage, end: usize) -> String {
    hex::encode(&stage.ends[end].heard[0].1)
}

/// Runs until there is a new checkpoint of all that has happened, and returns its two sections.
fn checkpoint(stage: &mut Stage) -> [Vec<u8>; 2] {
    let saved = stage.worker.stats().checkpoints;
    while stage.worker.stats().checkpoints < saved + 2 {
        stage.tick(|_| {});
    }
    stage.tick(|_| {});
    let pieces = stage.list("data/00000001/");
    [0, 1].map(|section| {
        let newest =
            pieces.iter().rfind(|piece| piece.key.ends_with(&format!("/{section}/00000000")));
        newest.map_or(Vec::new(), |piece| piece.value[1..].to_vec())
    })
}

fn spawn_player(worker: &mut Worker, client: ClientId, x: f32) -> EntityId {
    let (prediction, world) = worker.prediction_mut();
    let player = world.spawn(PLAYER).unwrap();
    world.set(player, &Walker { place: [x, 50.0], ..Walker::default() }).unwrap();
    world.set_pose(player, game::at(x, 50.0)).unwrap();
    world.set_owner(player, Some(client)).unwrap();
    prediction.set_control(world, client, Some(player)).unwrap();
    player
}

#[derive(Clone, Copy)]
struct Cast {
    client: ClientId,
    began: Tick,
    player: EntityId,
    drone: EntityId,
    sign: EntityId,
}

fn spawn_cast(stage: &mut Stage) -> Cast {
    let client = stage.client.client_id().unwrap();
    let guest = stage.worker.clients().find(|client| client.get() == GUEST);
    let mut ids = None;
    let began = stage.tick(|worker| {
        let (player, world) = (spawn_player(worker, client, 96.0), worker.world_mut());
        let drone = world.spawn(DRONE).unwrap();
        let sign = world.bind(SCOREBOARD, RoomId::default(), 77).unwrap();
        for (entity, owner, relevance) in
            [(drone, Some(client), Relevance::Private), (sign, guest, Relevance::Always)]
        {
            world.set_owner(entity, owner).unwrap();
            world.set_relevance(entity, relevance).unwrap();
            world.set(entity, &Hat(0)).unwrap();
        }
        world.set_parent(drone, Some(player)).unwrap();
        world.set_pose(drone, game::at(1.0, 0.0)).unwrap();
        world.set_repeats_motion(drone, true).unwrap();
        worker.set_bot(sign, true).unwrap();
        ids = Some([player, drone, sign]);
    });
    let [player, drone, sign] = ids.unwrap();
    Cast { client, began, player, drone, sign }
}

/// Says something to clients in some steps, and describes it.
fn speak(worker: &mut Worker, step: usize, cast: Cast, events: &[MeshEvent]) -> Vec<Json> {
    let (guest, mut said) = (worker.world().owner(cast.sign).unwrap(), Vec::new());
    if step == 1 {
        worker.emit(cast.player, &Honk(3)).unwrap();
        worker.broadcast_to_clients(&Honk(2)).unwrap();
        worker.send_to_client(guest, &Honk(1)).unwrap();
        said.extend([
            json!({ "variant": "event", "entity": text(cast.player.to_bits()), "letter": letter(&Honk(3)) }),
            json!({ "variant": "message", "client": null, "letter": letter(&Honk(2)) }),
            json!({ "variant": "message", "client": text(GUEST), "letter": letter(&Honk(1)) }),
        ]);
    }
    for event in events {
        if let MeshEvent::OwnerWrite(write) = event {
            worker.refuse(write);
            let (entity, component) = (text(cast.sign.to_bits()), Hat::ID.number() * 2);
            said.push(json!({ "variant": "refused", "client": text(GUEST), "entity": entity, "component": component }));
        }
    }
    said
}

/// The real worker has a player, who throws a ball and runs over the border with a drone in tow.
fn give() -> (Json, Cast, [Vec<u8>; 2]) {
    let mut stage = new_stage();
    let cast = spawn_cast(&mut stage);
    let Cast { client, began, player, drone, sign } = cast;
    let (mut latest, mut applied, mut input, mut ball) = (began, [0; 2], Json::Null, None);
    let mut entities = describe(&stage.worker, &steering(client, began, 0, applied));
    let (mut ticks, mut said, mut stick) = (Vec::new(), Vec::new(), None);
    for step in 1..=16 {
        ticks.push(json!({
            "tick": latest.get(),
            "to_worker": frame(&stage, 0),
            "to_gateway": frame(&stage, 1),
            "entities": entities,
            "said": said,
            "stick": stick,
        }));
        if step == 2 {
            stage.send(1, NOTE, &proposal(sign, 1));
        } else if step == INPUT_STEP {
            input = send_input(&mut stage, latest);
        }
        let events = std::mem::take(&mut stage.events);
        latest = stage.tick(|worker| {
            (step == 3).then(|| worker.world_mut().teleport(drone, TILTED).unwrap());
            let sticks = game::simulate(&mut worker.step().unwrap()).unwrap();
            stick = sticks.first().filter(|_| step > INPUT_STEP).map(|&(_, stick)| {
                let Stick { push: [east, north], jump, throw, presses } = stick;
                applied = [applied[0] + u8::from(jump), applied[1] + u8::from(throw)];
                json!([east, north, jump, throw, presses])
            });
            ball = ball
                .or(worker.own_entities().find(|&id| worker.identity(id).unwrap().prefab == BALL));
            said = speak(worker, step, cast, &events);
            entities = describe(worker, &steering(client, began, 0, applied));
        });
    }
    assert_eq!((applied, stage.worker.is_authority(player)), ([1, 1], false));
    let sections = checkpoint(&mut stage);
    let [player, drone, sign, ball] =
        [player, drone, sign, ball.unwrap()].map(|id| text(id.to_bits()));
    let act = json!({
        "ticks": ticks,
        "input": input,
        "traits": [
            { "id": drone, "relevance": "Private", "placement": null, "repeats_motion": true, "teleported": began.get() + 3 },
            { "id": sign, "relevance": "Always", "placement": 77, "repeats_motion": false },
        ],
        "spawn": { "id": ball, "by": player, "key": 1 },
        "stuck": frame(&stage, 0),
    });
    (act, cast, sections)
}

/// The played worker repeats those frames. The real gateway writes to it, and the real worker takes over.
fn take(given: &Json, cast: Cast) -> Json {
    let Cast { client, began, player, drone, .. } = cast;
    let mut stage = new_stage();
    let mut latest = began - 1;
    let (spell, sender) = (
        json!({ "client": text(client.get()), "began": began.get(), "revival": 0 }),
        text(client.get()),
    );
    let (mut notes, mut heard, mut gained) = (Vec::new(), Vec::new(), Vec::new());
    let mut expect = |variant: &str, entity: EntityId, mut note: Json| {
        (note["variant"], note["entity"]) = (variant.into(), text(entity.to_bits()).into());
        notes.push(note);
    };
    for (step, tick) in given["ticks"].as_array().unwrap().iter().enumerate() {
        stage.records = [records_of(&tick["to_worker"]), records_of(&tick["to_gateway"])];
        match step {
            5 => {
                stage.view.call(&mut stage.client, player, &Poke(7)).unwrap();
                expect("call", player, json!({ "client": sender, "letter": letter(&Poke(7)) }));
            }
            6 => {
                stage.view.propose(&mut stage.client, drone, &Hat(4)).unwrap();
                let letter = json!({ "id": Hat::ID.number() * 2, "body": "04" });
                expect("propose", drone, json!({ "client": sender, "letter": letter }));
            }
            7 => {
                stage.view.propose_pose(&mut stage.client, drone, TILTED).unwrap();
                let place = json!([TILTED.position, [0.5, 0.5, 0.5, 0.5]]);
                expect("proposepose", drone, json!({ "client": sender, "place": place }));
            }
            INPUT_STEP => {
                let packet = &send_input(&mut stage, latest)["hex"];
                expect("input", player, json!({ "spell": spell, "packet": packet }));
            }
            10 => expect("release", player, json!({ "spell": spell })),
            _ => {}
        }
        latest = stage.tick(|worker| {
            let own = worker.own_entities().filter_map(|entity| worker.identity(entity));
            gained.extend(own.filter(|identity| identity.epoch.get() > 1));
            (step == 10).then(|| spawn_player(worker, client, 20.0));
        });
        heard.extend(stage.ends[2].heard.iter().map(|(_, body)| hex::encode(body)));
    }
    stage.gateway.watch(|region| region.id.get() == 1);
    notes.push(json!({ "variant": "watch", "regions": [1] }));
    stage.tick(|_| {});
    heard.extend(stage.ends[2].heard.iter().map(|(_, body)| hex::encode(body)));
    // A release is repeated until the worker heeds it.
    heard.dedup();
    assert_eq!(heard.len(), notes.len(), "{heard:?}");
    notes.iter_mut().zip(heard).for_each(|(note, body)| note["hex"] = body.into());

    // The worker has handed the drone back, under epoch 3.
    stage.send(1, NOTE, &proposal(drone, 2));
    let forwarded = (0..3).find_map(|_| {
        stage.tick(|_| {});
        stage.ends[0].heard.iter().find(|(id, _)| *id == NOTE.id).map(|(_, body)| hex::encode(body))
    });
    let [ledger, _] = checkpoint(&mut stage);
    let receipts = gained.iter().map(|identity| {
        json!({ "giver": 2, "id": text(identity.id.to_bits()), "epoch": text(identity.epoch.get()) })
    });
    json!({ "notes": notes, "forwarded": { "hex": forwarded, "entity": text(drone.to_bits()), "epoch": "3", "hops": 1 }, "ledger": hex::encode(&ledger), "receipts": Json::from_iter(receipts), "to_giver": frame(&stage, 0) })
}

/// The played worker dies with the giver's checkpoint, and the real one brings its entities back.
fn revive(sections: &[Vec<u8>; 2], cast: Cast) -> Json {
    let mut stage = new_stage();
    stage.die_leaving([&sections[0], &sections[1]]);
    let mut latest = stage.tick(|_| {});
    while stage.worker.stats().recovered == 0 {
        assert!(stage.now.since_origin().as_secs() < 20, "nothing came back");
        latest = stage.tick(|_| {});
    }
    let entities = describe(&stage.worker, &steering(cast.client, cast.began, 1, [0; 2]));
    let to_gateway = frame(&stage, 1);
    checkpoint(&mut stage);
    json!({
        "sections": sections.each_ref().map(hex::encode),
        "tick": latest.get(),
        "to_gateway": to_gateway,
        "entities": entities,
        "head": hex::encode(&stage.list("live/head/00000001")[0].value),
        "settled": hex::encode(&stage.list("live/settled")[0].value),
    })
}

#[test]
fn a_player_is_steered_handed_over_and_revived_as_specified() {
    let (given, cast, sections) = give();
    let integer = |name, min: i32, max: i32| json!({ "name": name, "kind": "integer", "audience": 0, "min": min, "max": max });
    let press = |name| json!({ "name": name, "kind": "press", "audience": 0 });
    let fields = [
        integer("push.0", -128, 127),
        integer("push.1", -128, 127),
        press("jump"),
        press("throw"),
        integer("presses", 0, 65_535),
    ];
    let played = json!({
        "stick": { "id": Stick::ID.number() * 2, "strategy": 4, "fields": fields },
        "taker": take(&given, cast),
        "heir": revive(&sections, cast),
        "giver": given,
    });
    check_or_overwrite("mesh-player.json", &played);
}
