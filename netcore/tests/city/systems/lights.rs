//! Traffic lights.

use super::rig::*;

fn light(id: u32, state: u8) -> TrafficLightSnapshot {
    TrafficLightSnapshot { id: TrafficLightId(id), state }
}

#[test]
fn only_changes_are_sent_and_a_late_joiner_gets_every_light() {
    in_each_mode(|rig| {
        rig.engine.lights.extend((0..500).map(|id| light(id * 7, id as u8)));
        rig.run(secs(4));
        rig.clear_logs();
        let records = |rig: &Rig| rig.replication().stats(rig[ACTOR].id()).unwrap().records;
        let before = records(rig);
        rig.settle();
        assert_eq!(records(rig), before);

        rig.engine.lights[3].state = 200;
        rig.settle();
        assert!((1..=4).contains(&(records(rig) - before)));
        for client in [ACTOR, WATCHER] {
            assert_eq!(rig[client].log, [CityClientEvent::Light(light(21, 200))]);
            assert_eq!(rig[client].light(TrafficLightId(21)), Some(200));
        }

        // It needs no player for that.
        let late = rig.dial();
        rig.run_until(|rig| rig[late].is_complete());
        assert_eq!(Vec::from_iter(rig[late].lights()), rig.engine.lights);
        assert_eq!(rig[late].heard(|event| matches!(event, CityClientEvent::Light(_))).len(), 500);
    });
}

#[test]
fn a_light_stays_until_it_is_removed_and_its_id_may_be_used_again() {
    in_each_mode(|rig| {
        let id = TrafficLightId(4);
        rig.set_lights([light(4, 1)]).unwrap();
        rig.settle();
        assert_eq!([rig.remove_light(id), rig.remove_light(id)], [true, false]);
        rig.set_lights([light(4, 2)]).unwrap();
        rig.settle();
        let expected = [
            CityClientEvent::Light(light(4, 1)),
            CityClientEvent::LightRemoved(id),
            CityClientEvent::Light(light(4, 2)),
        ];
        assert_eq!(rig[ACTOR].log, expected);
    });
}
