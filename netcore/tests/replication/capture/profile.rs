use netcore::capture::{PrefabCost, Profile};
use netcore::replication::{
    ComponentId, FieldKind, FieldOptions, Prefab, PrefabId, Schema, Strategy, Value,
};
use netcore::{Message, Party, Side};
use netcore_test_support::live_bytes;

use super::*;
use crate::raw::EntityStream;

#[test]
fn the_bytes_agree_with_the_connection_and_every_bit_has_one_place() {
    let mut rig = recording(Rig::serving(|_| {}), awful(), CaptureConfig::default());
    rig.clients[0].service.send_to_server(&Speech(&[0; 300])).unwrap();
    Traffic::default().play(&mut rig, secs(20), |_| {});
    let service = &mut rig.clients[0].service;
    let capture = open(stop(service));
    let profile = capture.profile(Some(0)).unwrap();

    for live in service.message_traffic(Party::Server) {
        let [received, sent] = [Side::Client, Side::Server].map(|to| {
            let cost =
                profile.messages.iter().find(|cost| (&*cost.name, cost.to) == (live.name, to));
            cost.map(|cost| cost.traffic).unwrap_or_default()
        });
        assert_eq!((received, sent), (live.received, live.sent), "{}", live.name);
    }
    assert_eq!(profile.to_server.message_bytes, 305);
    let packets = capture.messages(0).unwrap().filter(|message| message.id == EntityStream::ID);
    let records_bits: u64 = profile.prefabs.iter().map(PrefabCost::bits).sum();
    let total_bits: u64 = packets.map(|packet| packet.payload.len() as u64 * 8).sum();
    assert_eq!(records_bits + profile.stream_overhead_bits, total_bits);
    assert!(profile.prefabs[0].motion_bits > profile.prefabs[0].field_bits);
    assert_eq!(profile.unusable_packets, 0);
}

#[test]
fn each_field_is_charged_its_own_bits_under_its_entity_type() {
    let mut rig = recording(Rig::serving(|_| {}), perfect(), CaptureConfig::default());
    rig.settle();
    let [car, score] = [CAR, SCORE].map(|prefab| rig.server.spawn(prefab).unwrap());
    for round in 1..=5 {
        rig.server.set(car, &Health(round)).unwrap();
        rig.server.set(score, &Health(7)).unwrap();
        rig.server.set(score, &Story("x".repeat(2000 + round as usize % 2))).unwrap();
        rig.settle();
    }
    rig.server.despawn(car).unwrap();
    rig.settle();
    let profile = open(stop(&mut rig.clients[0].service)).profile(None).unwrap();
    let fields = profile
        .fields
        .iter()
        .map(|field| (&*field.prefab_name, &*field.name, field.values, field.bits));
    let story_bits = 5 * (2000 * 8 + 18) + 3 * 8;
    assert_eq!(
        Vec::from_iter(fields),
        [
            ("score", "Story.0", 5, story_bits),
            ("car", "Health.0", 5, 160),
            ("score", "Health.0", 1, 32)
        ]
    );
    let car = &profile.prefabs[1];
    assert_eq!(
        (car.spawns, car.updates, car.despawns, car.motion_bits, car.field_bits),
        (1, 4, 1, 0, 160)
    );
}

#[test]
fn loss_and_round_trip_show_when_and_which_way_they_happened() {
    let mut rig = recording(Rig::serving(|_| {}), distant(), CaptureConfig::default());
    rig.server.service.start_capture(CaptureConfig::default()).unwrap();
    let mut traffic = Traffic::default();
    // Reordering alone is no loss.
    for incoming in
        [distant(), distant().with_delay(ms(150)).with_loss(0.25), distant().with_jitter(ms(40))]
    {
        rig.clients[0].link().set_incoming(incoming);
        traffic.play(&mut rig, secs(20), |_| {});
    }
    let files = [stop(&mut rig.server.service), stop(&mut rig.clients[0].service)];
    for (file, is_clients) in files.into_iter().zip([false, true]) {
        let Profile { intervals, to_server, .. } = open(file).profile(None).unwrap();
        let [calm, bad, shuffled] = [3..19, 23..39, 43..59].map(|range| {
            let mean = |of: fn(&netcore::capture::Interval) -> f64| {
                intervals[range.clone()].iter().map(of).sum::<f64>() / 16.0
            };
            (
                mean(|each| each.to_client.loss().unwrap()),
                mean(|each| each.round_trip.unwrap().as_secs_f64()),
            )
        });
        assert!(calm.0 == 0.0 && (0.1..0.13).contains(&calm.1), "{calm:?}");
        assert!((0.18..0.32).contains(&bad.0) && (0.2..0.23).contains(&bad.1), "{bad:?}");
        if is_clients {
            assert_eq!(shuffled.0, 0.0);
        } else {
            assert_eq!(to_server.lost_datagrams, 0);
        }
    }
}

#[test]
fn a_long_name_is_not_copied_whole_for_each_entity_and_field() {
    let (name, component, prefab) = ("é".repeat(50_000), ComponentId::game(1), PrefabId::new(1));
    let mut schema = Schema::new(component, "Long", Strategy::Authoritative);
    schema.add_field(&FieldOptions::named(name.clone()), FieldKind::Bool).unwrap();
    let mut registry = Registry::new();
    registry.add_schema(schema).unwrap().add_prefab(Prefab::new(prefab, name)).unwrap();
    let rig = Rig::new(registry, Default::default(), Default::default());
    let mut rig = recording(rig, perfect(), CaptureConfig::default());
    for _ in 0..100 {
        let entity = rig.server.spawn(prefab).unwrap();
        rig.server.set_values(entity, component, &[Value::Bool(true)]).unwrap();
    }
    rig.settle();
    let capture = open(stop(&mut rig.clients[0].service));

    let before = live_bytes();
    let entities = capture.entities(0, secs(1)).unwrap();
    assert!(entities.len() == 100 && live_bytes() - before < 200_000);
    let field = &capture.profile(None).unwrap().fields[0];
    assert_eq!((field.name.len(), field.prefab_name.len()), (511, 512));

    let mut viewer = Viewer::of(&capture, 0, capture.registry());
    viewer.finish();
    assert_eq!(viewer.client.entity_count(), 100);
}
