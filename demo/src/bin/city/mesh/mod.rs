//! `city mesh`: the city on several workers, with a gateway and clients, over loopback.
//!
//! `game`, `worker`, `gateway` and `player` are the game. The rest runs it, harms it and measures it.

mod census;
mod fleet;
mod game;
mod gateway;
mod node;
mod options;
mod player;
mod processes;
mod threads;
mod trial;
mod worker;

use std::io;
use std::time::Duration;

use node::Totals;
pub(crate) use options::{MeshOptions, NodeOptions};
use player::Player;
pub(crate) use processes::run_node;
use trial::Trial;

use crate::Result;
use crate::report::Report;

pub(crate) fn run(options: &MeshOptions) -> Result {
    let faults = u32::from(options.kill_one) + u32::from(options.freeze_one);
    if options.shape.workers <= faults {
        let least = faults + 1;
        return Err(
            format!("a worker must be left, so that takes --workers {least} or more").into()
        );
    }
    let stretch = Duration::from_secs(options.seconds.into()) / (faults + 1);
    let mut trial = Trial::start(options)?;
    trial.play(stretch)?;
    let mut outcome =
        Outcome { calm_corrections: trial.sum(Player::corrections), ..Outcome::default() };
    if options.kill_one {
        outcome.after_kill = trial.kill_one()?;
        trial.play(stretch)?;
    }
    if options.freeze_one {
        outcome.after_freeze = trial.freeze_one()?;
        trial.play(stretch)?;
    }
    outcome.lost = trial.finish()?;
    report(options, &trial, &outcome).print(options.json, io::stdout())?;

    let recoveries = [outcome.after_kill, outcome.after_freeze].iter().flatten().count() as u64;
    let flaws = [
        (outcome.lost, "entities lost"),
        (trial.census.duplicated.len() as u64, "entities duplicated"),
        (u64::from(faults) - recoveries, "recoveries that never came"),
        (trial.sum(|player| player.disconnects), "clients disconnected"),
        (trial.sum(|player| player.despawns), "despawns seen"),
        (
            trial.population.saturating_sub(trial.fewest_shown()) as u64,
            "entities that a client lacks",
        ),
    ];
    let flaws = flaws.iter().filter(|(count, _)| *count > 0);
    let flaws: Vec<_> = flaws.map(|(count, what)| format!("{what}: {count}")).collect();
    if flaws.is_empty() { Ok(()) } else { Err(flaws.join(", ").into()) }
}

#[derive(Default)]
struct Outcome {
    calm_corrections: u64,
    after_kill: Option<Duration>,
    after_freeze: Option<Duration>,
    lost: u64,
}

fn report(options: &MeshOptions, trial: &Trial, outcome: &Outcome) -> Report {
    let (shape, census) = (options.shape, &trial.census);
    let total = |of: fn(Totals) -> u64| trial.rolls.iter().map(|roll| of(roll.totals)).sum();
    let ghosts = trial.living().map(|worker| u64::from(trial.rolls[worker].ghosts)).sum();
    let seconds = |time: Option<Duration>| time.map(|time| time.as_secs_f64());
    let mut report = Report::default();
    report
        .section("The mesh")
        .count("workers", "workers", shape.workers.into())
        .count("entities", "entities, with the players", trial.population as u64)
        .count("ghosts", "ghosts, at the end", ghosts)
        .count("handovers", "handovers", total(|all| all.handovers))
        .count("player_handovers", "handovers of players", total(|all| all.player_handovers))
        .count("checkpoints", "checkpoints", total(|all| all.checkpoints))
        .count("late_ticks", "ticks without a neighbour", total(|all| all.late_ticks))
        .section("By the workers' own lists")
        .count("entities_lost", "entities lost", outcome.lost)
        .count("entities_duplicated", "entities duplicated", census.duplicated.len() as u64)
        .figure(
            "longest_gap_s",
            "longest without a whole tick",
            seconds(Some(census.longest_gap)),
            "s",
        )
        .section("Failures")
        .figure("lease_s", "lease", seconds(Some(shape.lease())), "s")
        .figure("recovery_s", "whole again after the kill", seconds(outcome.after_kill), "s")
        .figure(
            "freeze_recovery_s",
            "whole again after the freeze",
            seconds(outcome.after_freeze),
            "s",
        )
        .count("entities_recovered", "entities from checkpoints", total(|all| all.recovered))
        .count("rejoins", "workers that joined again", total(|all| all.expulsions))
        .count("links_lost", "links that workers lost", total(|all| all.lost_links))
        .section("Seen, by all clients together")
        .count("clients", "clients", options.clients.into())
        .count("client_disconnects", "disconnects", trial.sum(|player| player.disconnects))
        .count("entities_shown", "fewest entities, at the end", trial.fewest_shown() as u64)
        .count("despawns_seen", "despawns", trial.sum(|player| player.despawns))
        .count("corrections", "corrections", trial.sum(Player::corrections))
        .count(
            "corrections_before_faults",
            "corrections before any fault",
            outcome.calm_corrections,
        );
    report
}
