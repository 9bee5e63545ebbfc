//! The golden vectors of protocol/replication.md.

use std::sync::LazyLock;

use netcore::connection::Encryption;
use netcore::replication::{
    Axis, ComponentId, EntityId, Pose, PrefabId, Registry, ReplicationConfig, Value,
};
use netcore::transport::{Arrival, MemoryNetwork, Peer};
use netcore::wire;
use netcore::{ClientConfig, Message, ServerConfig, Transport};
use serde_json::{Value as Json, json};

use crate::described::*;
use crate::raw::*;
use crate::rig::*;

static VECTORS: LazyLock<Json> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../protocol/vectors/replication.json")).unwrap()
});

fn floats<const N: usize>(json: &Json) -> [f32; N] {
    std::array::from_fn(|index| json[index].as_f64().unwrap() as f32)
}

fn registry() -> Registry {
    registry_of(&VECTORS)
}

fn to_json(value: Value<'_>) -> Json {
    match value {
        Value::Bool(flag) => json!(flag),
        Value::Integer(number) => json!(number as i64),
        Value::Float(number) => json!(number),
        Value::Rotation(parts) => json!(parts),
        Value::Entity(entity) => json!(entity.map(|entity| entity.to_bits().to_string())),
        Value::Text(text) => json!(text),
        Value::Bytes(bytes) => json!(bytes),
        other => panic!("{other:?}"),
    }
}

/// A client that has had the whole stream, and has shown none of it.
fn after_the_stream() -> Puppet {
    let mut puppet = Puppet::new(&registry());
    puppet.client.is_minimised = true;
    list(&VECTORS["stream"]).iter().for_each(|step| puppet.tick(&[&bytes(step)]));
    assert_eq!(puppet.client.stats().unusable_packets, 0);
    puppet
}

#[test]
fn a_client_shows_the_stream_as_specified() {
    let Puppet { server, mut client, .. } = after_the_stream();
    let steps = list(&VECTORS["stream"]);
    for (tick, step) in (server.service.tick().unwrap().get() + 1 - steps.len() as u32..).zip(steps)
    {
        let why = &step["why"];
        client.show(netcore::Tick::new(tick).into());
        assert_eq!(client.entity_count(), list(&step["entities"]).len(), "{why}");
        for expected in list(&step["entities"]) {
            let entity = EntityId::from_bits(number(&expected["id"])).unwrap();
            assert_eq!(client.prefab(entity).unwrap().get(), expected["prefab"], "{why}");
            assert!(
                expected["placement"]
                    .as_u64()
                    .is_none_or(|place| client.placed(place) == Some(entity))
            );
            for component in list(&VECTORS["components"]) {
                let values = client.values(entity, component_id(component));
                let values = values.map(|values| Vec::from_iter(values.map(to_json)));
                assert_eq!(
                    json!(values),
                    expected["components"][component["id"].to_string()],
                    "{why}"
                );
            }
            if !expected["position"].is_null() {
                let Pose { position, rotation } = client.local_pose(entity).unwrap();
                assert_eq!(position, floats(&expected["position"]), "{why}");
                assert!(
                    degrees_between(rotation.to_quaternion(Axis::Y), floats(&expected["rotation"]))
                        < 0.2,
                    "{why}"
                );
            }
        }
    }
    assert!(client.is_complete());
}

#[test]
fn a_client_cannot_use_an_invalid_packet_and_asks_for_everything_afresh() {
    for case in list(&VECTORS["invalid"]) {
        let mut puppet = after_the_stream();
        puppet.tick(&[&bytes(case)]);
        puppet.tick(&[]);
        assert_eq!(puppet.client.stats().unusable_packets, 1, "{}", case["why"]);
        assert_eq!(puppet.server.heard, [(3, vec![3])]);
    }
}

#[test]
fn a_server_opens_its_stream_as_specified() {
    let config = with(|config: &mut ReplicationConfig| config.tolerance_m = 0.75);
    let (mut rig, mut client) =
        (Rig::new(registry(), config, Default::default()), Bare::new(&registry(), 1));
    let car = rig.server.spawn(PrefabId::new(1)).unwrap();
    rig.server.set_pose(car, Pose::with_yaw([1.0, 0.0, -2.0], 90.0)).unwrap();
    rig.server.set_values(car, ComponentId::game(1), &[Value::Integer(80)]).unwrap();
    client.service.start_client(rig.network.client(), Default::default()).unwrap();
    for _ in 0..20 {
        rig.step_raw(|_, _| {});
        client.frame(rig.now);
    }
    client.play(&mut rig, 1);
    assert_eq!(client.heard, [(0, bytes(&VECTORS["stream"][0]))]);
}

#[test]
fn the_other_messages_are_as_specified() {
    /// The protocol takes a type a second time only if it is the same as the library's own.
    fn encode<T: Message>(message: T) -> Vec<u8> {
        Bare::protocol(&Registry::new()).add::<T>().unwrap();
        wire::encode(&message, &mut [0; 64]).unwrap().to_vec()
    }
    let entity = EntityId::from_bits(1 << 20).unwrap();
    let addressed = || Addressed { entity, id: 2, bytes: &[9] };
    let bodies = [
        encode(LargeRecord { token: 7, packet: &[1, 2] }),
        encode(EntityNotice::Event(addressed())),
        encode(EntityNotice::Refused { entity, component: Some(8) }),
        encode(EntityRequest::Call(addressed())),
        encode(EntityRequest::Propose(addressed())),
        encode(EntityRequest::GotLargeRecord { token: 7 }),
        encode(EntityRequest::Resend),
        encode(OwnerPose {
            entity,
            position: [1.0, 2.0, 3.0],
            rotation: OwnerRotation::YawDegrees(90.0),
        }),
    ];
    assert_eq!(Vec::from_iter(list(&VECTORS["messages"]).iter().map(bytes)), bodies);
}

#[test]
fn a_yaw_turns_about_each_axis_as_specified() {
    for case in list(&VECTORS["yaws"]) {
        let up = [Axis::X, Axis::Y, Axis::Z][case["up"].as_u64().unwrap() as usize];
        let yaw = Pose::with_yaw([0.0; 3], case["degrees"].as_f64().unwrap() as f32).rotation;
        let got = [&yaw.to_quaternion(up)[..], &yaw.rotate(floats(&case["turns"]), up)].concat();
        let wanted = [&floats::<4>(&case["quaternion"])[..], &floats::<3>(&case["into"])].concat();
        assert!(got.iter().zip(wanted).all(|(got, wanted)| (got - wanted).abs() < 1e-6), "{case}");
    }
}

#[test]
fn the_catalog_has_the_specified_keys_and_layouts() {
    // A server sends its catalog to a client whose own differs. The test relays what they say.
    let (mut service, mut config) = (ServerConfig::default(), ClientConfig::default());
    (service.connection.encryption, config.connection.encryption) =
        (Encryption::Off, Encryption::Off);
    let (mut rig, mut client) =
        (Rig::new(registry(), Default::default(), service), Bare::new(&Registry::new(), 1));
    let downstream = MemoryNetwork::new();
    let (end, mut to_client, mut to_server) =
        (downstream.client(), downstream.server(), rig.network.client());
    let (address, mut said) = (end.identity(), Vec::new());
    client.service.start_client(end, config).unwrap();
    for _ in 0..20 {
        client.frame(rig.now);
        while let Some(Arrival::Datagram { bytes, .. }) = to_client.receive(rig.now).unwrap() {
            to_server.send(rig.now, Peer::Server, bytes);
        }
        rig.step();
        while let Some(Arrival::Datagram { bytes, .. }) = to_server.receive(rig.now).unwrap() {
            said.extend_from_slice(bytes);
            to_client.send(rig.now, address, bytes);
        }
    }
    for entry in list(&VECTORS["components"]).iter().chain(list(&VECTORS["prefabs"])) {
        let key = number(&entry["key"]);
        let varint = [key as u8 | 0x80, (key >> 7) as u8 | 0x80, (key >> 14) as u8];
        let expected = [&varint[..], &number(&entry["layout"]).to_le_bytes()].concat();
        assert!(said.windows(expected.len()).any(|window| window == expected), "{entry}");
    }
}
