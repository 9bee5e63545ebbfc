//! The golden vectors of protocol/city.md.

use std::sync::LazyLock;

use netcore::character::{Character, WalkInput};
use netcore::prediction::PredictionClient;
use netcore::replication::{Registry, ReplicationClient};
use netcore::service::Module;
use netcore::transport::MemoryNetwork;
use netcore::wire::{self, Encode, Layout};
use netcore::{Instant, Message, NetworkService, Protocol, Seed};
use serde_json::{Value as Json, json};

use super::rig::*;
use crate::described::*;

static VECTORS: LazyLock<Json> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../../protocol/vectors/city.json")).unwrap()
});

#[derive(Message)]
#[message(library_id = 31, lane = 16, to_client)]
struct PedestrianStoodUp;

/// The protocol of a peer that was written from the specification.
fn specified_protocol() -> Protocol {
    let (mut registry, mut protocol) = (registry_of(&VECTORS), Protocol::new());
    registry.add::<Character>().unwrap().add::<WalkInput>().unwrap();
    let display = ReplicationClient::new(&registry, Default::default()).unwrap();
    display.module(|client| client).add_messages(&mut protocol).unwrap();
    let own = PredictionClient::new(&registry, Default::default()).unwrap();
    own.module(|client| client).add_messages(&mut protocol).unwrap();
    protocol.add::<PlayerReady>().unwrap().add::<CullPoint>().unwrap();
    protocol.add::<VehicleEnterRequest>().unwrap().add::<VehicleSeatRequest>().unwrap();
    protocol.add::<VehicleExitRequest>().unwrap().add::<VehicleEnterRefused>().unwrap();
    protocol.add::<VehicleExitRefused>().unwrap().add::<PedestrianRagdoll>().unwrap();
    protocol.add::<PedestrianStoodUp>().unwrap();
    protocol
}

#[test]
fn a_client_joins_a_server_with_the_specified_catalog_and_shows_its_stream() {
    let mut server = NetworkService::<()>::new(specified_protocol(), Seed::insecure(0));
    let mut city = CityClient::new(&Registry::new(), Default::default()).unwrap();
    let mut client = NetworkService::new(Protocol::new(), Seed::insecure(1));
    client.add_module(city.module(|city| city)).unwrap();
    let network = MemoryNetwork::new();
    server.start_server(network.server(), Default::default()).unwrap();
    client.start_client(network.client(), Default::default()).unwrap();
    for frame in 0..40 {
        let now = Instant::ZERO + ms(50) * frame;
        server.receive(now);
        while server.poll(&mut ()).is_some() || server.next_tick().is_some() {}
        if frame == 20 {
            server.broadcast_to_clients(&EntityStream(&bytes(&VECTORS["stream"]))).unwrap();
        }
        server.flush(now);
        client.receive(now);
        while client.poll(&mut city).is_some() {}
        city.update(&mut client, &mut FlatGround).unwrap();
        client.flush(now);
    }
    assert_eq!(client.disconnect_reason(), None);

    let (vehicle, walker) = (city.vehicles().next().unwrap(), city.pedestrians().next().unwrap());
    let (player, light) = (city.players().next().unwrap(), city.lights().next().unwrap());
    let (state, anim, fall, seat) =
        (walker.state, walker.custom_anim, walker.fall.unwrap(), player.occupancy.unwrap());
    let shown = json!({
        "vehicle": {
            "id": vehicle.id.0, "model": vehicle.model, "position": vehicle.pose.position,
            "throttle": vehicle.throttle, "steering": vehicle.steering, "handbrake": vehicle.handbrake,
            "flags": vehicle.flags.to_bits(), "driver": vehicle.driver.unwrap().0,
        },
        "pedestrian": {
            "id": walker.id.0, "skin": walker.skin, "animation_speed": walker.animation_speed,
            "position": walker.pose.position,
            "state": [state.action, state.action_flags, state.movement, state.animation],
            "custom_anim": [anim.custom_animation, anim.custom_animator_state],
            "fall": [fall.rotation.to_bits(), fall.damage_type],
        },
        "light": { "id": light.id.0, "state": light.state },
        "player": {
            "id": player.id.0, "client": player.client.get(), "position": player.pose.position,
            "vehicle": seat.vehicle.0, "seat": seat.seat.0,
        },
    });
    assert_eq!(shown, VECTORS["stream"]["shown"]);
}

/// With the test above, which shows that these fields are the library's.
#[test]
fn the_keys_and_layouts_follow_from_the_specified_fields() {
    for component in list(&VECTORS["components"]) {
        let start = Layout::named("component").with_number(number(&component["strategy"]));
        let layout = list(&component["fields"]).iter().fold(start, |layout, field| {
            let named = layout.with_name(field["name"].as_str().unwrap());
            named.with(field_layout(field)).with_number(number(&field["audience"]))
        });
        assert_eq!(layout.to_bits(), number(&component["layout"]), "{component}");
        assert_eq!(number(&component["key"]), 65_536 + number(&component["id"]));
    }
    for prefab in list(&VECTORS["prefabs"]) {
        let named = Layout::named("prefab").with_name(prefab["name"].as_str().unwrap());
        assert_eq!(
            named.with_number(number(&prefab["motion"])).to_bits(),
            number(&prefab["layout"])
        );
        assert_eq!(number(&prefab["key"]), 131_072 + number(&prefab["id"]));
    }
    let message = &VECTORS["messages"][0];
    assert_eq!(number(&message["key"]), 2 * u64::from(PedestrianStoodUp::ID.number()) + 1);
    assert_eq!(number(&message["layout"]), PedestrianStoodUp::LAYOUT.to_bits());
    assert_eq!(wire::encode(&PedestrianStoodUp, &mut [0; 1]).unwrap(), bytes(message));
}

fn field_layout(field: &Json) -> Layout {
    use netcore::replication::FieldKind;
    let wide = |layout: Layout, bound: i128| {
        layout.with_number(bound as u64).with_number((bound >> 64) as u64)
    };
    match kind(field) {
        FieldKind::Integer { min, max } => wide(wide(Layout::named("integer"), min), max),
        FieldKind::Quantized(quantizer) => quantizer.layout(),
        _ => Layout::named(field["kind"].as_str().unwrap()),
    }
}
