//! How far ahead a client runs: far enough for its input to be in time, and no further.

use netcore::transport::LinkConditions;

use crate::rig::*;

/// Corrections and ticks in two minutes of input that always changes, and the mean time in
/// milliseconds that input waits on the server.
fn play(link: LinkConditions, (rate, frames_per_second): (u32, u32), seed: u64) -> (u64, u64, f64) {
    let (mut rig, _) = Rig::playing(|setup| {
        (setup.link, setup.seed, setup.frames_per_second) = (link, seed, frames_per_second);
        setup.service.tick_rate = hertz(rate);
    });
    let (before, mut leads) = (rig.stats(), Vec::new());
    rig.watch(secs(120), |rig| {
        rig.clients[0].hold().wiggle(&mut rig.dice);
        leads.push(rig.input_stats().lead_ticks * 1000.0 / f64::from(rate));
    });
    let wait_ms = leads.iter().sum::<f64>() / leads.len() as f64;
    (rig.stats().corrections - before.corrections, rig.stats().ticks - before.ticks, wait_ms)
}

#[test]
fn on_a_poor_link_changing_input_is_corrected_on_fewer_than_1_tick_in_1000() {
    for rates in [(60, 30), (60, 60), (60, 144), (20, 30), (20, 60), (20, 144)] {
        let (corrections, ticks, wait_ms) = play(poor(), rates, 1);
        println!("{rates:?}: {corrections} corrections in {ticks} ticks, {wait_ms:.0} ms");
        assert!(corrections * 1000 < ticks, "{rates:?}: {corrections} in {ticks}");
        assert!(wait_ms < if rates.1 == 30 { 150.0 } else { 100.0 }, "{rates:?}: {wait_ms} ms");
    }
}

#[test]
fn on_a_clean_link_input_hardly_waits_and_is_never_corrected() {
    for rates in [(60, 60), (60, 144), (20, 60)] {
        let (corrections, _, wait_ms) = play(distant(), rates, 1);
        assert!(corrections == 0 && wait_ms < 45.0, "{rates:?}: {corrections}, {wait_ms} ms");
    }
}

#[test]
fn a_server_that_reads_only_once_a_tick_gets_its_input_in_time() {
    for rate in [20, 60] {
        let (mut rig, _) =
            Rig::playing(|setup| (setup.link, setup.service.tick_rate) = (poor(), hertz(rate)));
        rig.server_frame = secs(1) / rate;
        rig.wiggle(secs(60));
        let stats = rig.input_stats();
        assert!(stats.missed_ticks * 1000 < stats.timely_ticks, "{stats:?}");
    }
}

#[test]
fn on_a_poor_link_input_shows_by_the_next_frame() {
    let (mut rig, runner) = Rig::playing(|setup| setup.link = poor());
    let mut at_once = 0;
    for _ in 0..200 {
        let before = rig.clients[0].x(runner);
        rig.clients[0].hold().push[0] = 50;
        rig.frame();
        at_once += usize::from(rig.clients[0].x(runner) > before);
        rig.frame();
        assert!(rig.clients[0].x(runner) > before);
        assert_eq!(rig.body(runner).place[0], before, "the server cannot know yet");
        rig.clients[0].hold().push[0] = 0;
        rig.run(ms(500));
    }
    // The others fall in a frame in which no tick begins.
    assert!(at_once > 170, "{at_once}");
}

/// Checks that for ten seconds all input is in time, and none waits long.
#[track_caller]
fn assert_in_step(rig: &mut Rig) {
    let before = (rig.input_stats().missed_ticks, rig.stats().corrections);
    rig.watch(secs(10), |rig| {
        rig.clients[0].hold().wiggle(&mut rig.dice);
        assert!((0.0..6.0).contains(&rig.input_stats().lead_ticks), "{:?}", rig.input_stats());
    });
    assert_eq!((rig.input_stats().missed_ticks, rig.stats().corrections), before);
}

#[test]
fn a_client_whose_clock_is_1_percent_out_stays_in_step() {
    for pace in [0.99, 1.01] {
        let mut rig = Rig::new(1, |_| {});
        rig.clients[0].pace = pace;
        rig.add_player(0);
        rig.wiggle(secs(120));
        assert_in_step(&mut rig);
        assert_eq!(rig.input_stats().missed_ticks, 0);
    }
}

#[test]
fn a_client_gets_back_in_step_when_the_round_trip_goes_from_20_to_300_ms_and_back() {
    let (mut rig, runner) = Rig::playing(|setup| setup.link = perfect().with_delay(ms(10)));
    for one_way_ms in [150, 10] {
        let missed = rig.input_stats().missed_ticks;
        rig.link().set_conditions(perfect().with_delay(ms(one_way_ms)));
        rig.wiggle(secs(8));
        assert!(rig.input_stats().missed_ticks - missed < 90, "{:?}", rig.input_stats());
        assert_in_step(&mut rig);
    }
    rig.assert_converges(runner);
}

#[test]
fn a_client_that_stalls_for_seconds_does_little_work_and_is_soon_back_in_step() {
    let (mut rig, runner) = Rig::playing(|_| {});
    rig.wiggle(secs(1));
    rig.clients[0].is_stalled = true;
    rig.run(secs(4));
    (rig.clients[0].is_stalled, rig.clients[0].hold().tap) = (false, true);
    rig.clear_logs();
    rig.frame();
    assert!((1..=32).contains(&rig.clients[0].turns.len()));
    rig.wiggle(secs(1));
    assert_in_step(&mut rig);
    rig.assert_converges(runner);
    assert_eq!((rig.body(runner).taps, rig.clients[0].taps_heard()), (1, 1));
}

#[test]
fn a_client_waits_for_a_server_whose_timeline_has_slipped() {
    let (mut rig, runner) = Rig::playing(|_| {});
    rig.server.is_stalled = true;
    rig.wiggle(secs(2));
    (rig.server.is_stalled, rig.clients[0].hold().tap) = (false, true);
    rig.wiggle(secs(15));
    assert_in_step(&mut rig);
    rig.assert_converges(runner);
    assert_eq!(rig.body(runner).taps, 1);
}

#[test]
fn a_round_trip_longer_than_the_buffer_of_input_still_settles() {
    let (mut rig, runner) = Rig::playing(|setup| setup.link = perfect().with_delay(ms(700)));
    rig.wiggle(secs(10));
    let missed = rig.input_stats().missed_ticks;
    rig.wiggle(secs(5));
    assert_eq!(rig.input_stats().missed_ticks, missed);
    rig.assert_converges(runner);
}
