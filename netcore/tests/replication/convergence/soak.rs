//! Hours of faults, joins and leaves. After each spell the network heals, and every client must equal the server.
//!
//! `SOAK="hours=24 clients=32 seeds=1"` runs it for longer, and `first_seed=N` repeats a failure.

use std::time::Duration;

use netcore::replication::ReplicationConfig;
use netcore::time::TickRate;
use netcore::{Party, ServerConfig, State};
use netcore_test_support::{Dice, live_bytes};

use super::script::Script;
use super::{await_equality, faulty_link, schemas};
use crate::rig::*;

const DATAGRAM_BYTES: usize = 1200;

struct Soak {
    rig: Rig,
    script: Script,
    dice: Dice,
    clients: usize,
    joins: u64,
}

fn setting(name: &str, default: f64) -> f64 {
    let given = std::env::var("SOAK").unwrap_or_default();
    let value = given.split(' ').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    value.map_or(default, |value| value.parse().expect("a setting of SOAK is a number"))
}

impl Soak {
    fn new(seed: u64, clients: usize) -> Self {
        let mut dice = Dice::new(seed);
        let (registry, components) = schemas::random_registry(&mut dice);
        let service = with(|service: &mut ServerConfig| {
            service.tick_rate = TickRate::new(10).unwrap();
            // It wraps round in the first minutes.
            service.first_tick = netcore::Tick::new(u32::MAX - 1000);
            service.max_clients = 4 * clients;
            service.grace_period = secs(10);
        });
        let mut rig = Rig::new(registry, ReplicationConfig::default(), service);
        (rig.seed, rig.frame) = (seed << 32, ms(100));
        Self { rig, script: Script::new(components), dice, clients, joins: 0 }
    }

    /// Replaces those that have gone.
    fn fill_up(&mut self) {
        self.rig.clients.retain(|client| client.service.state() != State::Stopped);
        while self.rig.clients.len() < self.clients {
            self.rig.join(perfect());
            self.joins += 1;
        }
    }

    fn upset_a_client(&mut self) {
        let Self { rig, dice, .. } = self;
        let (index, link) = (dice.below(rig.clients.len()), faulty_link(dice, rig, DATAGRAM_BYTES));
        let (now, client) = (rig.now, &mut rig.clients[index]);
        if client.service.state() != State::Connected {
            return;
        }
        match dice.below(40) {
            0 => client.service.stop("bye"),
            1 => client.service.abort(),
            2 => _ = rig.server.service.kick(client.id(), "out"),
            // Long enough for a suspension, or for the end of its grace.
            3 => client
                .link()
                .set_conditions(perfect().with_blackout(now, secs(dice.pick(&[12, 25])))),
            _ => client.link().set_conditions(link),
        }
    }

    fn storm(&mut self) {
        let actions = self.dice.pick(&[1, 4, 12]);
        for _ in 0..self.dice.pick(&[100, 300, 900]) {
            if self.dice.chance(self.clients as f32 / 100.0) {
                self.upset_a_client();
            }
            let Self { rig, script, dice, .. } = self;
            script.forget_the_gone(&rig.server, rig.server.service.clients());
            let count = if script.clients.is_empty() { 0 } else { dice.below(actions + 1) };
            (0..count).for_each(|_| script.act(dice, &mut rig.server));
            script.advance(dice, &mut rig.server);
            rig.tick();
        }
    }

    fn heal(&mut self) {
        let running =
            self.rig.clients.iter_mut().filter(|client| client.service.state() != State::Stopped);
        running.for_each(|client| client.link().set_conditions(perfect()));
        // Until both sides agree on who is there. One that is suspended may be too late to resume.
        self.rig.run_until(|rig| {
            let is_settled = |client: &Client| match client.service.state() {
                State::Connected => {
                    rig.server.service.clients().any(|id| id == client.id())
                        && rig.server.service.is_suspended(client.id()) == Some(false)
                        && client.service.is_suspended(Party::Server) == Some(false)
                }
                state => state == State::Stopped,
            };
            rig.clients.iter().all(is_settled)
        });
        self.fill_up();
        await_equality(&mut self.rig, &self.script, &ReplicationConfig::default());
        self.rig.server.log = Vec::new();
        self.rig.clients.iter_mut().for_each(|client| client.log = Vec::new());
    }
}

/// Names the seed, whatever panics.
struct Blame(u64);

impl Drop for Blame {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the soak failed with first_seed={}", self.0);
        }
    }
}

#[test]
fn clients_equal_the_server_after_every_storm_and_memory_stays_flat() {
    let (length, first_seed) = (
        Duration::from_secs_f64(3600.0 * setting("hours", 0.5)),
        setting("first_seed", 0.0) as u64,
    );
    for seed in (first_seed..).take(setting("seeds", 3.0) as usize) {
        let (_blame, mut soak) = (Blame(seed), Soak::new(seed, setting("clients", 6.0) as usize));
        let (before, mut eighths) = (live_bytes(), [(0, 0); 8]);
        soak.fill_up();
        while let Some((sum, count)) =
            eighths.get_mut((8.0 * soak.rig.now.since_origin().div_duration_f64(length)) as usize)
        {
            soak.storm();
            soak.heal();
            (*sum, *count) = (*sum + live_bytes() - before, *count + 1);
        }
        let kib = eighths.map(|(sum, count)| sum / count.max(1) / 1024);
        println!(
            "seed {seed}: {} joins; mean KiB of the server and its clients in each eighth: {kib:?}",
            soak.joins
        );
        // Queues keep the room of their peaks, which the first half is for.
        assert!(kib[6] + kib[7] <= (kib[3] + kib[4]) * 5 / 4, "{kib:?}");
    }
}
