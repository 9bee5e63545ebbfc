//! The bounds that the figures must keep, with 20 ms of jitter and 5% loss.

use std::sync::LazyLock;

use clap::Parser;
use netcore::Tick;
use netcore::character::WalkInput;
use netcore_test_support::allocations_during;

use crate::Options;
use crate::bots::CAST;
use crate::figures::Figures;
use crate::rules::Buttons;
use crate::session::Session;

fn options(round_trip_ms: u64) -> Options {
    let link = ["arena", "--jitter-ms=20", "--loss-percent=5"];
    Options { round_trip_ms, ..Options::parse_from(link) }
}

/// The whole cast, at a round trip of 150 ms.
static MATCH: LazyLock<Figures> =
    LazyLock::new(|| Session::new(&options(150), &CAST, true).unwrap().play(90).unwrap());

fn at_the_range(round_trip_ms: u64, compensates: bool, seconds: u32) -> Figures {
    Session::new(&options(round_trip_ms), &CAST[..4], compensates).unwrap().play(seconds).unwrap()
}

#[test]
fn input_shows_by_the_next_frame() {
    assert!(MATCH.timed_jumps > 50 && MATCH.input_delay_frames <= 1, "{:?}", *MATCH);
}

#[test]
fn an_undisturbed_character_is_corrected_on_fewer_than_1_tick_in_1000() {
    for tally in [MATCH.walking, MATCH.riding] {
        assert!(tally.ticks > 5000 && tally.corrections_per_1000_ticks() < 1.0, "{tally:?}");
    }
}

#[test]
fn no_press_is_lost_or_doubled() {
    let [made, lost, doubled] = MATCH.press_counts();
    assert!(made > 1000);
    assert_eq!((lost, doubled), (0, 0));
}

#[test]
fn a_lost_press_and_a_doubled_one_are_both_counted() {
    let (mut figures, jump) = (Figures::new(&CAST), WalkInput { jump: true, ..Default::default() });
    let presses = &mut figures.presses[0];
    for tick in (0..600).step_by(10).map(Tick::new) {
        presses.note_made(tick, &jump, &Buttons::default());
        let times = match tick.get() {
            100 => 0,
            400 => 2,
            _ => 1,
        };
        (1..=times)
            .for_each(|late| presses.note_applied(tick + late, Some((jump, Buttons::default()))));
    }
    assert_eq!(figures.press_counts(), [60, 1, 1]);
}

#[test]
fn input_costs_under_40_kbit_s() {
    assert!((13.0..40.0).contains(&MATCH.input_kbit_s), "{}", MATCH.input_kbit_s);
}

#[test]
fn shots_at_the_displayed_centre_hit_up_to_a_round_trip_of_250_ms() {
    let [near, far] = [50, 250].map(|round_trip_ms| at_the_range(round_trip_ms, true, 90));
    for figures in [&near, &MATCH, &far] {
        assert!(figures.shots > 1000 && figures.hit_percent() >= 99.5, "{figures:?}");
    }
}

#[test]
fn without_compensation_most_miss() {
    for round_trip_ms in [50, 150, 250] {
        let figures = at_the_range(round_trip_ms, false, 20);
        assert!(figures.shots > 200 && figures.hit_percent() < 50.0, "{figures:?}");
    }
}

#[test]
fn the_brawl_uses_every_part() {
    let Figures { rockets, matched_rockets, deaths, effects, rejected_ticks, .. } = *MATCH;
    assert!(matched_rockets > 50 && matched_rockets <= rockets, "{:?}", *MATCH);
    assert!(deaths > 5 && effects > 1000 && rejected_ticks > 0, "{:?}", *MATCH);
}

#[test]
fn warm_ticks_allocate_nothing_on_either_side_even_with_rollbacks() {
    let mut session = Session::new(&options(150), &CAST, true).unwrap();
    session.run(60, true).unwrap();
    let (before, deaths) = (session.figures.brawling, session.figures.deaths);
    assert_eq!(allocations_during(|| session.run(10, true).unwrap()), 0);
    let after = session.figures.brawling;
    assert!(after.corrections > before.corrections && after.replayed_ticks > before.replayed_ticks);
    assert!(session.figures.deaths > deaths);
}
