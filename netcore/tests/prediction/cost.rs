//! Bytes and allocations, with encryption on.

use netcore::{MessageId, Party};
use netcore_test_support::allocations_during;

use crate::rig::*;

const IPV4_AND_UDP_BYTES: u64 = 28;

#[test]
fn mouse_look_costs_under_40_kbit_s_on_the_wire_at_any_frame_rate() {
    let rates = [(60, 30), (60, 60), (60, 144), (60, 500), (30, 144), (20, 60), (20, 500)];
    let kbit_s = rates.map(|(rate, frames_per_second)| {
        let (mut rig, _) = Rig::playing(|setup| {
            (setup.link, setup.frames_per_second, setup.service.tick_rate) =
                (poor(), frames_per_second, hertz(rate));
        });
        let wire_bytes = |rig: &mut Rig| {
            let counters = rig.link().incoming_counters();
            counters.offered_bytes + IPV4_AND_UDP_BYTES * counters.offered_datagrams
        };
        let (before, per_frame) = (wire_bytes(&mut rig), 1.0 / frames_per_second as f32);
        rig.watch(secs(20), |rig| {
            // The view turns by up to 300 degrees a second, and keys change four times a second.
            let (stick, dice) = (rig.clients[0].hold(), &mut rig.dice);
            let push = stick.push;
            if dice.chance(120.0 * per_frame) {
                stick.wiggle(dice);
            }
            stick.yaw = netcore::wire::Angle16::from_bits(stick.yaw.to_bits().wrapping_add(1));
            stick.push = if dice.chance(4.0 * per_frame) { stick.push } else { push };
            stick.tap = dice.chance(4.0 * per_frame);
        });
        assert_eq!(rig.input_stats().rate_limited_packets, 0);
        (wire_bytes(&mut rig) - before) as f64 * 8.0 / 20_000.0
    });
    println!("{rates:?}: {kbit_s:.1?} kbit/s");
    assert!(kbit_s.iter().all(|kbit_s| (10.0..40.0).contains(kbit_s)), "{kbit_s:?}");
}

/// How many states and inputs the first client has had and sent.
fn packets(rig: &Rig) -> u64 {
    let traffic = rig.clients[0].service.message_traffic(Party::Server);
    let ours = traffic.filter(|traffic| [5, 6].map(MessageId::library).contains(&traffic.id));
    ours.map(|traffic| traffic.sent.count + traffic.received.count).sum()
}

#[test]
fn both_sides_are_silent_while_there_is_nothing_to_predict() {
    for seed in 0..5 {
        let mut rig = Rig::new(1, |setup| (setup.link, setup.seed) = (awful(), seed));
        rig.wiggle(secs(1));
        assert_eq!(packets(&rig), 0);
        for _ in 0..2 {
            let runner = rig.add_player(0);
            rig.wiggle(secs(2));
            rig.assert_converges(runner);
            rig.world().despawn(runner).unwrap();
            rig.wiggle(secs(1));
            let before = packets(&rig);
            rig.wiggle(secs(3));
            assert_eq!((packets(&rig), rig.own().time()), (before, None));
            assert!(before > 200);
        }
    }
}

#[test]
fn a_warm_tick_allocates_nothing_on_either_side_with_rollbacks_and_spawns() {
    for forced_rollback_ticks in [0, 4] {
        let (mut rig, runner) = Rig::playing(|setup| {
            (setup.link, setup.prediction.forced_rollback_ticks) = (poor(), forced_rollback_ticks)
        });
        rig.join();
        rig.add_player(1);
        let (bot, lift) = (rig.add_runner(), rig.world().spawn(LIFT).unwrap());
        rig.world().set(lift, &Winch::default()).unwrap();
        rig.server.game.inputs.set_validator(|review| review.get::<Stick>().is_some());
        let mut poses = 0;
        let mut play = |rig: &mut Rig, seconds, fire_chance| {
            rig.watch(secs(seconds), |rig| {
                rig.clear_logs();
                let stick = rig.clients[0].hold();
                stick.wiggle(&mut rig.dice);
                stick.fire = rig.dice.chance(fire_chance);
                rig.server.game.inputs.drive(bot, stick).unwrap();
                if rig.dice.chance(0.2) {
                    rig.disturb(runner, |body| body.place[0] += 0.1);
                }
                poses += rig.own().poses(&rig.clients[0].game.view).count();
            });
        };
        // A queue stops growing once it has seen its peak.
        rig.link().set_conditions(awful().with_delay(ms(200)));
        play(&mut rig, 15, 0.4);
        rig.link().set_conditions(poor());
        play(&mut rig, 20, 0.4);
        let before = (rig.stats().corrections, rig.body(runner).shots);
        assert_eq!(allocations_during(|| play(&mut rig, 20, 0.15)), 0);
        assert!(
            rig.stats().corrections > before.0 + 100 && rig.body(runner).shots > before.1 + 100
        );
        assert!(poses > 30_000);
    }
}
