//! Comparing with the server, going back, and replaying.

use std::cell::Cell;
use std::rc::Rc;

use netcore::prediction::{PredictionEvent, Step};
use netcore::replication::Replicated;
use netcore::wire::Angle16;

use crate::rig::*;

fn corrected_fields(rig: &Rig) -> Vec<String> {
    let fields = rig.clients[0].events.iter().filter_map(|event| match event {
        PredictionEvent::Corrected(mismatch) => {
            Some(mismatch.field.as_deref().unwrap_or("").to_owned())
        }
        _ => None,
    });
    fields.collect()
}

#[test]
fn a_disturbance_is_corrected_once_and_the_pending_input_replayed() {
    let (mut rig, runner) = Rig::playing(|_| {});
    rig.wiggle(secs(1));
    rig.disturb(runner, |body| body.place[1] += 1.0);
    let (tick, before) = (rig.server.service.tick().unwrap() + 1, rig.stats());
    rig.wiggle(secs(1));
    assert_eq!(corrected_fields(&rig), ["Body.place.1"]);

    let replayed = Vec::from_iter(rig.clients[0].turns.iter().filter(|turn| turn.is_replay));
    assert_eq!(replayed.len() as u64, rig.stats().replayed_ticks - before.replayed_ticks);
    assert!(replayed.len() >= 6 && replayed[0].tick == tick + 1);
    for ours in replayed {
        let theirs = rig.server.turns.iter().find(|turn| turn.tick == ours.tick).unwrap();
        assert_eq!((ours.stick, ours.body), (theirs.stick, theirs.body));
    }
}

#[test]
fn each_tick_is_made_for_the_first_time_once_however_often_it_is_replayed() {
    let (mut rig, runner) = Rig::playing(|setup| setup.link = poor());
    rig.watch(secs(3), |rig| rig.disturb(runner, |body| body.place[0] += 0.01));
    let turns = &rig.clients[0].turns;
    let fresh = Vec::from_iter(turns.iter().filter(|turn| !turn.is_replay).map(|turn| turn.tick));
    assert!(fresh.windows(2).all(|pair| pair[1] == pair[0] + 1));
    assert!(turns.len() > 5 * fresh.len());
    assert!(rig.server.turns.iter().all(|turn| !turn.is_replay));
}

#[test]
fn a_difference_within_a_fields_tolerance_causes_no_rollback() {
    let (mut rig, runner) = Rig::playing(|_| {});
    let (zero, needle) = (Gauges::default(), Angle16::from_degrees);
    for (gauges, expected) in [
        (Gauges { heat: -0.5, fuel: 2, needle: needle(351.0), exact: 0.0 }, None),
        (Gauges { heat: 0.51, ..zero }, Some("Gauges.heat")),
        (Gauges { fuel: 3, ..zero }, Some("Gauges.fuel")),
        (Gauges { needle: needle(349.0), ..zero }, Some("Gauges.needle")),
        (Gauges { exact: 1e-20, ..zero }, Some("Gauges.exact")),
    ] {
        for gauges in [zero, gauges] {
            rig.clear_logs();
            rig.world().set(runner, &gauges).unwrap();
            rig.run(ms(500));
        }
        assert_eq!(corrected_fields(&rig), Vec::from_iter(expected));
        assert_eq!(rig.own().get(runner), Some(if expected.is_some() { gauges } else { zero }));
    }
}

#[test]
fn a_component_that_the_server_adds_or_removes_is_a_correction_that_names_it() {
    let (mut rig, runner) = Rig::playing(|_| {});
    rig.world().set(runner, &Gauges::default()).unwrap();
    rig.run(ms(500));
    assert!(rig.own().get::<Gauges>(runner).is_some());
    rig.world().remove(runner, Gauges::ID).unwrap();
    rig.run(ms(500));
    assert!(rig.own().get::<Gauges>(runner).is_none());
    let names_it = |event: &_| matches!(event, PredictionEvent::Corrected(at) if at.component == Some(Gauges::ID));
    assert_eq!((rig.clients[0].count(names_it), rig.clients[0].events.len()), (2, 2));
}

#[test]
fn both_sides_go_on_from_the_same_quantised_values() {
    let (mut rig, runner) = Rig::playing(|_| {});
    // A sixtieth of a metre is rounded to 17 mm in every tick, which is 2% too far.
    rig.clients[0].stick = Some(Stick::pushing(1));
    rig.run(secs(10));
    let moves =
        rig.server.turns.iter().filter(|turn| turn.stick == Some(Stick::pushing(1))).count();
    assert!((rig.body(runner).place[0] - 0.017 * moves as f32).abs() < 1e-4);
    assert_eq!((rig.mispredicted_ticks(), rig.stats().corrections), (vec![], 0));
}

#[test]
fn no_frame_replays_more_ticks_than_the_cap() {
    let (mut rig, runner) = Rig::playing(|setup| {
        (setup.link, setup.prediction.max_replay_ticks) = (perfect().with_delay(ms(200)), 8);
    });
    let mut most = 0;
    rig.watch(secs(2), |rig| {
        most = most.max(rig.clients[0].turns.len());
        rig.clear_logs();
        rig.clients[0].hold().wiggle(&mut rig.dice);
        rig.disturb(runner, |body| body.place[0] += 0.01);
    });
    assert!(most == 8 && rig.stats().capped_frames > 100, "{most}");
    assert_eq!(rig.input_stats().missed_ticks, 0, "input runs ahead all the same");
    rig.assert_converges(runner);
}

#[test]
fn prediction_waits_at_the_cap_while_the_server_is_silent() {
    let (mut rig, runner) = Rig::playing(|setup| setup.prediction.forced_rollback_ticks = 32);
    let last_sent = rig.server.service.tick().unwrap();
    rig.link().set_outgoing(dead());
    rig.wiggle(secs(3));
    assert_eq!((rig.own().tick(), rig.stats().divergences), (Some(last_sent + 32), 0));
    rig.link().set_outgoing(distant());
    rig.assert_converges(runner);
}

#[test]
fn forced_rollbacks_find_nothing_in_a_deterministic_step_and_change_nothing() {
    let [plain, forced] = [0, 8].map(|ticks| {
        let (mut rig, runner) = Rig::playing(|setup| {
            (setup.link, setup.prediction.forced_rollback_ticks) = (poor(), ticks)
        });
        let mut shown = Vec::new();
        rig.watch(secs(5), |rig| {
            rig.clients[0].hold().wiggle(&mut rig.dice);
            let stick = rig.clients[0].hold();
            [stick.tap, stick.fire, stick.blink] = [0.1; 3].map(|chance| rig.dice.chance(chance));
            shown.push(rig.clients[0].x(runner));
        });
        assert_eq!(rig.stats().divergences, 0);
        assert_eq!(rig.stats().replayed_ticks > 2000, ticks > 0);
        (shown, rig.clients[0].taps_heard(), rig.clients.remove(0).events)
    });
    assert_eq!(plain, forced);
}

#[test]
fn a_forced_rollback_names_the_field_that_is_not_deterministic() {
    let calls = Cell::new(0.0);
    let (mut rig, runner) = Rig::playing(|setup| {
        setup.prediction.forced_rollback_ticks = 4;
        setup.simulate = Rc::new(move |step, turns| {
            simulate(step, turns)?;
            // So little that the comparison with the server lets it pass.
            calls.set(calls.get() + 1e-6);
            step.each(|_, _, gauges: &mut Gauges| {
                gauges.heat = calls.get();
                Ok(())
            })
        });
    });
    rig.world().set(runner, &Gauges::default()).unwrap();
    rig.run(secs(1));
    let Some(PredictionEvent::Diverged(mismatch)) = rig.clients[0].events.last() else { panic!() };
    assert_eq!(
        mismatch.to_string(),
        format!("`Gauges.heat` of {runner} differs at tick {}", mismatch.tick)
    );
    assert!(rig.stats().divergences > 30 && rig.stats().corrections == 1);
}

#[test]
fn a_step_reads_any_component_and_writes_only_predicted_ones() {
    fn probe(step: &mut Step<'_>, turns: &mut Vec<Turn>) -> Outcome {
        step.each(|step, entity, body: &mut Body| {
            let refusal = step.set(entity, &Health(0)).unwrap_err();
            assert_eq!(refusal.to_string(), "a step writes only predicted components");
            assert_eq!(step.prefab(entity), Some(RUNNER));
            assert!(step.set_pose(entity, at(f32::NAN)).is_err());
            body.range = step.get(entity).map_or(0, |Health(health)| health.into());
            step.server().map_or(Ok(()), |world| world.set(entity, &Health(7)))
        })?;
        simulate(step, turns)
    }
    let (mut rig, runner) = Rig::playing(|setup| setup.simulate = Rc::new(probe));
    rig.assert_converges(runner);
    assert_eq!(rig.body(runner).range, 7);
}
