//! A predicted spawn is one entity, or none; never two.

use std::time::Duration;

use netcore::prediction::PredictionEvent::{self, Confirmed, Despawned, Spawned};
use netcore::replication::{EntityId, PrefabId};

use crate::rig::*;

/// The bullets and rockets that a client draws.
fn shots(client: &Node) -> Vec<EntityId> {
    let Game { view, own, .. } = &client.game;
    let is_shot = |&entity: &EntityId| {
        matches!(own.prefab(entity).or(view.prefab(entity)), Some(BULLET | ROCKET))
    };
    own.poses(view).map(|(entity, _)| entity).filter(is_shot).collect()
}

fn fire(rig: &mut Rig) -> EntityId {
    rig.clients[0].hold().fire = true;
    rig.frame();
    let [shot] = shots(&rig.clients[0])[..] else { panic!("it shows at once") };
    shot
}

fn keeps_showing(rig: &mut Rig, shot: EntityId, duration: Duration) {
    rig.watch(duration, |rig| assert_eq!(shots(&rig.clients[0]), [shot]));
}

fn story(rig: &Rig) -> Vec<PredictionEvent> {
    let events = rig.clients[0].events.iter().cloned();
    events.filter(|event| !matches!(event, PredictionEvent::Corrected(_))).collect()
}

fn spawned(entity: EntityId, prefab: PrefabId) -> PredictionEvent {
    Spawned { entity, prefab }
}

#[test]
fn a_confirmed_spawn_keeps_its_id_and_others_get_it_as_usual() {
    let (mut rig, runner) = Rig::playing(|_| {});
    rig.join();
    let entity = fire(&mut rig);
    keeps_showing(&mut rig, entity, ms(700));
    let server_id = rig.body(runner).last_shot.unwrap();
    assert!(entity.is_local() && !server_id.is_local());
    assert_eq!(rig.own().get::<Body>(runner).unwrap().last_shot, Some(entity));
    assert_eq!(shots(&rig.clients[1]), [server_id]);
    assert!(!rig.clients[0].game.view.is_spawned(server_id));

    rig.run_until(|rig| shots(&rig.clients[0]).is_empty());
    rig.watch(secs(1), |rig| assert_eq!(shots(&rig.clients[0]), []));
    assert_eq!(
        story(&rig),
        [spawned(entity, BULLET), Confirmed { entity, server_id }, Despawned(entity)]
    );
    assert_eq!(rig.stats().corrections, 0);
}

#[test]
fn a_rejected_spawn_is_removed() {
    let (mut rig, runner) = Rig::playing(|_| {});
    rig.disturb(runner, |body| body.is_jammed = true);
    let entity = fire(&mut rig);
    rig.run(ms(200));
    assert_eq!(
        (story(&rig), shots(&rig.clients[0])),
        (vec![spawned(entity, BULLET), Despawned(entity)], vec![])
    );
    assert_eq!(rig.world().entity_count(), 1);
}

#[test]
fn a_spawn_that_the_server_makes_late_is_still_the_same_one() {
    let (mut rig, runner) = Rig::playing(|_| {});
    rig.link().set_incoming(dead());
    let entity = fire(&mut rig);
    keeps_showing(&mut rig, entity, ms(400));
    rig.link().set_incoming(distant());
    keeps_showing(&mut rig, entity, ms(500));
    let server_id = rig.body(runner).last_shot.unwrap();
    assert_eq!(story(&rig), [spawned(entity, BULLET), Confirmed { entity, server_id }]);
    assert!(rig.stats().corrections > 10);
}

#[test]
fn a_spawn_lasts_through_rollbacks_to_before_it() {
    let (mut rig, runner) = Rig::playing(|_| {});
    rig.disturb(runner, |body| body.place[0] = 1.0);
    let entity = fire(&mut rig);
    keeps_showing(&mut rig, entity, ms(800));
    assert!(matches!(story(&rig)[..], [Spawned { .. }, Confirmed { .. }]));
    assert_eq!(rig.stats().corrections, 1);
}

#[test]
fn a_spawn_that_a_rollback_makes_another_kind_is_announced_again() {
    let (mut rig, runner) = Rig::playing(|_| {});
    rig.disturb(runner, |body| body.has_rockets = true);
    let entity = fire(&mut rig);
    keeps_showing(&mut rig, entity, ms(800));
    assert_eq!(
        story(&rig)[..3],
        [spawned(entity, BULLET), Despawned(entity), spawned(entity, ROCKET)]
    );
}

#[test]
fn a_spawn_that_the_server_ends_early_is_removed() {
    let (mut rig, runner) = Rig::playing(|_| {});
    let entity = fire(&mut rig);
    rig.run(ms(400));
    let server_id = rig.body(runner).last_shot.unwrap();
    rig.world().despawn(server_id).unwrap();
    rig.run(ms(100));
    rig.watch(secs(1), |rig| assert_eq!(shots(&rig.clients[0]), []));
    assert_eq!(story(&rig).last(), Some(&Despawned(entity)));
}

#[test]
fn a_spawn_that_changes_hands_goes_on_as_any_other_entity() {
    let (mut rig, runner) = Rig::playing(|_| {});
    rig.join();
    rig.disturb(runner, |body| body.range = 600);
    fire(&mut rig);
    rig.run(ms(400));
    let (server_id, heir) = (rig.body(runner).last_shot.unwrap(), rig.clients[1].id());
    rig.world().set_owner(server_id, Some(heir)).unwrap();
    rig.watch(secs(1), |rig| assert!(rig.clients.iter().all(|client| shots(client).len() <= 1)));
    assert!(rig.clients.iter().all(|client| shots(client) == [server_id]));
    assert!(rig.clients[1].game.own.is_predicted(server_id));
}

#[test]
fn spawns_beyond_a_datagram_come_by_the_stream_and_displace_none() {
    for (datagram_bytes, least_predicted) in [(380, 12), (1200, 50)] {
        let (mut rig, runner) =
            Rig::playing(|setup| setup.service.connection.max_datagram_bytes = datagram_bytes);
        rig.disturb(runner, |body| body.range = 600);
        rig.run(secs(1));
        for fired in 1..=100 {
            rig.clients[0].hold().fire = true;
            rig.frame();
            assert!(shots(&rig.clients[0]).len() <= fired);
        }
        rig.run(secs(1));
        let (shots, confirmed) = (
            shots(&rig.clients[0]),
            rig.clients[0].count(|event| matches!(event, Confirmed { .. })),
        );
        assert_eq!(
            (shots.len(), shots.iter().filter(|shot| shot.is_local()).count()),
            (100, confirmed)
        );
        assert!(confirmed >= least_predicted, "{confirmed}");
        assert!((1..=100 - confirmed).contains(&rig.input_stats().unpredicted_entities));
        rig.run(secs(10));
        rig.assert_converges(runner);
        assert_eq!(rig.own().entities().count(), 1);
    }
}

#[test]
fn on_an_awful_link_no_shot_is_ever_shown_twice() {
    for seed in 0..8 {
        let (mut rig, runner) = Rig::playing(|setup| {
            (setup.link, setup.seed) = (awful().with_bursts(0.02, 15.0), seed)
        });
        for taps in 1..=10 {
            (rig.clients[0].hold().fire, rig.clients[0].hold().tap) = (true, true);
            rig.run_until(|rig| {
                let is_jammed = rig.dice.chance(0.2);
                rig.disturb(runner, |body| body.is_jammed = is_jammed);
                assert!(shots(&rig.clients[0]).len() <= 1, "seed {seed}");
                let is_over = |body: Body| body.taps == taps && body.last_shot.is_none();
                is_over(rig.body(runner)) && rig.own().get(runner).is_some_and(is_over)
            });
            // Until the client hears of that, a rollback may still turn this press into a shot.
            let tick = rig.server.service.tick().unwrap();
            rig.run_until(|rig| {
                rig.clients[0].service.last_received_tick().unwrap().is_after(tick)
            });
        }
        rig.link().set_conditions(distant());
        rig.assert_converges(runner);
        assert!(rig.body(runner).shots > 3 && shots(&rig.clients[0]).is_empty());
    }
}

#[test]
fn both_sides_refuse_a_key_in_use_and_a_spawn_by_a_spawn() {
    let (mut rig, runner) = Rig::playing(|setup| {
        setup.simulate = std::rc::Rc::new(|step, turns| {
            simulate(step, turns)?;
            step.each(|step, entity, body: &mut Body| {
                let Some(shot) = body.last_shot else { return Ok(()) };
                let refusals =
                    [entity, shot].map(|by| step.spawn(BULLET, by, 0).unwrap_err().to_string());
                assert_eq!(
                    refusals,
                    [
                        "the entity has a living spawn with this key",
                        "a predicted spawn cannot spawn in turn"
                    ]
                );
                body.taps += 1;
                Ok(())
            })
        });
    });
    fire(&mut rig);
    rig.assert_converges(runner);
    assert_eq!((rig.body(runner).taps, rig.stats().corrections), (60, 0));
}
