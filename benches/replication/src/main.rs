//! Measures replication: its bits and accuracy, its time beside bevy_replicon's, and how it scales.

mod accuracy;
mod measure;
mod meshing;
mod ours;
#[cfg(feature = "peer")]
mod peer;
#[cfg(feature = "peer")]
mod plugin;
mod runs;
mod scaling;
mod script;
mod tape;

use std::error::Error;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, ValueEnum};
use measure::Cost;
use netcore::transport::LinkConditions;
use ours::Setup;
use script::Script;

const DEFAULT: Setup = Setup {
    clients: 1,
    tolerance_m: 0.1,
    view_m: None,
    link: None,
    buffer: Duration::from_millis(100),
    threads: 1,
};

#[derive(Parser)]
#[command(about)]
struct Options {
    /// What to measure. Without any, all of it.
    parts: Vec<Part>,
    /// A CTR1 trace to play instead of the built-in city.
    #[arg(long)]
    trace: Option<PathBuf>,
    /// Seeds the simulated link.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many clients to time.
    #[arg(long, default_value = "64")]
    clients: NonZeroUsize,
    /// Times only netcore's default setting, to profile it.
    #[arg(long)]
    brief: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Part {
    Bits,
    Time,
    Scale,
    Threads,
    Mesh,
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    let script = options.trace.as_deref().map_or_else(|| Script::city(5000, 400), Script::trace)?;
    let wants = |part| options.parts.is_empty() || options.parts.contains(&part);
    if wants(Part::Bits) {
        bits(&script, options.seed);
    }
    if wants(Part::Time) {
        time(&script, &options);
    }
    if wants(Part::Scale) {
        scaling::worlds()?;
    }
    if wants(Part::Threads) {
        scaling::threads(&script)?;
    }
    if wants(Part::Mesh) {
        meshing::workers()?;
    }
    Ok(())
}

fn link(loss: f64, seed: u64) -> Option<(LinkConditions, u64)> {
    let distant = LinkConditions::default()
        .with_delay(Duration::from_millis(50))
        .with_jitter(Duration::from_millis(10));
    Some((distant.with_loss(loss), seed))
}

fn bits(script: &Script, seed: u64) {
    println!("\n{}: one client, a round trip of 100 ms, headers included\n", script.name);
    println!(
        "| tolerance, loss | kbit/s | records a tick | position p99, p99.9 | pop p99 | yaw p99 | wrong | delay |"
    );
    for (tolerance_m, loss) in [(0.1, 0.05), (0.01, 0.0)] {
        let setup = Setup {
            tolerance_m,
            link: link(loss, seed),
            buffer: Duration::from_millis(165),
            ..DEFAULT
        };
        let found = accuracy::accuracy(script, setup);
        println!(
            "| {:.0} cm, {:.0}% | {:.1} | {:.0} | {:.2}, {:.1} cm | {:.2} cm | {:.1}° | {:.3}% | {:.0} ms |",
            tolerance_m * 100.0,
            loss * 100.0,
            found.kbit_s,
            found.records_per_tick,
            found.position_p99_cm,
            found.position_p999_cm,
            found.step_p99_cm,
            found.yaw_p99_degrees,
            found.wrong_percent,
            found.delay_ms,
        );
    }
}

fn time(script: &Script, options: &Options) {
    let (clients, seed) = (options.clients.get(), options.seed);
    println!(
        "\n{}: {clients} clients who see everything, CPU time of the median tick\n",
        script.name
    );
    println!(
        "| | kbit/s a client | server µs: alone, crowded | client µs: alone, crowded | server KiB a client |"
    );
    let row = |name: &str, cost: &dyn Fn(usize) -> Cost| {
        let (
            Cost {
                kbit_s_per_client: kbit_s,
                server_us,
                crowded_server_us,
                client_us,
                server_kib_per_client: kib,
            },
            one,
        ) = (cost(clients), cost(1));
        println!(
            "| {name} | {kbit_s:.0} | {server_us:.0}, {crowded_server_us:.0} | {:.0}, {client_us:.0} | {kib:.0} |",
            one.client_us
        );
    };
    let ours = |setup| move |clients| runs::cost(script, Setup { clients, ..setup });
    row("netcore, 10 cm", &ours(DEFAULT));
    if options.brief {
        return;
    }
    row("netcore, 1 cm", &ours(Setup { tolerance_m: 0.01, ..DEFAULT }));
    row("netcore, 10 cm, 5% loss, 100 ms", &ours(Setup { link: link(0.05, seed), ..DEFAULT }));
    #[cfg(feature = "peer")]
    row("netcore's Bevy plugin, 10 cm", &|clients| plugin::cost(script, clients));
    #[cfg(feature = "peer")]
    row("bevy_replicon, 1 cm", &|clients| peer::cost(script, clients));
}
