//! Packets that are lost, late or out of order at the worst moment.

use std::collections::BTreeSet;

use netcore::ServerConfig;
use netcore::replication::{ClientEvent, Pose, ServerEvent, Visibility};
use netcore::time::TickRate;
use netcore::transport::LinkConditions;

use crate::game::*;
use crate::rig::*;

fn lost() -> LinkConditions {
    perfect().with_loss(1.0)
}

fn late(milliseconds: u64) -> LinkConditions {
    perfect().with_delay(ms(milliseconds))
}

#[test]
fn a_single_change_whose_packet_is_lost_still_arrives() {
    let mut rig = Rig::playing([distant()]);
    let car = spawn_at(&mut rig.server, CAR, 0.0);
    rig.server.set(car, &Health(1)).unwrap();
    rig.settle();
    rig.server.set(car, &Health(2)).unwrap();
    rig.tick_through(lost(), distant());
    rig.server.teleport(car, at(9.0)).unwrap();
    rig.tick_through(lost(), distant());
    rig.settle();
    assert!(rig.clients[0].link().incoming_counters().lost_datagrams >= 2);
    assert_eq!(rig.clients[0].get(car), Some(Health(2)));
    assert!(distance(rig.clients[0].pose(car).unwrap().position, at(9.0).position) < 0.1);
}

#[test]
fn a_packet_that_was_acknowledged_but_not_applied_is_no_baseline() {
    let mut rig = Rig::playing([distant()]);
    let car = spawn_at(&mut rig.server, CAR, 0.0);
    rig.settle();
    // The client loses its copy, and goes on acknowledging changes that it can do nothing with.
    rig.clients[0].clear();
    for step in 1..=6 {
        rig.server.set(car, &Lights { brake: true, beam: step % 2 == 0 }).unwrap();
        rig.server.set_pose(car, at((step * step) as f32)).unwrap();
        rig.tick();
    }
    rig.run(secs(2));
    let client = &rig.clients[0];
    assert!(client.stats().unusable_packets > 0);
    assert_eq!(client.get(car), Some(Lights { brake: true, beam: true }));
    assert!(distance(client.pose(car).unwrap().position, at(36.0).position) < 0.1);
}

#[test]
fn a_change_of_course_that_comes_after_its_base_is_forgotten_does_no_harm() {
    let mut rig = Rig::playing([perfect()]);
    let car = spawn_at(&mut rig.server, CAR, 0.0);
    rig.settle();
    for step in 1..=60 {
        rig.server.set_pose(car, at((step * step % 17) as f32)).unwrap();
        rig.tick_through(late(if step % 5 == 0 { 1100 } else { 0 }), perfect());
    }
    rig.run(secs(2));
    let [shown, truth] = [rig.clients[0].pose(car), rig.server.pose(car)].map(Option::unwrap);
    assert!(distance(shown.position, truth.position) < 0.1);
    assert_eq!(rig.clients[0].stats().unusable_packets, 0);
}

#[test]
fn a_stop_that_is_owed_for_hundreds_of_ticks_is_shown_in_its_place() {
    let service = with(|config: &mut ServerConfig| config.tick_rate = TickRate::new(100).unwrap());
    let mut rig = Rig::new(registry(), Default::default(), service).joined([perfect()]);
    let car = spawn_at(&mut rig.server, CAR, 0.0);
    for step in 0..50 {
        rig.server.set_pose(car, at(step as f32)).unwrap();
        rig.tick();
    }
    rig.clients[0].link().set_incoming(lost());
    rig.run(secs(5));
    rig.clients[0].link().set_incoming(perfect());
    rig.run(secs(3));
    assert!(distance(rig.clients[0].pose(car).unwrap().position, at(49.0).position) < 0.1);
}

#[test]
fn an_entity_that_leaves_changes_and_returns_is_current_and_there_once() {
    for (ticks_away, link) in [1, 2, 4, 30].into_iter().flat_map(|n| [(n, distant()), (n, awful())])
    {
        let mut rig = Rig::playing([link]);
        let ([client], car) = (rig.ids(), spawn_at(&mut rig.server, CAR, 0.0));
        rig.server.set(car, &Health(1)).unwrap();
        rig.server.set(car, &Paint(1)).unwrap();
        rig.settle();
        rig.server.set_visibility(car, client, Visibility::Hidden).unwrap();
        (0..ticks_away).for_each(|_| _ = rig.tick());
        rig.server.set(car, &Health(2)).unwrap();
        rig.server.remove(car, <Paint as netcore::replication::Replicated>::ID).unwrap();
        rig.server.teleport(car, at(50.0)).unwrap();
        rig.tick();
        rig.server.set_visibility(car, client, Visibility::Usual).unwrap();
        rig.run(secs(3));
        let client = &rig.clients[0];
        assert_eq!(Vec::from_iter(client.entities()), [car]);
        assert_eq!((client.get(car), client.get::<Paint>(car)), (Some(Health(2)), None));
        assert!(distance(client.pose(car).unwrap().position, at(50.0).position) < 0.1);
    }
}

#[test]
fn hiding_and_showing_in_one_tick_sends_nothing() {
    let mut rig = Rig::playing([distant()]);
    let ([client], car) = (rig.ids(), spawn_at(&mut rig.server, CAR, 0.0));
    rig.settle();
    rig.server.set_visibility(car, client, Visibility::Hidden).unwrap();
    rig.server.set_visibility(car, client, Visibility::Shown).unwrap();
    rig.settle();
    assert_eq!((rig.clients[0].log.len(), rig.server.stats(client).unwrap().records), (1, 1));
    assert!(rig.clients[0].is_spawned(car));
}

#[test]
fn an_entity_despawned_while_hidden_leaves_nothing_and_is_no_news_to_a_stranger() {
    let mut rig = Rig::playing([awful(), distant()]);
    let ([witness, stranger], car) = (rig.ids(), spawn_at(&mut rig.server, CAR, 0.0));
    rig.server.set_visibility(car, stranger, Visibility::Hidden).unwrap();
    rig.run_until(|rig| rig.clients[0].is_spawned(car));
    rig.server.set_visibility(car, witness, Visibility::Hidden).unwrap();
    rig.tick();
    rig.server.despawn(car).unwrap();
    rig.run(secs(3));
    assert_eq!(rig.clients[0].entity_count() + rig.server.stats(witness).unwrap().entities, 0);
    assert_eq!((rig.clients[1].log.len(), rig.server.stats(stranger).unwrap().records), (0, 0));

    // The next entity under its handle inherits nothing.
    let heir = spawn_at(&mut rig.server, CAR, 0.0);
    assert!(handle(heir) == handle(car) && heir != car);
    rig.run_until(|rig| rig.clients.iter().all(|client| client.is_spawned(heir)));
}

#[test]
fn an_update_that_overtakes_its_spawn_is_not_lost() {
    let mut rig = Rig::playing([perfect()]);
    let car = spawn_at(&mut rig.server, CAR, 0.0);
    rig.server.set(car, &Health(1)).unwrap();
    rig.tick_through(late(400), perfect());
    rig.server.set(car, &Health(2)).unwrap();
    rig.watch(secs(1), |rig| assert_ne!(rig.clients[0].get(car), Some(Health(1))));
    assert_eq!((rig.clients[0].get(car), rig.clients[0].log.len()), (Some(Health(2)), 1));
}

#[test]
fn a_spawn_or_an_update_that_comes_after_the_despawn_raises_no_ghost() {
    for delay_ms in [120, 600, 3000] {
        let mut rig = Rig::playing([perfect()]);
        let old = spawn_at(&mut rig.server, CAR, 0.0);
        rig.settle();
        let young = spawn_at(&mut rig.server, CAR, 0.0);
        rig.server.set(old, &Health(2)).unwrap();
        rig.tick_through(late(delay_ms), perfect());
        [old, young].into_iter().for_each(|entity| rig.server.despawn(entity).unwrap());
        rig.run(ms(300));
        rig.watch(ms(2000), |rig| assert_eq!(rig.clients[0].entity_count(), 0));
        let heirs = BTreeSet::from([0.0; 2].map(|x| spawn_at(&mut rig.server, CAR, x)));
        rig.run(secs(2));
        let client = &rig.clients[0];
        assert_eq!((client.shown(), client.stats().unusable_packets), (heirs.clone(), 0));
        assert!(heirs.iter().all(|&heir| client.get::<Health>(heir).is_none()));
    }
}

#[test]
fn a_child_or_a_reference_resolves_when_its_target_comes_and_never_dangles() {
    let mut rig = Rig::playing([perfect()]);
    let parent = spawn_at(&mut rig.server, CAR, 10.0);
    rig.tick_through(lost(), perfect());
    let [child, hunter] = [1.0, 0.0].map(|x| spawn_at(&mut rig.server, CAR, x));
    rig.server.set_parent(child, Some(parent)).unwrap();
    rig.server.set(hunter, &Target(Some(parent))).unwrap();
    rig.server.set_visibility(parent, rig.clients[0].id(), Visibility::Hidden).unwrap();
    rig.settle();
    let links = |rig: &Rig| {
        let client = &rig.clients[0];
        let x = client.pose(child).map(|pose| pose.position[0].round());
        (client.parent(child), client.get::<Target>(hunter).unwrap().0, x)
    };
    assert_eq!((rig.clients[0].is_spawned(child), links(&rig)), (true, (None, None, None)));

    rig.server.set_visibility(parent, rig.clients[0].id(), Visibility::Usual).unwrap();
    rig.settle();
    assert_eq!(links(&rig), (Some(parent), Some(parent), Some(11.0)));

    rig.server.despawn(parent).unwrap();
    assert_eq!((rig.server.is_spawned(child), rig.server.get(hunter)), (false, Some(Target(None))));
    rig.settle();
    assert_eq!((rig.clients[0].entity_count(), links(&rig)), (1, (None, None, None)));
}

#[test]
fn a_late_joiner_loads_50_000_entities_while_they_come_and_go_and_stalls_nobody() {
    let mut rig = Rig::playing([distant()]);
    rig.frame = ms(50);
    let clock = rig.server.spawn(SCORE).unwrap();
    let mut crowd = Vec::from_iter((0..50_000).map(|n| spawn_at(&mut rig.server, CAR, n as f32)));
    rig.run_until(|rig| rig.clients[0].entity_count() == 50_001);
    rig.join(distant().with_loss(0.05));
    let mut ticks = 0;
    while !rig.clients[1].is_complete() {
        for place in (ticks * 37 % 2500..50_000).step_by(2500) {
            rig.server.despawn(crowd[place]).unwrap();
            crowd[place] = spawn_at(&mut rig.server, CAR, place as f32);
        }
        rig.server.set(clock, &Health(ticks as u32)).unwrap();
        rig.tick();
        ticks += 1;
        let heard = rig.clients[0].get(clock).map_or(0, |Health(tick)| tick as usize);
        assert!(ticks - heard <= 6 && ticks < 1000, "{heard} of {ticks}");
    }
    rig.run(secs(3));
    assert!(ticks > 20);
    assert!(rig.clients.iter().all(|client| client.shown() == rig.server.entities().collect()));
}

#[test]
fn ownership_that_changes_twice_in_a_round_trip_ends_with_the_last_and_refuses_the_first() {
    let mut rig = Rig::playing([distant(), awful(), awful()]);
    let (ids, ball) = (rig.ids::<3>(), spawn_at(&mut rig.server, BALL, 0.0));
    rig.server.set_owner(ball, Some(ids[0])).unwrap();
    rig.settle();
    for owner in [ids[1], ids[2]] {
        rig.server.set_owner(ball, Some(owner)).unwrap();
        rig.tick();
    }
    let Client { world, service, .. } = &mut rig.clients[0];
    world.propose(service, ball, &Paint(3)).unwrap();
    world.propose_pose(service, ball, at(5.0)).unwrap();
    rig.run(secs(3));
    assert!(rig.clients.iter().all(|client| client.owner(ball) == Some(ids[2])));
    assert!(!rig.server.log.iter().any(|event| matches!(event, ServerEvent::OwnerWrite(_))));
    assert_eq!(rig.server.stats(ids[0]).unwrap().refused_requests, 2);
    assert_eq!(rig.clients[0].count(&ClientEvent::WriteRefused(ball, None)), 1);
}

#[test]
fn a_teleport_is_shown_at_the_old_place_then_the_new_and_nowhere_between() {
    for link in [perfect(), awful(), awful().with_loss(0.5)] {
        let mut rig = Rig::playing([link]);
        // One jumps far, and one by so little that a correction would be blended.
        let [far, near] = [0.0; 2].map(|x| spawn_at(&mut rig.server, CAR, x));
        rig.run_until(|rig| rig.clients[0].entity_count() == 2);
        let mut places = BTreeSet::new();
        for _ in 0..3000 {
            rig.step_with(|server, tick| {
                let (side, z) = ((tick.get() / 7 % 2) as f32, tick.get() as f32 * 0.3);
                for (entity, x) in [(far, side * 100.0), (near, side / 6.0)] {
                    let pose = Pose::with_yaw([x, 0.0, z], 0.0);
                    let jumps = server.pose(entity).unwrap().position[0] != x;
                    if jumps {
                        server.teleport(entity, pose)
                    } else {
                        server.set_pose(entity, pose)
                    }
                    .unwrap();
                }
            });
            places.extend(
                rig.clients[0].poses().map(|(_, pose)| (pose.position[0] * 100.0).round() as i32),
            );
        }
        assert!(places.len() == 3 && places.contains(&0) && places.contains(&10_000), "{places:?}");
    }
}

#[test]
fn a_rotation_that_is_all_zeros_or_not_normalised_has_a_defined_result() {
    let mut rig = Rig::playing([perfect()]);
    let [drone, car] = [DRONE, CAR].map(|prefab| spawn_at(&mut rig.server, prefab, 0.0));
    let (identity, quarter) = ([0.0, 0.0, 0.0, 1.0], [0.0, 0.5f32.sqrt(), 0.0, 0.5f32.sqrt()]);
    let scaled = |by: f32| ([0.0, by, 0.0, by], quarter);
    for (given, meant) in [scaled(3.0), ([0.0; 4], identity), scaled(3e38), scaled(-1e-40)] {
        for entity in [drone, car] {
            rig.server.set_pose(entity, Pose::with_quaternion([0.0; 3], given)).unwrap();
        }
        rig.settle();
        for entity in [drone, car] {
            let rotation = rig.clients[0].pose(entity).unwrap().rotation;
            let shown = rotation.to_quaternion(netcore::replication::Axis::Y);
            assert!(shown.iter().all(|part| part.is_finite()), "{given:?}");
            assert!(degrees_between(shown, meant) < 5.0, "{given:?}: {shown:?}");
        }
    }
    assert!(rig.server.set_pose(drone, Pose::with_quaternion([0.0; 3], [f32::NAN; 4])).is_err());
    assert!(rig.server.set_pose(car, at(f32::INFINITY)).is_err());
}

#[test]
fn changes_of_one_tick_appear_together_under_loss() {
    for story_bytes in [3, 3000] {
        let mut rig = Rig::playing([awful()]);
        let car = spawn_at(&mut rig.server, CAR, 0.0);
        let mut seen = BTreeSet::new();
        for _ in 0..4000 {
            rig.step_with(|server, tick| {
                let round = tick.get() / 9;
                if server.get(car) != Some(Health(round)) {
                    server.set(car, &Health(round)).unwrap();
                    server.set(car, &Story(format!("{round:story_bytes$}"))).unwrap();
                    server.teleport(car, at(round as f32)).unwrap();
                }
                server
                    .set(car, &Lights { brake: round % 2 == 0, beam: tick.get() % 4 == 0 })
                    .unwrap();
            });
            let client = &rig.clients[0];
            let Some(Health(round)) = client.get(car) else { continue };
            assert_eq!(client.get::<Story>(car).unwrap().0.trim(), round.to_string());
            assert_eq!(client.get::<Lights>(car).unwrap().brake, round % 2 == 0);
            assert_eq!(client.pose(car).unwrap().position[0].round(), round as f32);
            seen.insert(round);
        }
        assert!(seen.len() > 30, "{}", seen.len());
    }
}
