//! Sends replication's messages, with any bytes in them, to a client or to a server in mid-game.

#![no_main]

use std::marker::PhantomData;

use netcore::Wire;
use netcore::replication::{
    Axis, EntityId, Motion, Prefab, PrefabId, Registry, Replicated, ReplicationClient,
    ReplicationServer, ServerEvent,
};
use netcore::wire::{Angle16, PackedRotation};
use netcore_fuzz::pair::{Pair, Raw, pause_ms};
use netcore_fuzz::peer::steps;

#[derive(Replicated)]
#[replicated(id = 1, owner_authoritative)]
struct Paint(#[replicated(min = 0, max = 9)] u8, String, Option<EntityId>, Vec<u16>);

#[derive(Replicated)]
#[replicated(id = 2, predicted)]
struct Aim(f32, Angle16, PackedRotation);

// The library's own types are private. These have the same layouts, so they pass for them.
#[derive(Wire)]
struct Addressed<'a> {
    entity: EntityId,
    #[wire(varint)]
    id: u16,
    #[wire(max_len = 65_536)]
    bytes: &'a [u8],
}

#[derive(Wire)]
enum EntityNotice<'a> {
    Event(Addressed<'a>),
    Refused { entity: EntityId, component: Option<u16> },
}

#[derive(Wire)]
enum EntityRequest<'a> {
    Call(Addressed<'a>),
    Propose(Addressed<'a>),
    GotLargeRecord { token: u32 },
    Resend,
}

#[derive(Wire)]
struct OwnerPose {
    entity: EntityId,
    position: [f32; 3],
    rotation: OwnerRotation,
}

#[derive(Wire)]
enum OwnerRotation {
    YawDegrees(f32),
    Quaternion([f32; 4]),
}

fn fuzz_client(registry: &Registry, input: &[u8]) {
    /// The first packet of a stream with the default units, and no record.
    const OPENING: &[u8] = &[0x83, 0xfc, 0x44, 0x44, 0x84, 0x9e, 0xb9, 0x00];

    let client = ReplicationClient::new(registry, Default::default()).unwrap();
    let module = client.module(|client| client);
    let mut pair = Pair::new(client).with(module).start(false);
    for (choices, data) in [(2, OPENING)].into_iter().chain(steps(input)) {
        if choices & 0x1c == 0x1c {
            pair.fuzzer.broadcast_to_clients(&Raw::<EntityNotice, 2>(data, PhantomData))
        } else {
            pair.fuzzer.broadcast_to_clients(&Raw::<u8, 0>(data, PhantomData))
        }
        .unwrap();
        pair.step(pause_ms(choices));
        let client = &mut pair.game;
        client.update(&pair.subject);
        assert!(client.room().is_some());
        assert_eq!(client.entities().count(), client.entity_count());
        for (_, pose) in client.poses() {
            let rotation = pose.rotation.to_quaternion(Axis::Y);
            assert!(pose.position.iter().chain(&rotation).all(|part| part.is_finite()));
        }
        for entity in client.entities() {
            assert!(client.get::<Aim>(entity).is_none_or(|aim| aim.0.is_finite()));
            assert!(client.get::<Paint>(entity).is_none_or(|paint| {
                paint.0 <= 9 && paint.2.is_none_or(|target| client.is_spawned(target))
            }));
        }
    }
}

fn fuzz_server(registry: &Registry, input: &[u8]) {
    let server = ReplicationServer::new(registry, Default::default()).unwrap();
    let module = server.module(|server| server);
    let mut pair = Pair::new(server).with(module).start(true);
    let [own, _] = [0, 1].map(|prefab| pair.game.spawn(PrefabId::new(prefab)).unwrap());
    pair.game.set_owner(own, pair.fuzzer.client_id()).unwrap();
    // Too long for a datagram, so that a large record is in flight.
    pair.game.set(own, &Paint(0, "a".repeat(1000), None, vec![0; 500])).unwrap();
    for (choices, data) in steps(input) {
        pair.game.send(&mut pair.subject);
        // The server may have dropped a client that sends so much nonsense.
        _ = if choices & 4 == 0 {
            pair.fuzzer.send_to_server(&Raw::<EntityRequest, 3>(data, PhantomData))
        } else {
            pair.fuzzer.send_to_server(&Raw::<OwnerPose, 4>(data, PhantomData))
        };
        pair.step(pause_ms(choices));
        while let Some(event) = pair.game.poll(&mut pair.subject) {
            let ServerEvent::OwnerWrite(write) = event else { continue };
            // Whatever gets this far, the game can take as it is.
            assert_eq!(write.entity(), own);
            write.pose().inspect(|&pose| pair.game.set_pose(own, pose).unwrap());
            pair.game.proposed::<Paint>(&write).inspect(|paint| pair.game.set(own, paint).unwrap());
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut registry = Registry::new();
    registry.add::<Paint>().unwrap().add::<Aim>().unwrap();
    for (id, motion) in (0..).zip([Motion::Yaw, Motion::Full, Motion::None]) {
        let mut prefab = Prefab::new(PrefabId::new(id), "prefab").with_motion(motion);
        prefab.owner_moves = true;
        registry.add_prefab(prefab).unwrap();
    }
    match input {
        [side, input @ ..] if side & 3 == 0 => fuzz_server(&registry, input),
        [_, input @ ..] => fuzz_client(&registry, input),
        [] => {}
    }
});
