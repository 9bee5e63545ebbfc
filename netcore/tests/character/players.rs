//! Players, their items, their deaths and their cameras.

use crate::rig::*;

fn rules(step: &mut Step<'_>, effects: &mut Effects) -> Outcome {
    walk_on_floor(step, effects)?;
    step.each(|step, entity, camera: &mut Spectator| {
        camera.fly(step.input(entity).as_ref(), 10.0, step.seconds());
        step.set_pose(entity, camera.eye_ray().pose())
    })
}

/// Client 0's player, and its body.
fn joined() -> (Rig, EntityId, EntityId) {
    let mut rig = Rig::new(rules, jittery(), 2);
    let (client, body) = (rig.id(0), rig.spawn(None, [0.0; 3]));
    let Server { world, inputs, .. } = &mut rig.server;
    let player = Player::spawn(world, PLAYER, Some(client), "Ada").unwrap();
    Player::possess(world, inputs, player, body).unwrap();
    rig.run(60);
    (rig, player, body)
}

#[test]
fn everyone_gets_a_players_public_data_and_only_the_owner_the_rest() {
    let (mut rig, player, body) = joined();
    let mut state: Player = rig.get(player);
    (state.team, state.score, state.funds) = (2, -1, 800);
    rig.server.world.set(player, &state).unwrap();
    rig.run(30);
    let [own, other] = [0, 1].map(|client| &rig.screens[client].display);
    assert!(own.is_local_player(player) && !other.is_local_player(player));
    assert_eq!((state.character, state.controlled), (Some(body), Some(body)));
    assert_eq!((own.get(player), rig.screens[0].own.controlled()), (Some(state), Some(body)));
    (state.controlled, state.funds) = (None, 0);
    assert_eq!(
        (other.get(player), other.get(player)),
        (Some(state), Some(PlayerName("Ada".into())))
    );
}

#[test]
fn a_player_that_cannot_be_made_leaves_nothing_behind() {
    let (mut rig, _, body) = joined();
    let Server { world, inputs, .. } = &mut rig.server;
    assert!(Player::spawn(world, PLAYER, None, &"a".repeat(65)).is_err());
    assert!(Player::spawn(world, PLAYER, Some(netcore::ClientId::new(77)), "nobody").is_err());
    assert!(Player::possess(world, inputs, body, body).is_err());
    assert_eq!(world.entity_count(), 2);
}

#[test]
fn a_ragdoll_stops_its_owner_after_one_correction_and_all_get_the_blow() {
    let (mut rig, _, body) = joined();
    rig.input(0, stick(0.0, 1.0, 0.0));
    rig.run(30);
    rig.frame(|server, tick| {
        server.world.set(body, &Ragdoll::new(tick, 3, [80.0, 5.25, 0.0])).unwrap()
    });
    rig.run(60);
    let (blow, Screen { own, .. }) = (rig.get::<Ragdoll>(body), &rig.screens[0]);
    assert_eq!((own.get::<Character>(body).unwrap().velocity, rig.corrections(0)), ([0.0; 3], 1));
    let display = &rig.screens[1].display;
    assert_eq!((display.get(body), blow.impulse), (Some(blow), [80.0, 5.25, 0.0]));
    assert!((45.0..60.0).contains(&blow.age_ticks(display.display_time().unwrap())));

    rig.server.world.remove(body, Ragdoll::ID).unwrap();
    rig.run(30);
    assert_eq!(rig.screens[0].own.get::<Character>(body).unwrap().velocity, [0.0, 0.0, 5.0]);
}

#[test]
fn a_spectator_flies_where_it_looks_unseen_and_leaves_the_body_be() {
    let (mut rig, player, body) = joined();
    let view = rig.get::<Character>(body).eye_ray(1.5);
    let Server { world, inputs, .. } = &mut rig.server;
    let camera = world.spawn(CAMERA).unwrap();
    world.set(camera, &Spectator::at(view)).unwrap();
    Player::possess(world, inputs, player, camera).unwrap();
    rig.run(40);
    rig.input(0, WalkInput { camera_pitch: Angle16::from_degrees(30.0), ..stick(0.0, 1.0, 90.0) });
    rig.run(60);
    rig.input(0, WalkInput::default());
    rig.run(30);
    assert_near(rig.screens[0].pose(camera).position, [8.66, 6.5, 0.0], 0.4);
    assert_eq!(
        (rig.screens[0].own.get(camera), rig.corrections(0)),
        (Some(rig.get::<Spectator>(camera)), 0)
    );
    assert!(!rig.screens[1].display.is_spawned(camera));
    let state: Player = rig.get(player);
    assert_eq!((state.character, state.controlled), (Some(body), Some(camera)));
    assert_eq!(rig.get::<Character>(body).position, [0.0; 3]);
}

#[test]
fn an_item_follows_its_holder_and_only_its_owner_knows_its_count() {
    let (mut rig, _, body) = joined();
    let (world, grip) = (&mut rig.server.world, Pose::with_yaw([0.0, 1.0, 0.0], 0.0));
    let [rifle, knife] = [Item::new(1, 30), Item::new(2, 1)].map(|item| {
        let entity = world.spawn(THING).unwrap();
        world.set(entity, &item).unwrap();
        assert!(Item::equip(world, entity).is_err());
        Item::give(world, entity, body, grip).unwrap();
        Item::equip(world, entity).unwrap();
        entity
    });
    assert!(Item::give(world, body, rifle, grip).is_err());
    assert!(Item::give(world, rifle, rifle, Pose::default()).is_err());
    assert_eq!(Item::held_by(world, body).count(), 2);
    assert_eq!(Item::equipped(world, body).map(|(entity, _)| entity), Some(knife));
    rig.input(0, stick(0.0, 1.0, 0.0));
    rig.run(60);
    for (screen, count) in rig.screens.iter().zip([30, 0]) {
        let [x, y, z] = screen.pose(body).position;
        assert_near(screen.pose(rifle).position, [x, y + 1.0, z], 0.1);
        assert_eq!(screen.display.get(rifle), Some(Item::new(1, count)));
    }

    Item::put_down(&mut rig.server.world, knife, Pose::with_yaw([7.0, 0.0, 0.0], 0.0)).unwrap();
    rig.server.world.despawn(body).unwrap();
    rig.run(30);
    for screen in &rig.screens {
        assert_near(screen.pose(knife).position, [7.0, 0.0, 0.0], 0.1);
        assert_eq!(
            (screen.display.get(knife), screen.display.get::<Item>(rifle)),
            (Some(Item::new(2, 0)), None)
        );
    }
}
