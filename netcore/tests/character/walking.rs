use crate::rig::*;

fn walk(character: &mut Character, input: Option<WalkInput>, gait: &Gait, ticks: u32) {
    (0..ticks).for_each(|_| character.walk(input.as_ref(), gait, TICK_S, floor));
}

fn after(input: WalkInput, gait: &Gait, ticks: u32) -> Character {
    let mut character = Character::at([0.0; 3], 0.0);
    walk(&mut character, Some(input), gait, ticks);
    character
}

#[test]
fn it_walks_as_the_camera_looks_and_no_faster_on_a_diagonal() {
    let diagonal = 5.0 * 0.5f32.sqrt();
    for (input, velocity, yaw_degrees) in [
        (stick(0.0, 1.0, 0.0), [0.0, 0.0, 5.0], 0.0),
        (stick(0.0, 1.0, 90.0), [5.0, 0.0, 0.0], 90.0),
        (stick(1.0, 0.0, 90.0), [0.0, 0.0, -5.0], 180.0),
        (stick(-0.5, 0.0, 0.0), [-2.5, 0.0, 0.0], 270.0),
        (stick(1.0, 1.0, 0.0), [diagonal, 0.0, diagonal], 45.0),
    ] {
        let character = after(input, &Gait::default(), 30);
        assert_near(character.velocity, velocity, 1e-3);
        assert!(degrees_apart(character.yaw.to_degrees(), yaw_degrees) < 0.01, "{character:?}");
    }
}

#[test]
fn it_turns_the_shorter_way_at_its_pace() {
    let character = after(stick(-1.0, 0.0, 0.0), &Gait::default(), 2);
    assert!(degrees_apart(character.yaw.to_degrees(), -24.0) < 0.02);
}

#[test]
fn without_input_it_falls_and_comes_to_rest() {
    let mut character =
        Character { velocity: [4.0, 0.0, 1.0], ..Character::at([0.0, 2.0, 0.0], 30.0) };
    walk(&mut character, None, &Gait::default(), 60);
    let rested = character;
    walk(&mut character, None, &Gait::default(), 60);
    assert_eq!(character, rested);
    assert_eq!((rested.velocity, rested.position[1], rested.is_grounded), ([0.0; 3], 0.0, true));
}

#[test]
fn it_jumps_from_the_ground_only() {
    let (gait, mut character) = (Gait::default(), after(WalkInput::default(), &Gait::default(), 1));
    let mut highest_m = 0f32;
    for _ in 0..38 {
        walk(&mut character, Some(jump()), &gait, 1);
        assert!(!character.is_grounded);
        highest_m = highest_m.max(character.position[1]);
    }
    assert!((highest_m - 25.0 / 30.0).abs() < 0.05, "{highest_m}");
    walk(&mut character, None, &gait, 3);
    assert!(character.is_grounded);
}

#[test]
fn a_ceiling_ends_a_jump() {
    let mut character = after(WalkInput::default(), &Gait::default(), 1);
    let airborne_ticks = (0..60).take_while(|&tick| {
        let input = WalkInput { jump: tick == 0, ..Default::default() };
        character.walk(Some(&input), &Gait::default(), TICK_S, |from, motion| {
            floor(from, [0.0, motion[1].min(0.2 - from[1]), 0.0])
        });
        !character.is_grounded
    });
    assert!((10..16).contains(&airborne_ticks.count()));
}

#[test]
fn in_first_person_it_faces_the_camera_and_never_looks_past_the_vertical() {
    let gait = with(|gait: &mut Gait| gait.faces_camera = true);
    for (pitch_degrees, kept_degrees) in
        [(30.0, 30.0), (-45.0, -45.0), (120.0, 90.0), (-100.0, -90.0)]
    {
        let camera_pitch = Angle16::from_degrees(pitch_degrees);
        let character = after(WalkInput { camera_pitch, ..stick(1.0, 0.0, 200.0) }, &gait, 1);
        assert_eq!(character.yaw, Angle16::from_degrees(200.0));
        assert!(degrees_apart(character.view_pitch.to_degrees(), kept_degrees) < 0.01);
    }
}

#[test]
fn its_owner_predicts_it_exactly_and_others_follow_its_pose() {
    let mut rig = Rig::new(walk_on_floor, jittery(), 2);
    let body = rig.spawn(Some(0), [0.0; 3]);
    rig.run(60);
    for turn in 0..300 {
        rig.input(0, WalkInput { jump: turn % 50 == 0, ..stick(0.3, 1.0, turn as f32 * 0.7) });
        rig.run(1);
    }
    rig.input(0, WalkInput::default());
    rig.run(90);
    let character: Character = rig.get(body);
    assert!(distance(character.position, [0.0; 3]) > 5.0);
    assert_eq!((rig.screens[0].own.get(body), rig.corrections(0)), (Some(character), 0));
    assert_near(rig.screens[1].pose(body).position, character.position, 0.1);
}
