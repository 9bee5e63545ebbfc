use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use bevy_ecs::prelude::*;
use netcore::replication::{Axis, Pose};
use netcore_bevy::*;
use netcore_test_support::allocations_during;

use crate::rig::*;

#[test]
fn components_follow_their_changes_and_removals_even_between_ticks() {
    let mut rig = Rig::new(false, |_| {});
    let entity = rig.spawn((Replicate(BOX), Health(80), Level(1.0)));
    rig.run(secs(1));
    assert_eq!(rig.replica(0, entity).get::<Replica>().unwrap().prefab, BOX);
    // A tick is five frames, so one of these falls just after one.
    for frame in 0..5 {
        rig.original(entity).insert((Health(frame), Paint(3)));
        rig.run(ms(1010));
        assert_eq!(rig.replica(0, entity).get(), Some(&Health(frame)));
        assert_eq!(rig.replica(0, entity).get(), Some(&Paint(3)));
        rig.original(entity).remove::<Paint>();
        rig.run(secs(1));
        assert!(!rig.replica(0, entity).contains::<Paint>());
    }
    rig.join();
    rig.run(secs(2));
    assert_eq!(rig.replica(2, entity).get(), Some(&Health(4)));

    rig.original(entity).remove::<Replicate>();
    rig.run(secs(1));
    assert_eq!(find::<With<Replica>>(&mut rig.clients[0]), []);
    rig.original(entity).insert(Replicate(BOX));
    rig.run(secs(1));
    assert_eq!(rig.replica(0, entity).get(), Some(&Level(1.0)));
    rig.original(entity).despawn();
    rig.run(secs(1));
    assert_eq!(find::<With<Replica>>(&mut rig.clients[0]), []);
}

#[test]
fn a_replica_is_marked_as_changed_only_when_it_has() {
    #[derive(Resource, Default)]
    struct Changes(usize);
    type Any = (With<Replica>, Or<(Changed<Health>, Changed<Level>, Changed<NetPose>)>);
    let mut rig = Rig::new(false, |app| {
        let count =
            |changed: Query<(), Any>, mut changes: ResMut<Changes>| changes.0 += changed.count();
        app.init_resource::<Changes>().add_systems(bevy_app::Update, count);
    });
    let entity = rig.spawn((Replicate(BOX), Health(80), Level(1.0), NetPose::default()));
    rig.run(secs(1));
    rig.original(entity).insert(Health(70));
    rig.run(secs(1));
    assert_eq!(rig.clients[0].world().resource::<Changes>().0, 2);
}

#[test]
fn placements_convert_to_netcores_axes() {
    // In Bevy this is 3 m forwards, and turned a quarter to the left.
    let turned = [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];
    for net_pose in
        [NetPose::from_yaw([1.0, 2.0, -3.0], FRAC_PI_2), NetPose::new([1.0, 2.0, -3.0], turned)]
    {
        let pose = Pose::from(net_pose);
        assert_eq!((pose.position, net_pose.translation()), ([1.0, 2.0, 3.0], [1.0, 2.0, -3.0]));
        assert_near(pose.rotation.rotate([0.0, 0.0, 1.0], Axis::Y), [-1.0, 0.0, 0.0], 1e-5);
        assert_near(net_pose.rotation(), turned, 1e-5);
        assert_near([net_pose.yaw_radians()], [FRAC_PI_2], 1e-5);
    }
    // A quarter about Bevy's x lifts the nose.
    let lifted = Pose::from(NetPose::new([0.0; 3], [FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2]));
    assert_near(lifted.rotation.rotate([0.0, 0.0, 1.0], Axis::Y), [0.0, 1.0, 0.0], 1e-5);
}

fn rise(mut originals: Query<(&mut NetPose, &mut Level), With<Replicate>>) {
    for (mut net_pose, mut level) in &mut originals {
        level.0 += 1.0;
        *net_pose = NetPose::from_yaw([0.0, level.0, 0.0], 0.0);
    }
}

#[test]
fn placements_and_interpolated_components_move_in_every_frame() {
    let mut rig = Rig::new(false, |app| _ = app.add_systems(ServerTick, rise));
    let entity = rig.spawn((Replicate(BOX), Level(0.0), NetPose::default()));
    rig.run(secs(1));
    let height = |rig: &Rig| rig.replica(0, entity).get::<NetPose>().unwrap().translation()[1];
    let mut between_ticks = 0;
    for _ in 0..100 {
        let before = height(&rig);
        rig.frame();
        assert_near([height(&rig) - before], [0.2], 0.06);
        between_ticks +=
            usize::from(rig.replica(0, entity).get::<Level>().unwrap().0.fract() != 0.0);
    }
    assert!(between_ticks > 60, "{between_ticks}");
}

#[test]
fn a_warm_frame_allocates_nothing() {
    let mut rig = Rig::new(false, |app| _ = app.add_systems(ServerTick, rise));
    (0..50).for_each(|_| _ = rig.spawn((Replicate(BOX), Level(0.0), NetPose::default())));
    rig.run(secs(20));
    assert_eq!(allocations_during(|| rig.run(secs(1))), 0);
}

#[test]
fn a_child_is_shown_in_world_space_and_a_teleport_nowhere_between() {
    let mut rig = Rig::new(false, |_| {});
    let parent = rig.spawn((Replicate(DRONE), NetPose::from_yaw([10.0, 0.0, 0.0], FRAC_PI_2)));
    let child =
        rig.spawn((Replicate(BOX), ChildOf(parent), NetPose::from_yaw([0.0, 0.0, -2.0], 0.0)));
    rig.run(secs(1));
    let place = |rig: &Rig, entity| rig.replica(0, entity).get::<NetPose>().unwrap().translation();
    assert_near(place(&rig, child), [8.0, 0.0, 0.0], 0.15);

    rig.original(child).remove::<ChildOf>();
    rig.original(parent).insert((NetPose::from_yaw([90.0, 0.0, 0.0], 0.0), Teleported));
    for _ in 0..100 {
        rig.frame();
        assert!(!(10.2..89.8).contains(&place(&rig, parent)[0]));
    }
    assert_near(place(&rig, parent), [90.0, 0.0, 0.0], 0.1);
    assert_near(place(&rig, child), [0.0, 0.0, -2.0], 0.1);
    assert!(!rig.original(parent).contains::<Teleported>());
}

#[test]
fn owners_are_marked_may_propose_and_leave_by_their_prefabs_rule() {
    let mut rig = Rig::new(false, |_| {});
    let player = rig.spawn((Replicate(BOX), Owner::player(rig.id(0))));
    let drone = rig.spawn((Replicate(DRONE), Owner::new(rig.id(0)), Paint(0)));
    rig.run(secs(1));
    let marks = |rig: &Rig, client, entity| {
        let replica = rig.replica(client, entity);
        [replica.contains::<Owned>(), replica.contains::<LocalPlayer>()]
    };
    assert_eq!(
        [marks(&rig, 0, player), marks(&rig, 0, drone), marks(&rig, 1, player)],
        [[true; 2], [true, false], [false; 2]]
    );

    let id = rig.replica(0, drone).get::<NetId>().unwrap().get();
    let (display, network) = net(&mut rig.clients[0]).client();
    display.propose(network, id, &Paint(9)).unwrap();
    rig.run(secs(1));
    let [proposal] = &log::<Proposal>(&rig.server).to_vec()[..] else { panic!("one proposal") };
    assert_eq!(
        (proposal.entity, net(&mut rig.server).server().0.proposed(&proposal.write)),
        (drone, Some(Paint(9)))
    );

    net(&mut rig.clients[0]).network().stop("bye");
    rig.run(secs(2));
    assert_eq!(find::<With<Replicate>>(&mut rig.server), [drone]);
    assert!(!rig.original(drone).contains::<Owner>());
    let heir = Owner::new(rig.id(1));
    rig.original(drone).insert(heir);
    rig.run(secs(1));
    assert_eq!(marks(&rig, 1, drone), [true, false]);
    rig.original(drone).remove::<Owner>();
    rig.run(secs(1));
    assert_eq!(marks(&rig, 1, drone), [false; 2]);
}

#[test]
fn a_value_out_of_range_is_reported_once_and_clients_keep_the_old_one() {
    let mut rig = Rig::new(false, |_| {});
    let entity = rig.spawn((Replicate(BOX), Health(80)));
    rig.run(secs(1));
    rig.original(entity).insert(Health(200));
    rig.run(secs(1));
    assert_eq!(
        Vec::from_iter(log::<Failure>(&rig.server).iter().map(|failure| failure.entity)),
        [entity]
    );
    assert_eq!(rig.replica(0, entity).get(), Some(&Health(80)));
}

#[test]
fn a_host_has_the_original_and_one_replica() {
    let mut rig = Rig::new(true, |_| {});
    let entity = rig.spawn((Replicate(BOX), Health(80)));
    rig.run(secs(1));
    assert_eq!(find::<With<Replicate>>(&mut rig.server), [entity]);
    let [replica] = find::<With<Replica>>(&mut rig.server)[..] else { panic!("one replica") };
    assert_eq!(rig.server.world().get(replica), Some(&Health(80)));
    rig.original(entity).despawn();
    rig.run(secs(1));
    assert_eq!(find::<With<Health>>(&mut rig.server), []);
}
