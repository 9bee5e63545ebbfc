//! Who sees what, and what comes first.

use std::collections::BTreeSet;

use netcore::replication::{
    ClientEvent, EntityId, Frustum, Pose, Relevance, RoomId, Viewpoint, Visibility,
};

use crate::events::{honk, honks};
use crate::game::*;
use crate::rig::*;

fn looking(viewpoints: &[Viewpoint]) -> Rig {
    let mut rig = Rig::serving(|config| config.sees_all_at_first = false).joined([distant()]);
    rig.server.set_viewpoints(rig.clients[0].id(), viewpoints).unwrap();
    rig
}

fn around(x: f32, radius_m: f32) -> Viewpoint {
    Viewpoint::new([x, 0.0, 0.0], radius_m)
}

fn shown_after_settling<const N: usize>(rig: &mut Rig, entities: [EntityId; N]) -> [bool; N] {
    rig.settle();
    entities.map(|entity| rig.clients[0].is_spawned(entity))
}

#[test]
fn an_entity_comes_at_the_radius_and_goes_five_percent_beyond_it() {
    let mut rig = looking(&[around(0.0, 100.0)]);
    let car = rig.server.spawn(CAR).unwrap();
    for (x, is_shown) in
        [(101.0, false), (99.0, true), (104.0, true), (106.0, false), (101.0, false), (-99.0, true)]
    {
        rig.server.set_pose(car, at(x)).unwrap();
        assert_eq!(shown_after_settling(&mut rig, [car]), [is_shown], "{x}");
    }
}

#[test]
fn a_moving_view_has_exactly_what_is_near_it() {
    let mut rig = looking(&[]);
    let dice = &mut netcore_test_support::Dice::new(1);
    for _ in 0..2000 {
        let (car, position) =
            (rig.server.spawn(CAR).unwrap(), [900.0, 50.0, 900.0].map(|limit| dice.within(limit)));
        rig.server.set_pose(car, Pose::with_yaw(position, 0.0)).unwrap();
    }
    for centre in [[0.0; 3], [-500.0, 20.0, 333.0], [-460.0, 0.0, 333.0], [1e30, 0.0, 0.0]] {
        rig.server.set_viewpoints(rig.clients[0].id(), &[Viewpoint::new(centre, 200.0)]).unwrap();
        rig.settle();
        for car in rig.server.entities() {
            let metres = distance(rig.server.pose(car).unwrap().position, centre);
            assert!(if rig.clients[0].is_spawned(car) { metres <= 210.0 } else { metres > 200.0 });
        }
    }
}

#[test]
fn views_are_refreshed_for_a_game_that_sends_only_every_other_tick() {
    let mut rig = Rig::playing([perfect(); 4]);
    let car = spawn_at(&mut rig.server, CAR, 500.0);
    rig.ids::<4>()
        .into_iter()
        .for_each(|id| rig.server.set_viewpoints(id, &[around(0.0, 100.0)]).unwrap());
    rig.settle();
    rig.server.set_pose(car, at(0.0)).unwrap();
    for _ in 0..100 {
        rig.step_raw(|server, tick| {
            if tick.get() % 2 == 0 {
                server.world.send(&mut server.service);
            }
        });
    }
    assert!(rig.clients.iter().all(|client| client.is_spawned(car)));
}

#[test]
fn a_frustum_hides_what_is_behind_or_beside_unless_it_is_close() {
    // At the origin, looking down the third axis, with 90° each way.
    let camera =
        [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, -1.0, -1.0], [0.0, 0.0, -0.2, 0.0]];
    let mut rig =
        looking(&[around(0.0, 200.0).with_frustum(Frustum::from_view_projection(camera), 10.0)]);
    let places = [
        [0.0, 0.0, -150.0],
        [90.0, 0.0, -100.0],
        [0.0, 0.0, 8.0],
        [0.0, 0.0, 20.0],
        [110.0, 0.0, -100.0],
        [0.0, 110.0, -100.0],
        [0.0, 0.0, -220.0],
    ];
    let cars = places.map(|position| {
        let car = rig.server.spawn(CAR).unwrap();
        rig.server.set_pose(car, Pose::with_yaw(position, 0.0)).unwrap();
        car
    });
    assert_eq!(
        shown_after_settling(&mut rig, cars),
        [true, true, true, false, false, false, false]
    );
}

#[test]
fn several_viewpoints_add_up() {
    let mut rig = looking(&[around(0.0, 50.0), around(30.0, 50.0), around(1000.0, 10.0)]);
    let cars = [20.0, 500.0, 1005.0, 1020.0].map(|x| spawn_at(&mut rig.server, CAR, x));
    assert_eq!(shown_after_settling(&mut rig, cars), [true, false, true, false]);
    assert!(rig.server.set_viewpoints(rig.clients[0].id(), &[around(f32::NAN, 1.0)]).is_err());
    rig.server.set_viewpoints(rig.clients[0].id(), &[]).unwrap();
    assert_eq!(shown_after_settling(&mut rig, cars), [false; 4]);
}

#[test]
fn some_entities_are_seen_from_anywhere_and_private_ones_only_when_shown() {
    let mut rig = looking(&[around(0.0, 10.0)]);
    let [client] = rig.ids();
    let [boss, own, shown, far] =
        [BOSS, CAR, CAR, CAR].map(|prefab| spawn_at(&mut rig.server, prefab, 900.0));
    let (score, secret) = (rig.server.spawn(SCORE).unwrap(), spawn_at(&mut rig.server, CAR, 0.0));
    let passenger = spawn_at(&mut rig.server, CAR, 0.0);
    rig.server.set_parent(passenger, Some(far)).unwrap();
    rig.server.set_owner(own, Some(client)).unwrap();
    [shown, secret]
        .into_iter()
        .for_each(|entity| rig.server.set_relevance(entity, Relevance::Private).unwrap());
    rig.server.set_visibility(shown, client, Visibility::Shown).unwrap();
    rig.settle();
    assert_eq!(rig.clients[0].shown(), [boss, own, shown, score].into());
}

#[test]
fn the_games_rule_hides_and_reveals_for_each_client() {
    let mut rig = Rig::playing([distant(); 2]);
    let [blind, near_sighted] = rig.ids();
    rig.server.set_viewpoints(near_sighted, &[around(0.0, 100.0)]).unwrap();
    rig.server.set_rule(move |candidate| {
        candidate.position[0] > 0.0 && (candidate.client != blind || candidate.prefab != CAR)
    });
    let [car, boss] = [CAR, BOSS].map(|prefab| spawn_at(&mut rig.server, prefab, -5.0));
    for (x, expected) in
        [(-5.0, [vec![], vec![]]), (5.0, [vec![boss], vec![car, boss]]), (-5.0, [vec![], vec![]])]
    {
        [car, boss].into_iter().for_each(|entity| rig.server.set_pose(entity, at(x)).unwrap());
        rig.settle();
        assert_eq!([0, 1].map(|index| Vec::from_iter(rig.clients[index].shown())), expected);
    }
}

#[test]
fn after_a_change_of_room_nothing_of_the_old_one_comes() {
    let mut rig = Rig::playing([awful().with_reordering(0.3, ms(700))]);
    let ([client], arena) = (rig.ids(), RoomId::new(7));
    let [lobby_car, arena_car] = [0.0; 2].map(|x| spawn_at(&mut rig.server, BOSS, x));
    rig.server.set_room(arena_car, arena).unwrap();
    for tick in 0..120 {
        if tick == 40 {
            rig.server.set_client_room(client, arena).unwrap();
        }
        rig.server.set(lobby_car, &Story(format!("{tick:2000}"))).unwrap();
        honk(&mut rig.server, lobby_car, tick);
        rig.tick();
    }
    rig.run(secs(2));
    assert!(!honks(&rig.clients[0]).is_empty());
    let events = rig.clients[0].take_events();
    let entered =
        events.iter().position(|event| *event == ClientEvent::RoomEntered(arena)).unwrap();
    let spawned = ClientEvent::Spawned { entity: arena_car, prefab: BOSS, placement: None };
    assert_eq!(events[entered + 1..], [spawned, ClientEvent::Complete]);
    assert_eq!((rig.clients[0].room(), rig.clients[0].shown()), (Some(arena), [arena_car].into()));
}

#[test]
fn a_late_joiner_is_filled_in_nearest_first_within_its_budget_and_told_when_it_is_complete() {
    let mut rig = Rig::serving(|config| config.max_bytes_per_tick = 300);
    (0..1000).for_each(|number| _ = spawn_at(&mut rig.server, CAR, (number * 617 % 1000) as f32));
    let boss = spawn_at(&mut rig.server, BOSS, -900.0);
    rig.settle();
    let client = rig.join(distant());
    rig.server.set_viewpoints(client, &[around(0.0, f32::INFINITY)]).unwrap();
    let mut bytes = 0;
    rig.run_until(|rig| {
        let (total, client) = (rig.server.stats(client).unwrap().bytes, &rig.clients[0]);
        assert!(total - std::mem::replace(&mut bytes, total) <= 340);
        let farthest = client.poses().map(|(_, pose)| pose.position[0]).fold(0.0, f32::max);
        assert!(farthest <= client.entity_count() as f32 + 0.1);
        assert!(client.entity_count() == 0 || client.is_spawned(boss));
        client.is_complete()
    });
    assert!(rig.clients[0].stats().cut_ticks > 20);
    assert_eq!(rig.clients[0].entity_count(), 1001);
    rig.settle();
    assert!(
        rig.clients[0].count(&ClientEvent::Complete) == 1
            && rig.server.stats(client).unwrap().is_complete
    );
}

#[test]
fn on_a_short_budget_near_entities_come_oftener_and_none_starves() {
    let mut rig = Rig::serving(|config| config.max_bytes_per_tick = 64).joined([distant()]);
    let cars =
        Vec::from_iter((0..100).map(|number| spawn_at(&mut rig.server, CAR, number as f32 * 10.0)));
    for tick in 0..400 {
        cars.iter().for_each(|&car| rig.server.set(car, &Health(tick)).unwrap());
        rig.tick();
    }
    let id = <Health as netcore::replication::Replicated>::ID;
    let updates = Vec::from_iter(
        cars.iter().map(|&car| rig.clients[0].count(&ClientEvent::ComponentChanged(car, id))),
    );
    assert!(
        updates.iter().all(|&count| count >= 5) && updates[1] > 10 * updates[99],
        "{updates:?}"
    );
}

#[test]
fn a_resend_brings_everything_again_and_disturbs_nothing() {
    let mut rig = Rig::playing([distant()]);
    let cars = BTreeSet::from_iter((0..50).map(|x| spawn_at(&mut rig.server, CAR, x as f32)));
    let [client] = rig.ids();
    rig.settle();
    rig.clients[0].log.clear();
    let Client { world, service, .. } = &mut rig.clients[0];
    world.request_resend(service).unwrap();
    rig.run(secs(2));
    rig.server.resend(client).unwrap();
    rig.settle();
    assert_eq!(rig.clients[0].take_events(), [ClientEvent::Complete, ClientEvent::Complete]);
    assert_eq!(rig.server.stats(client).unwrap().records, 150);

    rig.clients[0].clear();
    rig.run(secs(2));
    assert!(rig.clients[0].shown() == cars && rig.clients[0].is_complete());
}

#[test]
fn a_view_that_widens_and_narrows_over_a_lossy_link_keeps_what_it_sees_right() {
    let mut rig =
        Rig::serving(|config| config.sees_all_at_first = false).joined([distant().with_loss(0.1)]);
    let cars: Vec<_> = (0..3000).map(|_| rig.server.spawn(CAR).unwrap()).collect();
    for (number, &car) in cars.iter().enumerate() {
        rig.server.set_pose(car, at((number * 7 % 3000) as f32)).unwrap();
    }
    let client = rig.clients[0].id();
    for (round, radius_m) in (0..).zip([100.0, 5000.0, 100.0, 900.0, 20.0, 300.0]) {
        // The view passes through other sizes while records are in flight.
        for passing_m in [2000.0, 50.0, radius_m] {
            rig.server.set_viewpoints(client, &[around(1500.0, passing_m)]).unwrap();
            for (number, &car) in (0..).zip(&cars) {
                rig.server.set(car, &Health((number + round + passing_m as u32) % 100)).unwrap();
            }
            rig.run(ms(150));
        }
        rig.run(secs(4));
        for &car in &cars {
            let metres = (rig.server.pose(car).unwrap().position[0] - 1500.0).abs();
            match rig.clients[0].get::<Health>(car) {
                None => assert!(metres > radius_m, "{metres} in round {round}"),
                shown => assert!(metres <= radius_m * 1.05 && shown == rig.server.get(car)),
            }
        }
    }
}
