//! A small shooter, played by bots at 60 Hz over a simulated network, on virtual time.
//!
//! | file | holds |
//! | --- | --- |
//! | `rules.rs` | the registry, and the step function that both sides run |
//! | `level.rs` | the game's own collision queries |
//! | `server/`, `combat.rs` | the server's tick, death and respawning; hits and grenades |
//! | `client.rs` | a headless client's frame |
//! | `bots.rs` | who plays, and how |
//! | `session.rs`, `figures.rs` | the loop, and what it measures |

mod bots;
mod client;
mod combat;
mod figures;
mod level;
mod rules;
mod server;
mod session;
#[cfg(test)]
mod tests;

use std::process::ExitCode;

use clap::{Parser, value_parser};
use session::Session;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Plays a match between bots over a bad network, and says how well prediction and hits held up.
#[derive(Parser, Clone, Debug)]
struct Options {
    /// The link's delay, there and back
    #[arg(long, default_value_t = 150, value_parser = value_parser!(u64).range(..=2000))]
    round_trip_ms: u64,
    /// How far each datagram's delay varies, either way
    #[arg(long, default_value_t = 20, value_parser = value_parser!(u64).range(..=1000))]
    jitter_ms: u64,
    /// The share of datagrams that are lost, in each direction
    #[arg(long, default_value_t = 5.0, value_parser = percentage)]
    loss_percent: f64,
    /// Decides what the bots do and what the network loses
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The length of the match
    #[arg(long, default_value_t = 180, value_parser = value_parser!(u32).range(1..=86_400))]
    seconds: u32,
    /// End with the main figures as a line of JSON
    #[arg(long)]
    json: bool,
}

fn percentage(text: &str) -> std::result::Result<f64, &'static str> {
    let percent = text.parse().ok().filter(|percent| (0.0..100.0).contains(percent));
    percent.ok_or("it must be at least 0 and under 100")
}

fn main() -> ExitCode {
    let Err(error) = run(&Options::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn run(options: &Options) -> Result {
    let Options { round_trip_ms, jitter_ms, loss_percent, seed, seconds, .. } = *options;
    println!(
        "{seconds} s at 60 Hz: round trip {round_trip_ms} ms, jitter ±{jitter_ms} ms, \
         loss {loss_percent}%, seed {seed}\n"
    );
    let play = |compensates| Session::new(options, &bots::CAST, compensates)?.play(seconds);
    let (figures, uncompensated) = (play(true)?, play(false)?);
    figures.print(&uncompensated);
    if options.json {
        println!("{}", figures.to_json(&uncompensated));
    }
    Ok(())
}
