//! Full rotations, eye rays and the orbit camera.

use crate::rig::*;

const Y: Axis = Axis::Y;

#[test]
fn an_eye_ray_leaves_the_eye_and_its_pose_looks_along_it() {
    let character = Character {
        view_pitch: Angle16::from_degrees(30.0),
        ..Character::at([1.0, 2.0, 3.0], 90.0)
    };
    let ray = character.eye_ray(1.5);
    assert_near(ray.point_at(2.0), [1.0 + 3f32.sqrt(), 4.5, 3.0], 1e-3);
    assert_near(ray.pose().rotation.rotate([0.0, 0.0, 1.0], Y), ray.direction(), 1e-5);
    assert_near(ray.pose().rotation.rotate([1.0, 0.0, 0.0], Y), [0.0, 0.0, -1.0], 1e-5);
    for target in [[-20.0, -7.0, 4.0], [1.0, 30.0, 3.0], [5.0, 3.5, -9.0]] {
        let aimed = EyeRay::towards(ray.origin, target);
        assert_near(aimed.point_at(distance(ray.origin, target)), target, 0.002);
    }
}

#[test]
fn any_rotation_splits_into_a_yaw_and_a_tilt() {
    for parts in
        [[0.1, 0.7, -0.3, 0.5], [1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 1.0], [-0.6, 0.2, 0.7, -0.1]]
    {
        let (rotation, mut character) = (Rotation::Quaternion(parts), Character::default());
        let tilt = character.set_rotation(rotation);
        let rebuilt = character.tilted_pose(&tilt).rotation;
        assert!(degrees_between(rebuilt.to_quaternion(Y), rotation.to_quaternion(Y)) < 0.25);
    }
}

#[test]
fn a_tilt_points_the_body_up_a_normal() {
    for up in [[0.0, 1.0, 0.0], [0.6, 0.8, 0.0], [0.0, 0.0, -1.0], [0.0, -1.0, 0.0]] {
        let pose =
            Character::at([0.0; 3], 70.0).tilted_pose(&Tilt::towards(up.map(|part| part * 3.0)));
        assert_near(pose.rotation.rotate([0.0, 1.0, 0.0], Y), up, 0.005);
    }
    assert_eq!(Tilt::towards([0.0; 3]), Tilt::default());
}

/// A wall across the world at z = -2.
fn wall(from: [f32; 3], direction: [f32; 3], range_m: f32) -> Option<f32> {
    Some((-2.0 - from[2]) / direction[2]).filter(|distance_m| (0.0..=range_m).contains(distance_m))
}

#[test]
fn the_camera_comes_in_at_once_and_backs_off_slowly() {
    let (orbit, mut camera) = (Orbit::default(), OrbitCamera::default());
    let mut follow = |z, ticks| {
        (0..ticks).for_each(|_| camera.follow([0.0, 0.0, z], None, &orbit, TICK_S, wall));
        camera.eye_ray([0.0, 0.0, z], &orbit).origin
    };
    assert_near(follow(10.0, 60), [0.0, 1.5, 6.0], 1e-4);
    assert_near(follow(0.0, 1), [0.0, 1.5, -1.8], 1e-4);
    assert_near(follow(10.0, 10), [0.0, 1.5, 10.0 - 2.8], 1e-4);
    assert_near(follow(-1.9, 1), [0.0, 1.5, -1.9], 1e-4);
}

#[test]
fn the_camera_keeps_to_its_pitches() {
    for (wanted_degrees, kept_degrees) in [(85.0, 60.0), (-89.0, -80.0), (-20.0, -20.0)] {
        let camera_pitch = Angle16::from_degrees(wanted_degrees);
        let (input, mut camera) = (WalkInput { camera_pitch, ..jump() }, OrbitCamera::default());
        camera.follow([0.0; 3], Some(&input), &Orbit::default(), TICK_S, |_, _, _| None);
        assert!(degrees_apart(camera.pitch.to_degrees(), kept_degrees) < 0.01);
    }
}

/// The body leans further the further east it is, and the camera follows it.
fn lean_and_orbit(step: &mut Step<'_>, effects: &mut Effects) -> Outcome {
    walk_on_floor(step, effects)?;
    step.each(|step, entity, camera: &mut OrbitCamera| {
        let character: Character = step.get(entity).unwrap();
        let (feet, input) = (character.position, step.input(entity));
        camera.follow(feet, input.as_ref(), &Orbit::default(), step.seconds(), wall);
        let tilt = Tilt::towards([feet[0], 10.0, 0.0]);
        step.set(entity, &tilt)?;
        step.set_pose(entity, character.tilted_pose(&tilt))
    })
}

#[test]
fn the_owner_predicts_camera_and_tilt_and_others_get_only_the_rotation() {
    let mut rig = Rig::new(lean_and_orbit, jittery(), 2);
    let body = rig.spawn(Some(0), [0.0; 3]);
    rig.server.world.set(body, &OrbitCamera::default()).unwrap();
    rig.run(60);
    rig.input(0, stick(0.0, 0.0, 90.0));
    rig.run(2);
    assert_eq!(rig.screens[0].own.get::<OrbitCamera>(body).unwrap().yaw.to_degrees(), 90.0);
    assert_eq!(rig.get::<OrbitCamera>(body).yaw.to_degrees(), 0.0);

    rig.input(0, stick(1.0, 0.0, 0.0));
    rig.run(120);
    rig.input(0, WalkInput::default());
    rig.run(60);
    assert!((rig.get::<OrbitCamera>(body).distance_m - 1.8).abs() < 0.002);
    assert_eq!(rig.corrections(0), 0);
    assert_eq!(rig.screens[1].display.get(body), Some(OrbitCamera::default()));
    for screen in &rig.screens {
        let up = screen.pose(body).rotation.rotate([0.0, 1.0, 0.0], Y);
        assert_near(up, [0.707, 0.707, 0.0], 0.1);
    }
}
