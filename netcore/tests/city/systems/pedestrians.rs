//! Pedestrians.

use netcore::wire::PackedRotation;

use super::rig::*;

fn is_fall(event: &CityClientEvent) -> bool {
    matches!(event, CityClientEvent::Ragdoll(_) | CityClientEvent::StoodUp(_))
}

#[test]
fn pedestrians_get_ids_of_their_own_and_show_with_their_skin_and_animation_speed() {
    in_each_mode(|rig| {
        let own = PedestrianSpawn {
            id: PedestrianId(1),
            skin: 9,
            animation_speed: -0.5,
            ..Default::default()
        };
        rig.spawn_pedestrian_as(own).unwrap();
        rig.engine.walkers.push(PedestrianTransform { id: own.id, ..Default::default() });
        assert_eq!([1.0, 2.0].map(|east| rig.add_walker([east, 0.0, 0.0]).0), [0, 2]);
        let late = rig.join();
        for client in [ACTOR, WATCHER, late] {
            let looks = rig[client].pedestrians().map(|shown| (shown.skin, shown.animation_speed));
            assert_eq!(Vec::from_iter(looks), [(3, 1.25), (9, -0.5), (3, 1.25)]);
            assert_eq!(
                rig[client]
                    .count(CityClientEvent::PedestrianSpawned { pedestrian: own.id, skin: 9 }),
                1
            );
            let pose = rig[client].pedestrian(PedestrianId(2)).unwrap().pose;
            assert!(distance(pose.position, [2.0, 0.0, 0.0]) < 0.1);
            assert!((pose.rotation.to_yaw_degrees(Axis::Y) - 90.0).abs() < 5.0);
        }
    });
}

#[test]
fn a_pedestrian_moves_in_every_frame_and_when_the_stream_stops_only_a_little_further() {
    in_each_mode(|rig| {
        let (id, late) = (rig.add_walker([0.0; 3]), rig.join());
        rig.engine.walking_m_s = 2.0;
        rig.run(secs(4));
        let north = |rig: &Rig| rig[late].pedestrian(id).unwrap().pose.position[2];
        let mut before = north(rig);
        rig.watch(secs(3), |rig| {
            let speed_m_s = (north(rig) - std::mem::replace(&mut before, north(rig))) / FRAME_S;
            assert!((1.0..3.0).contains(&speed_m_s), "{speed_m_s}");
        });

        rig[late].link().unwrap().set_incoming(perfect().with_loss(1.0));
        let last_sent_m = rig.engine.walkers[0].position[2];
        rig.run(secs(3));
        let beyond_m = north(rig) - last_sent_m;
        assert!((0.1..0.7).contains(&beyond_m), "{beyond_m}");
        rig[late].link().unwrap().set_incoming(bad_link());
        rig.run(secs(3));
        assert!((north(rig) - rig.engine.walkers[0].position[2]).abs() < 1.0);
    });
}

#[test]
fn states_and_custom_animations_are_reported_once_for_each_change() {
    in_each_mode(|rig| {
        let id = rig.add_walker([0.0; 3]);
        rig.settle();
        rig.clear_logs();
        let state = PedestrianState { id, action: 1, action_flags: 255, movement: 3, animation: 4 };
        let anim =
            PedestrianCustomAnim { id, custom_animation: true, custom_animator_state: false };
        rig.watch(secs(2), |rig| rig.set_pedestrian_state(state).unwrap());
        rig.watch(secs(2), |rig| rig.set_custom_anim(anim).unwrap());
        for client in [ACTOR, WATCHER] {
            let expected = [
                CityClientEvent::PedestrianChanged(state),
                CityClientEvent::CustomAnimChanged(anim),
            ];
            assert_eq!(rig[client].log, expected);
        }
        let late = rig.join();
        let shown = rig[late].pedestrian(id).unwrap();
        assert_eq!((shown.state, shown.custom_anim), (state, anim));
    });
}

#[test]
fn each_ragdoll_fires_exactly_once_and_a_late_joiner_sees_fallen_bodies() {
    in_each_mode(|rig| {
        let ids = [0.0; 20].map(|east| rig.add_walker([east, 0.0, 0.0]));
        rig.settle();
        let hits = Vec::from_iter((0..60).map(|number| hit(ids[usize::from(number / 3)], number)));
        for pair in hits.chunks(2) {
            pair.iter().for_each(|&hit| rig.knock_down(hit).unwrap());
            rig.tick();
        }
        let late = rig.join();
        for client in [ACTOR, WATCHER] {
            assert_eq!(
                rig[client].heard(is_fall),
                Vec::from_iter(hits.iter().copied().map(CityClientEvent::Ragdoll))
            );
        }
        assert_eq!(rig[late].heard(is_fall), []);
        for last_hit in hits.iter().skip(2).step_by(3) {
            let fall = rig[late].pedestrian(last_hit.id).unwrap().fall.unwrap();
            assert_eq!(
                (fall.rotation, fall.damage_type),
                (last_hit.rotation, last_hit.damage_type)
            );
        }

        rig.stand_up(ids[0]).unwrap();
        rig.stand_up(ids[0]).unwrap();
        rig.settle();
        assert_eq!(rig[late].heard(is_fall), [CityClientEvent::StoodUp(ids[0])]);
        assert_eq!(rig[late].pedestrian(ids[0]).unwrap().fall, None);
    });
}

#[test]
fn a_fall_and_a_rise_within_one_blackout_are_both_reported_in_order() {
    in_each_mode(|rig| {
        let (id, late) = (rig.add_walker([0.0; 3]), rig.join());
        rig[late].link().unwrap().set_incoming(perfect().with_loss(1.0));
        rig.knock_down(hit(id, 1)).unwrap();
        rig.run(secs(1));
        rig.stand_up(id).unwrap();
        rig.run(secs(1));
        rig[late].link().unwrap().set_incoming(bad_link());
        rig.run(secs(4));
        assert_eq!(
            rig[late].heard(is_fall),
            [CityClientEvent::Ragdoll(hit(id, 1)), CityClientEvent::StoodUp(id)]
        );
    });
}

#[test]
fn a_pedestrian_that_rises_and_is_hit_again_in_one_tick_stays_down() {
    in_each_mode(|rig| {
        let id = rig.add_walker([0.0; 3]);
        rig.settle();
        rig.knock_down(hit(id, 1)).unwrap();
        rig.stand_up(id).unwrap();
        rig.knock_down(hit(id, 2)).unwrap();
        rig.settle();
        assert_eq!(
            rig[WATCHER].heard(is_fall),
            [1, 2].map(|kind| CityClientEvent::Ragdoll(hit(id, kind)))
        );
    });
}

#[test]
fn a_pedestrian_despawns_when_the_engine_drops_it_or_says_so() {
    in_each_mode(|rig| {
        let [stays, dropped, ended] = [0.0; 3].map(|east| rig.add_walker([east, 0.0, 0.0]));
        rig.settle();
        rig.engine.walkers.truncate(1);
        rig.despawn_pedestrian(ended).unwrap();
        let late = rig.join();
        for client in [ACTOR, WATCHER, late] {
            assert!(rig[client].pedestrians().map(|shown| shown.id).eq([stays]));
            let counts = [dropped, ended]
                .map(|id| rig[client].count(CityClientEvent::PedestrianDespawned(id)));
            assert_eq!(counts, [usize::from(client != late); 2]);
        }
        assert_eq!(rig.pedestrian_count(), 1);
    });
}

#[test]
fn an_id_that_is_used_again_inherits_neither_fall_nor_state() {
    in_each_mode(|rig| {
        let id = rig.add_walker([0.0; 3]);
        rig.knock_down(hit(id, 1)).unwrap();
        rig.set_pedestrian_state(PedestrianState { id, action: 5, ..Default::default() }).unwrap();
        rig.settle();
        rig.despawn_pedestrian(id).unwrap();
        let rotation = PackedRotation::default();
        rig.spawn_pedestrian_as(PedestrianSpawn { id, skin: 8, rotation, ..Default::default() })
            .unwrap();
        rig.settle();
        let shown = rig[ACTOR].pedestrian(id).unwrap();
        assert_eq!((shown.skin, shown.fall, shown.state.action), (8, None, 0));
    });
}

#[test]
fn the_initial_state_comes_again_on_request_and_nobody_falls_again() {
    in_each_mode(|rig| {
        let ids = [0.0; 300].map(|east| rig.add_walker([east, 0.0, 0.0]));
        rig.knock_down(hit(ids[5], 1)).unwrap();
        rig.add_car();
        rig.get_in(ACTOR, CAR, Seat::DRIVER);
        rig.clear_logs();
        rig[ACTOR].request_initial_state();
        rig.run_until(|rig| rig[ACTOR].count(CityClientEvent::Complete) == 1);
        assert_eq!(
            rig[ACTOR]
                .heard(|event| matches!(event, CityClientEvent::PedestrianSpawned { .. }))
                .len(),
            300
        );
        assert!(rig[ACTOR].is_complete() && rig[ACTOR].pedestrian(ids[5]).unwrap().fall.is_some());
        assert_eq!(rig[ACTOR].me().occupancy, Some(AT_THE_WHEEL));
        assert_eq!((rig[ACTOR].heard(is_fall), rig[WATCHER].log.len()), (vec![], 0));
    });
}
