use crate::rig::*;

const RADIUS_M: f32 = 6.0;

/// What a deck does in a second.
struct Course {
    velocity: [f32; 3],
    turn_degrees: f32,
}

/// A deck's height says what it does, so that a step needs no other state.
fn course(pose: Pose) -> Course {
    let (velocity, turn_degrees) = match pose.position[1] {
        ..1.05 => ([0.0; 3], 47.0),
        ..1.5 => ([0.0; 3], -30.0),
        ..5.0 => ([4.0, 0.0, 0.0], 0.0),
        _ => ([0.0, 2.0, 0.0], 0.0),
    };
    Course { velocity, turn_degrees }
}

const TURNTABLE: [f32; 3] = [0.0, 1.0, 0.0];
const COUNTERWHEEL: [f32; 3] = [11.0, 1.1, 0.0];
const TRAIN: [f32; 3] = [0.0, 2.0, 0.0];
const LIFT: [f32; 3] = [0.0, 10.0, 0.0];

/// Round decks, which can be stepped onto from a little below, over a floor.
fn rules(step: &mut Step<'_>, _: &mut Effects) -> Outcome {
    Platform::move_all(step, |_, _, pose| {
        let Course { velocity, turn_degrees } = course(pose);
        let position = std::array::from_fn(|axis| pose.position[axis] + velocity[axis] * TICK_S);
        Pose::with_yaw(position, pose.rotation.to_yaw_degrees(Axis::Y) + turn_degrees * TICK_S)
    })?;
    let gait = with(|gait: &mut Gait| gait.faces_camera = true);
    step.each(|step, entity, character: &mut Character| {
        let input = step.input(entity);
        character.walk_on_platforms(
            step,
            entity,
            input.as_ref(),
            &gait,
            |step, from, motion| {
                let mut found = (floor(from, motion), None);
                step.each_entity(Platform::ID, |step, deck| {
                    let platform: Platform = step.get(deck).unwrap();
                    let contact = Contact::on_floor(from, motion, platform.pose().position[1]);
                    let [x, _, z] = platform.to_local(contact.position);
                    let is_within_reach = contact.position[1] - from[1] < 0.3;
                    if contact.is_grounded && is_within_reach && x.hypot(z) < RADIUS_M {
                        found = (contact, Some(deck));
                    }
                    Ok(())
                })
                .unwrap();
                found
            },
        )?;
        step.set_pose(entity, character.pose())
    })
}

fn add_deck(rig: &mut Rig, position: [f32; 3]) -> EntityId {
    let deck = rig.server.world.spawn(DECK).unwrap();
    rig.server.world.set(deck, &Platform::at(Pose::with_yaw(position, 0.0))).unwrap();
    deck
}

/// Client 0 stands on a deck, this far east of its middle, and client 1 watches from the floor.
fn aboard([x, y, z]: [f32; 3], east_m: f32) -> (Rig, EntityId, EntityId) {
    let mut rig = Rig::new(rules, jittery(), 2);
    let deck = add_deck(&mut rig, [x, y, z]);
    // A client predicts a platform from the tick after it first sees it.
    rig.run(1);
    let body = rig.spawn(Some(0), [x + east_m, y + 0.1, z]);
    rig.spawn(Some(1), [0.0, 0.0, -50.0]);
    rig.run(120);
    assert_eq!(rig.get::<Footing>(body).parent, Some(deck));
    (rig, deck, body)
}

fn on_deck(rig: &Rig, deck: EntityId, body: EntityId) -> Pose {
    rig.get::<Character>(body).pose().relative_to(rig.get::<Platform>(deck).pose(), Axis::Y)
}

fn shown_on_deck(screen: &Screen, deck: EntityId, body: EntityId) -> Pose {
    screen.pose(body).relative_to(screen.pose(deck), Axis::Y)
}

fn yaw(pose: Pose) -> f32 {
    pose.rotation.to_yaw_degrees(Axis::Y)
}

#[test]
fn it_turns_with_a_turntable_and_does_not_drift_in_a_minute() {
    for centre in [TURNTABLE, [20_000.0, 1.0, -20_000.0]] {
        let (mut rig, deck, body) = aboard(centre, 5.0);
        let (before, anchor) = (on_deck(&rig, deck, body), rig.get::<Footing>(body).anchor);
        let (corrections, began) = (rig.corrections(0), rig.get::<Character>(body).position);
        rig.run(3600);
        let after = on_deck(&rig, deck, body);
        assert_eq!(rig.get::<Footing>(body).anchor, anchor);
        assert_near(after.position, before.position, 0.004);
        assert!(degrees_apart(yaw(after), yaw(before)) < 0.02, "{before:?} {after:?}");
        assert!(distance(rig.get::<Character>(body).position, began) > 1.0);
        assert_eq!(rig.corrections(0), corrections);
        let speed_m_s = distance(rig.get::<Footing>(body).parent_velocity, [0.0; 3]);
        assert!((speed_m_s - 5.0 * 47f32.to_radians()).abs() < 0.25, "{speed_m_s}");
    }
}

#[test]
fn its_camera_turns_too_so_that_it_walks_straight_across_the_deck() {
    let (mut rig, deck, body) = aboard(TURNTABLE, 0.0);
    let across_degrees = 90.0 - yaw(on_deck(&rig, deck, body));
    rig.input(0, stick(0.0, 0.4, across_degrees));
    rig.run(120);
    let (pose, corrections) = (on_deck(&rig, deck, body), rig.corrections(0));
    let [x, _, z] = pose.position;
    assert!(x > 3.0 && z.abs() < 0.2 && degrees_apart(yaw(pose), 90.0) < 1.0, "{pose:?}");
    assert_eq!(corrections, 0);
}

#[test]
fn a_jump_on_a_train_lands_where_it_began() {
    let (mut rig, deck, body) = aboard(TRAIN, 0.0);
    let before = on_deck(&rig, deck, body).position;
    rig.input(0, jump());
    rig.run(30);
    assert!(!rig.get::<Character>(body).is_grounded);
    rig.run(60);
    assert_near(on_deck(&rig, deck, body).position, before, 0.03);
}

#[test]
fn off_a_train_it_keeps_the_speed_until_it_lands_and_then_brakes() {
    let (mut rig, _, body) = aboard(TRAIN, 0.0);
    rig.input(0, stick(0.0, 1.0, 0.0));
    let mut speeds = Vec::new();
    for _ in 0..150 {
        let before: Character = rig.get(body);
        rig.run(1);
        let after: Character = rig.get(body);
        speeds.push((before.is_grounded, (after.position[0] - before.position[0]) / TICK_S));
    }
    let in_air = Vec::from_iter(speeds.iter().filter(|(is_grounded, _)| !is_grounded));
    assert!(in_air.len() > 25 && in_air.iter().all(|(_, speed)| (speed - 4.0).abs() < 0.1));
    assert!(speeds.windows(2).all(|pair| (pair[1].1 - pair[0].1).abs() < 1.0), "{speeds:?}");
    assert_eq!(speeds.last().unwrap().1, 0.0);
    let footing: Footing = rig.get(body);
    assert_eq!((footing.parent, footing.parent_velocity), (None, [0.0; 3]));
    assert_eq!(rig.corrections(0), 0);
}

#[test]
fn a_jump_in_a_rising_lift_is_as_high_as_any() {
    let (mut rig, deck, body) = aboard(LIFT, 0.0);
    rig.input(0, jump());
    let heights = (0..90).map(|_| (rig.run(1), on_deck(&rig, deck, body).position[1]).1);
    let highest_m = heights.fold(0.0, f32::max);
    assert!((highest_m - 0.8).abs() < 0.05, "{highest_m}");
    assert!(rig.get::<Character>(body).is_grounded);
}

#[test]
fn the_game_can_push_a_rider_or_teleport_it() {
    let (mut rig, deck, body) = aboard(TRAIN, 0.0);
    let (before, mut character) = (on_deck(&rig, deck, body).position, rig.get::<Character>(body));
    character.position[2] += 0.5;
    rig.server.world.set(body, &character).unwrap();
    rig.run(30);
    assert_near(on_deck(&rig, deck, body).position, [before[0], 0.0, 0.5], 0.005);

    rig.server.world.set(body, &Character::at([0.0, 3.0, 80.0], 0.0)).unwrap();
    rig.run(90);
    assert_eq!(rig.get::<Character>(body).position, [0.0, 0.0, 80.0]);
    assert_near(rig.screens[0].pose(body).position, [0.0, 0.0, 80.0], 0.01);
}

#[test]
fn it_flies_on_when_its_platform_is_despawned() {
    let (mut rig, deck, body) = aboard(TRAIN, 0.0);
    let east_m = rig.get::<Character>(body).position[0];
    rig.server.world.despawn(deck).unwrap();
    rig.run(240);
    let [x, y, _] = rig.get::<Character>(body).position;
    assert!(y == 0.0 && (1.9..2.4).contains(&(x - east_m)), "{x} {y}");
    rig.screens
        .iter()
        .for_each(|screen| assert_near(screen.pose(body).position, [x, y, 0.0], 0.11));
}

#[test]
fn others_see_it_and_what_it_holds_on_the_platform_as_that_is_shown() {
    for start in [TURNTABLE, TRAIN] {
        let (mut rig, deck, body) = aboard(start, 5.0);
        let (world, grip) = (&mut rig.server.world, Pose::with_yaw([0.3, 1.0, 0.5], 0.0));
        let item = world.spawn(THING).unwrap();
        world.set(item, &Item::new(1, 0)).unwrap();
        Item::give(world, item, body, grip).unwrap();
        rig.run(60);
        let truth = on_deck(&rig, deck, body);
        for _ in 0..300 {
            rig.run(1);
            for screen in &rig.screens {
                let shown = shown_on_deck(screen, deck, body);
                assert_near(shown.position, truth.position, 0.01);
                assert!(degrees_apart(yaw(shown), yaw(truth)) < 0.2);
                assert_near(shown_on_deck(screen, body, item).position, grip.position, 0.1);
            }
            let screen @ Screen { riders, own, display, .. } = &rig.screens[1];
            assert!(riders.poses(own, display).all(|(entity, pose)| pose == screen.pose(entity)));
            // By its own pose, it would trail far behind.
            assert!(
                distance(own.pose(display, body).unwrap().position, screen.pose(body).position)
                    > 0.7
            );
        }
    }
}

#[test]
fn others_see_no_jump_as_it_goes_from_deck_to_deck_and_off() {
    let mut rig = Rig::new(rules, jittery(), 2);
    let decks = [TURNTABLE, COUNTERWHEEL].map(|position| add_deck(&mut rig, position));
    let body = rig.spawn(None, TURNTABLE);
    rig.spawn(Some(1), [0.0, 0.0, -50.0]);
    rig.run(120);
    let (mut parents, mut shown) = (Vec::new(), rig.screens[1].pose(body).position);
    for _ in 0..600 {
        let (footing, feet) = (rig.get::<Footing>(body), rig.get::<Character>(body).position);
        let goal = if feet[0] < 10.0 { COUNTERWHEEL } else { [100.0, 0.0, 0.0] };
        let heading =
            EyeRay::towards(feet, goal).yaw.to_degrees() - footing.carried_yaw.to_degrees();
        rig.server.inputs.drive(body, &stick(0.0, 1.0, heading)).unwrap();
        rig.run(1);
        parents.push(footing.parent);
        let before = std::mem::replace(&mut shown, rig.screens[1].pose(body).position);
        assert!(distance(before, shown) < 0.35, "{before:?} to {shown:?}");
    }
    parents.dedup();
    assert_eq!(parents, [Some(decks[0]), Some(decks[1]), None]);
    assert_eq!(Some(rig.screens[1].pose(body)), rig.screens[1].display.pose(body));
}
