//! Packets that no honest peer would send.

use std::rc::Rc;

use netcore::Tick;
use netcore::prediction::InputStats;
use netcore::replication::EntityId;
use netcore::wire::BitWriter;
use netcore_test_support::Dice;
use netcore_test_support::live_bytes;

use crate::raw::{Bare, Puppet, STATE};
use crate::rig::*;

/// One frame, in which the first press of `tap` has been made.
fn tap_packet(tick: Tick, control: u8) -> Vec<u8> {
    let mut buffer = [0; 16];
    let mut writer = BitWriter::new(&mut buffer);
    let header =
        [(u64::from(tick.get() as u16), 16), (control.into(), 8), (1, 1), (1, 5), (0b011, 3)];
    let frame = [(1, 1), (0, 4), (1, 1), (1, 8), (0, 2), (0, 1)];
    header
        .into_iter()
        .chain(frame)
        .for_each(|(value, bits)| writer.write_bits(value, bits).unwrap());
    writer.finish().to_vec()
}

struct Intruder {
    rig: Rig,
    client: Bare,
    runner: EntityId,
}

impl Intruder {
    /// It has its runner under control number 1.
    fn new() -> Self {
        let mut rig = Rig::new(0, |setup| setup.link = perfect());
        let (mut client, runner) = (Bare::joining(&mut rig), rig.add_runner());
        rig.hand(runner, client.service.client_id().unwrap());
        client.play(&mut rig, 2);
        Self { rig, client, runner }
    }

    fn tap(&mut self, ticks_ahead: i32, control: u8) {
        let tick = self.rig.server.service.tick().unwrap() + ticks_ahead as u32;
        self.client.send_input(&tap_packet(tick, control));
    }

    fn play(&mut self, frames: u32) -> (InputStats, u16) {
        self.client.play(&mut self.rig, frames);
        self.client.heard.clear();
        self.rig.clear_logs();
        let stats = self.rig.server.game.inputs.stats(self.client.service.client_id().unwrap());
        (stats.unwrap(), self.rig.body(self.runner).taps)
    }
}

#[test]
fn input_stamped_far_in_the_future_or_the_past_is_dropped_and_counted() {
    let mut intruder = Intruder::new();
    let mut flood = |frames| {
        for frame in 0..frames {
            [70 + frame * 50, -70 - frame * 50]
                .into_iter()
                .for_each(|ticks| intruder.tap(ticks, 1));
            intruder.play(1);
        }
        live_bytes()
    };
    assert_eq!(flood(300), flood(600), "no buffer grows");
    let (stats, taps) = intruder.play(100);
    assert_eq!((stats.untimely_packets, taps), (1800, 0));

    intruder.tap(64, 1);
    assert_eq!((intruder.play(60).1, intruder.play(10).1), (0, 1));
}

#[test]
fn input_for_an_entity_that_the_client_does_not_own_is_dropped_and_counted() {
    let mut intruder = Intruder::new();
    intruder.tap(2, 0);
    intruder.play(5);
    intruder.rig.world().set_owner(intruder.runner, None).unwrap();
    intruder.play(2);
    (0..4).for_each(|control| intruder.tap(2, control));
    let (stats, taps) = intruder.play(10);
    assert_eq!((stats.foreign_packets, taps), (5, 0));
}

#[test]
fn input_over_the_rate_limit_is_dropped_and_counted_and_wins_no_tick() {
    let mut intruder = Intruder::new();
    for _ in 0..100 {
        (1..=10).for_each(|ticks| intruder.tap(ticks, 1));
        intruder.play(1);
    }
    let (stats, taps) = intruder.play(0);
    let admitted = 1000 - stats.rate_limited_packets;
    assert!(admitted.abs_diff(64 + 4 * 99) <= 4, "{admitted}");
    assert!(stats.timely_ticks + stats.missed_ticks <= 101 && taps == 1);
}

fn damaged(dice: &mut Dice, honest: &[u8]) -> Vec<u8> {
    let mut packet = honest.to_vec();
    let kept = dice.pick(&[usize::MAX, usize::MAX, 4, 0]);
    if kept < packet.len() {
        packet.truncate(kept);
        packet.extend((0..dice.below(40)).map(|_| dice.bits() as u8));
    }
    for _ in 0..dice.below(4).min(packet.len()) {
        let place = dice.below(packet.len());
        packet[place] ^= 1 << dice.below(8);
    }
    packet
}

#[test]
fn random_input_gives_a_server_no_panic() {
    let (mut intruder, dice) = (Intruder::new(), &mut Dice::new(1));
    for _ in 0..5000 {
        let honest = tap_packet(intruder.rig.server.service.tick().unwrap() + 2, 1);
        (0..3).for_each(|_| intruder.client.send_input(&damaged(dice, &honest)));
        intruder.play(1);
    }
    let (stats, _) = intruder.play(0);
    assert!(stats.malformed_packets > 5000 && stats.timely_ticks > 1000, "{stats:?}");
}

#[test]
fn damaged_states_give_a_client_no_panic_no_impossible_value_and_no_endless_frame() {
    let Intruder { mut rig, mut client, runner } = Intruder::new();
    let lift = rig.world().spawn(LIFT).unwrap();
    rig.world().set(lift, &Winch::default()).unwrap();
    for tick in 0..30 {
        let Node { game: Game { world, inputs, .. }, service, .. } = &mut rig.server;
        if tick % 10 == 5 {
            let mut step = inputs.step(service, world).unwrap();
            let shot = step.spawn(BULLET, runner, tick).unwrap();
            step.set(shot, &Flight { x: 1.0, ticks_left: 12 }).unwrap();
        }
        client.send_input(&tap_packet(service.tick().unwrap(), 1));
        client.play(&mut rig, 1);
    }
    let states = client.take(STATE);

    // The game's own step may fail on a state that it never made.
    let setup = with(|setup: &mut Setup| {
        setup.simulate = Rc::new(|step, turns| {
            let is_tame = |body: &Body| body.taps.max(body.shots) < u16::MAX;
            step.each(
                |step, entity, body: &mut Body| {
                    if is_tame(body) { Ok(()) } else { step.despawn(entity) }
                },
            )?;
            step.each(|_, _, winch: &mut Winch| {
                winch.turns %= 1000;
                Ok(())
            })?;
            simulate(step, turns).or(Ok(()))
        })
    });
    let (mut unusable, mut poses) = (0, 0);
    for seed in 0..200 {
        let (dice, mut puppet) = (&mut Dice::new(seed), Puppet::new(&setup));
        for honest in &states {
            for packet in [honest.clone(), damaged(dice, honest)] {
                puppet.client.hold().fire = dice.chance(0.2);
                let steps = |client: &Node| {
                    client.game.own.stats().ticks + client.game.own.stats().replayed_ticks
                };
                let before = steps(&puppet.client);
                puppet.tick(Some(&packet));
                assert!(steps(&puppet.client) - before <= 32);
                let Game { view, own, .. } = &puppet.client.game;
                for (entity, pose) in own.poses(view) {
                    assert!(pose.position.iter().all(|part| part.is_finite()), "seed {seed}");
                    assert!(
                        own.get::<Body>(entity).is_none_or(|body| body.place[0].abs() <= 4000.0)
                    );
                    poses += 1;
                }
            }
        }
        unusable += puppet.client.game.own.stats().unusable_packets;
    }
    assert!(unusable > 1000 && poses > 1000, "{unusable}, {poses}");
}
