use crate::rig::*;

const SPRINT: usize = 0;
const SHOOT: usize = 1;
const THROW: usize = 2;
const TABLE: [Ability; 3] = [
    Ability::held(0),
    Ability::timed(3, 2).with_priority(1),
    Ability::timed(20, 0).with_priority(1),
];

/// What is active after each step. A step's wishes are the bits of a number.
fn actives(wishes: &[u8]) -> Vec<Option<usize>> {
    let mut abilities = Abilities::default();
    let step = |wishes: &u8| {
        let before = abilities.active();
        let Transition { ended, began, .. } =
            abilities.advance(&TABLE, [0, 1, 2].map(|bit| wishes >> bit & 1 == 1));
        assert_eq!(abilities.active(), began.or(before.filter(|_| ended.is_none())));
        assert!(ended.is_none() || ended == before);
        abilities.active()
    };
    wishes.iter().map(step).collect()
}

#[test]
fn a_timed_ability_runs_its_course_and_then_cools_down() {
    let (on, off) = (Some(SHOOT), None);
    assert_eq!(actives(&[2, 0, 0, 0]), [on, on, on, off]);
    assert_eq!(actives(&[2; 7]), [on, on, on, off, off, on, on]);
}

#[test]
fn a_held_ability_lasts_while_it_is_wanted() {
    assert_eq!(actives(&[1, 1, 0, 1]), [Some(SPRINT), Some(SPRINT), None, Some(SPRINT)]);
}

#[test]
fn only_a_higher_priority_interrupts_and_the_first_wins_a_tie() {
    assert_eq!(actives(&[1, 3, 1, 1, 1]), [SPRINT, SHOOT, SHOOT, SHOOT, SPRINT].map(Some));
    assert_eq!(actives(&[4, 2, 7]), [Some(THROW); 3]);
    assert_eq!(actives(&[7, 7, 7, 7]), [SHOOT, SHOOT, SHOOT, THROW].map(Some));
}

#[test]
fn a_cancelled_ability_cools_down_and_one_that_the_table_lacks_ends() {
    let mut abilities = Abilities::default();
    abilities.advance(&TABLE, [false, true, false]);
    assert_eq!((abilities.cancel(&TABLE), abilities.cancel(&TABLE)), (Some(SHOOT), None));
    assert_eq!((abilities.cooldown_ticks(SHOOT), abilities.cooldown_ticks(99)), (2, 0));
    abilities.advance(&TABLE, [false, false, true]);
    assert_eq!(abilities.advance(&[TABLE[0]], [false]).ended, Some(THROW));
    assert_eq!(abilities.uses(), 2);
}

fn throw_while_walking(step: &mut Step<'_>, effects: &mut Effects) -> Outcome {
    walk_on_floor(step, effects)?;
    step.each(|step, entity, abilities: &mut Abilities| {
        abilities.advance(&TABLE, [false, false, step.input(entity).is_some_and(|Trigger(it)| it)]);
        Ok(())
    })
}

#[test]
fn an_ability_begins_at_once_beside_movement_and_others_see_it() {
    let mut rig = Rig::new(throw_while_walking, jittery(), 2);
    let body = rig.spawn(Some(0), [0.0; 3]);
    rig.run(60);
    rig.input(0, stick(0.0, 1.0, 0.0));
    rig.input(0, Trigger(true));
    rig.run(2);
    assert_eq!(rig.screens[0].own.get::<Abilities>(body).unwrap().active(), Some(THROW));
    assert_eq!(rig.get::<Abilities>(body).active(), None);
    rig.run(23);
    let seen: Abilities = rig.screens[1].display.get(body).unwrap();
    assert_eq!((seen.active(), seen.uses(), seen.elapsed_ticks()), (Some(THROW), 1, 0));
    assert!(rig.get::<Character>(body).position[2] > 1.0);
    assert_eq!(rig.corrections(0), 0);
}

#[test]
fn an_ability_that_the_server_refuses_is_rolled_back() {
    let mut rig = Rig::new(throw_while_walking, jittery(), 1);
    let body = rig.spawn(Some(0), [0.0; 3]);
    rig.server.inputs.set_validator(|review| review.set(&Trigger(false)).is_ok());
    rig.run(60);
    rig.input(0, Trigger(true));
    rig.run(2);
    assert_eq!(rig.screens[0].own.get::<Abilities>(body).unwrap().uses(), 1);
    rig.run(16);
    assert_eq!((rig.screens[0].own.get(body), rig.corrections(0)), (Some(Abilities::default()), 1));
}
