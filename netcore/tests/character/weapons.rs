//! Projectiles and grenades.

use netcore::Tick;

use crate::rig::*;

/// A press launches a rocket north, where a wall stands at 30 m.
fn rockets(step: &mut Step<'_>, effects: &mut Effects) -> Outcome {
    walk_on_floor(step, effects)?;
    Projectile::fly_all(step, |_, _, rocket, range_m| {
        Ok(rocket.ray().point_at(range_m)[2] >= 30.0)
    })?;
    step.each(|step, entity, abilities: &mut Abilities| {
        let is_pressed = step.input(entity).is_some_and(|Trigger(it)| it);
        if abilities.advance(&[Ability::timed(1, 0)], [is_pressed]).began.is_some() {
            let eye = step.get::<Character>(entity).unwrap().eye_ray(1.5);
            Projectile::along(&eye, 20.0, 120).launch(step, THING, entity, abilities.uses())?;
        }
        Ok(())
    })
}

/// Client 0 has just fired, from this far north. Returns its body, and what it calls the rocket.
fn fired(north_m: f32, prepare: fn(&mut Rig)) -> (Rig, EntityId, EntityId) {
    let mut rig = Rig::new(rockets, jittery(), 2);
    let body = rig.spawn(Some(0), [0.0, 0.0, north_m]);
    prepare(&mut rig);
    rig.run(60);
    rig.screens[0].events.clear();
    rig.input(0, Trigger(true));
    rig.run(2);
    let [PredictionEvent::Spawned { entity, prefab: THING }] = rig.screens[0].events[..] else {
        panic!("{:?}", rig.screens[0].events)
    };
    (rig, body, entity)
}

fn things(screen: &Screen) -> usize {
    let prefab = |entity| screen.own.prefab(entity).or(screen.display.prefab(entity));
    screen.own.poses(&screen.display).filter(|&(entity, _)| prefab(entity) == Some(THING)).count()
}

#[test]
fn a_projectile_keeps_its_visual_when_it_is_matched_and_ends_at_the_wall() {
    let (mut rig, body, rocket) = fired(0.0, |_| {});
    let mut north_m = rig.screens[0].pose(rocket).position[2];
    for _ in 0..80 {
        rig.run(1);
        let before_m = std::mem::replace(&mut north_m, rig.screens[0].pose(rocket).position[2]);
        assert!((north_m - before_m - 20.0 * TICK_S).abs() < 0.04, "{before_m} to {north_m}");
        assert_eq!(things(&rig.screens[0]), 1);
    }
    let PredictionEvent::Confirmed { server_id, .. } = rig.screens[0].events[1] else { panic!() };
    assert_eq!(rig.screens[1].display.get::<Projectile>(server_id).unwrap().shooter, Some(body));
    rig.run(60);
    assert_eq!(rig.screens[0].events[2..], [PredictionEvent::Despawned(rocket)]);
    assert!(rig.screens.iter().all(|screen| things(screen) == 0));
}

#[test]
fn a_projectile_that_the_server_does_not_launch_is_removed() {
    let refuse =
        |rig: &mut Rig| rig.server.inputs.set_validator(|it| it.set(&Trigger(false)).is_ok());
    let (mut rig, _, rocket) = fired(0.0, refuse);
    rig.run(20);
    assert_eq!(rig.screens[0].events.last(), Some(&PredictionEvent::Despawned(rocket)));
    assert!(rig.screens.iter().all(|screen| things(screen) == 0));
}

#[test]
fn a_projectile_that_meets_nothing_runs_out() {
    let (mut rig, ..) = fired(-100.0, |_| {});
    rig.run(115);
    assert_eq!(things(&rig.screens[0]), 1);
    rig.run(10);
    assert_eq!((things(&rig.screens[0]), rig.corrections(0)), (0, 0));
}

fn ground(from: [f32; 3], direction: [f32; 3], _: f32) -> Option<Surface> {
    (direction[1] < 0.0).then(|| Surface::new(-from[1] / direction[1], [0.0, 1.0, 0.0]))
}

#[test]
fn a_grenade_bounces_rests_and_goes_off_once_and_its_thrower_only_watches() {
    let mut rig = Rig::new(walk_on_floor, jittery(), 1);
    let (body, mut grenades) = (rig.spawn(Some(0), [0.0; 3]), Grenades::new());
    let (thrown_at, ballistics) = (rig.service.tick().unwrap(), Ballistics::new(THING, 200));
    let world = &mut rig.server.world;
    let grenade = grenades
        .throw(world, thrown_at, body, &ballistics, [0.0, 1.5, 0.0], [6.0, 5.0, 0.0])
        .unwrap();
    let (mut path, mut blasts, mut frames_shown) = (vec![[0.0, 1.5, 0.0]], Vec::new(), 0);
    for _ in 0..240 {
        rig.frame(|Server { world, .. }, tick| {
            blasts
                .extend(grenades.advance(world, tick, TICK_S, ground).iter().map(|&it| (tick, it)));
            path.extend(world.pose(grenade).map(|pose| pose.position));
        });
        let Screen { own, display, .. } = &rig.screens[0];
        assert!(!own.is_predicted(grenade));
        if let Some(state) = display.get::<Grenade>(grenade) {
            assert_eq!((state.thrower(), state.explodes_at()), (Some(body), thrown_at + 200));
            let age_ticks = display.display_time().unwrap().since(thrown_at.into());
            assert_near(
                display.pose(grenade).unwrap().position,
                path[(age_ticks.round() as usize).min(200)],
                0.25,
            );
            frames_shown += 1;
        }
    }
    let bounces = path.windows(3).filter(|near| near[1][1] < near[0][1] && near[1][1] < near[2][1]);
    assert!(bounces.count() >= 2 && path.iter().all(|point| point[1] > 0.0) && frames_shown > 190);
    let [(tick, blast)] = blasts[..] else { panic!("{blasts:?}") };
    assert_eq!((tick, blast.entity, blast.thrower), (thrown_at + 200, grenade, body));
    assert!(blast.position == path[150] && blast.position[0] > 6.0, "{blast:?} {:?}", path[150]);
    assert!(!rig.screens[0].display.is_spawned(grenade));
}

#[test]
fn grenades_are_capped_and_a_bad_or_despawned_one_never_goes_off() {
    let mut world = ReplicationServer::new(&registry(), Default::default()).unwrap();
    let (body, mut grenades) = (world.spawn(BODY).unwrap(), Grenades::new());
    let mut throw = |world: &mut _, prefab, velocity| {
        grenades.throw(world, Tick::new(0), body, &Ballistics::new(prefab, 1), [1.0; 3], velocity)
    };
    assert!(throw(&mut world, THING, [f32::NAN; 3]).is_err());
    assert!(throw(&mut world, PLAYER, [0.0; 3]).is_err());
    let thrown = Vec::from_iter((0..5000).map_while(|_| throw(&mut world, THING, [0.0; 3]).ok()));
    assert_eq!((thrown.len(), world.entity_count()), (4096, 4097));
    world.despawn(thrown[7]).unwrap();
    assert_eq!(grenades.advance(&mut world, Tick::new(1), TICK_S, ground).len(), 4095);
    assert_eq!(grenades.advance(&mut world, Tick::new(2), TICK_S, ground), []);
    assert_eq!(world.entity_count(), 1);
}
