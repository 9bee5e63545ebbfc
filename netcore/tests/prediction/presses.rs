//! A press is applied exactly once, and heard exactly once.

use netcore::replication::ReplicationError;

use crate::rig::*;

/// Taps in about this share of frames, and returns how often.
fn tap_for(rig: &mut Rig, seconds: u64, chance: f32) -> usize {
    let mut taps = 0;
    rig.watch(secs(seconds), |rig| {
        rig.clients[0].hold().tap = rig.dice.chance(chance);
        taps += usize::from(rig.clients[0].hold().tap);
    });
    taps
}

#[test]
fn a_press_whose_packet_is_lost_is_applied_once_in_its_own_tick() {
    let (mut rig, runner) = Rig::playing(|_| {});
    rig.clients[0].hold().tap = true;
    rig.frame();
    rig.link().set_incoming(dead());
    rig.frame();
    rig.link().set_incoming(distant());
    rig.run(secs(1));
    assert_eq!(rig.link().incoming_counters().lost_datagrams, 1);
    assert_eq!((rig.body(runner).taps, rig.mispredicted_ticks()), (1, vec![]));
}

#[test]
fn no_press_is_lost_or_doubled_on_any_link_at_any_frame_rate() {
    let links = [poor(), awful(), poor().with_bursts(0.02, 8.0)];
    for (seed, link) in (0..9).zip(links.into_iter().cycle()) {
        let (mut rig, runner) = Rig::playing(|setup| {
            (setup.link, setup.seed) = (link, seed);
            setup.frames_per_second = [30, 60, 144][seed as usize / 3];
        });
        // More than the byte that counts them holds.
        let chance = 15.0 / rig.setup.frames_per_second as f32;
        let taps = tap_for(&mut rig, 30, chance);
        rig.link().set_conditions(distant());
        rig.assert_converges(runner);
        assert!(taps > 300);
        assert_eq!(usize::from(rig.body(runner).taps), taps, "seed {seed}");
        assert!((taps * 9 / 10..=taps).contains(&rig.clients[0].taps_heard()), "seed {seed}");
    }
}

#[test]
fn presses_made_during_a_long_outage_are_each_applied_once_and_never_heard_twice() {
    for (up, down) in [(dead(), distant()), (distant(), dead()), (dead(), dead())] {
        let (mut rig, runner) = Rig::playing(|_| {});
        rig.link().set_incoming(up);
        rig.link().set_outgoing(down);
        let taps = tap_for(&mut rig, 4, 0.3);
        rig.link().set_conditions(distant());
        rig.assert_converges(runner);
        assert_eq!(usize::from(rig.body(runner).taps), taps);
        assert!(
            (5..=taps).contains(&rig.clients[0].taps_heard()),
            "{} of {taps}",
            rig.clients[0].taps_heard()
        );
    }
}

#[test]
fn a_burst_of_presses_in_one_frame_takes_a_tick_each_up_to_the_cap() {
    let (mut rig, runner) = Rig::playing(|_| {});
    let (own, tap) = (&mut rig.clients[0].game.own, Stick { tap: true, ..Stick::default() });
    (0..127).for_each(|_| own.set_input(&tap).unwrap());
    assert!(matches!(own.set_input(&tap), Err(ReplicationError::Full(_))));
    rig.run(secs(3));
    assert_eq!((rig.body(runner).taps, rig.clients[0].taps_heard()), (127, 127));
    assert_eq!(rig.stats().corrections, 0);
}

#[test]
fn a_press_never_crosses_a_change_of_control() {
    for seed in 0..10 {
        let (mut rig, first) = Rig::playing(|setup| (setup.link, setup.seed) = (awful(), seed));
        let (second, client) = (rig.add_runner(), rig.clients[0].id());
        let mut meant = [0, 0];
        for (index, next) in [(1, second), (0, first), (1, second)] {
            // Those that are on their way when control changes are dropped.
            let before = [first, second].map(|entity| rig.body(entity).taps);
            rig.hand(next, client);
            rig.run_until(|rig| {
                rig.clients[0].hold().tap = rig.own().controlled() != Some(next);
                rig.own().controlled() == Some(next)
            });
            rig.run(secs(1));
            let after = [first, second].map(|entity| rig.body(entity).taps);
            // The frame that learns of the change presses for the new entity.
            meant[index] += 1;
            assert_eq!((after[1 - index], after[index]), (before[1 - index], before[index] + 1));
            meant[index] += tap_for(&mut rig, 1, 0.3) as u16;
            rig.run(secs(1));
        }
        assert_eq!([first, second].map(|entity| rig.body(entity).taps), meant, "seed {seed}");
    }
}

#[test]
fn presses_made_without_control_are_not_saved_up() {
    let mut rig = Rig::new(1, |_| {});
    tap_for(&mut rig, 5, 1.0);
    rig.frame();
    let runner = rig.add_player(0);
    rig.assert_converges(runner);
    assert_eq!(rig.body(runner).taps, 0);
}
