//! Measures each adapter beside its bare back end, on loopback. `docs/adapters.md` has the method.
//!
//! ```sh
//! cargo run --release -p netcore-adapter-bench               # all of them
//! cargo run --release -p netcore-adapter-bench -- udp tcp    # only these
//! ```

mod adapted;
mod bare;
mod pair;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use pair::Pair;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Open = fn() -> Result<Pair>;

const ANY_PORT: &str = "127.0.0.1:0";
/// Each back end's name, and how to open it bare and through its adapter.
const BACK_ENDS: [(&str, Open, Open); 6] = [
    ("udp", bare::udp, adapted::udp),
    ("tcp", bare::tcp, adapted::tcp),
    ("websocket", bare::websocket, adapted::websocket),
    ("laminar", bare::laminar, adapted::laminar),
    ("naia", bare::naia, adapted::naia),
    ("webrtc", bare::webrtc, adapted::webrtc),
];

/// Many runs, each shorter than a time slice, so that some escape whatever else the machine does.
const RUNS: usize = 500;
const THROUGHPUT: Load = Load { burst_messages: 32, round_trips: 2 };
const LATENCY: Load = Load { burst_messages: 1, round_trips: 16 };

/// What one run sends.
#[derive(Clone, Copy)]
struct Load {
    burst_messages: usize,
    round_trips: usize,
}

impl Load {
    /// The seconds that a message takes one way in each pair's best run. The pairs take turns.
    fn best_seconds(self, pairs: &mut [Pair; 2]) -> Result<[f64; 2]> {
        let mut best = [Duration::MAX; 2];
        for _ in 0..RUNS {
            for (pair, best) in pairs.iter_mut().zip(&mut best) {
                let began = Instant::now();
                (0..self.round_trips).try_for_each(|_| pair.round_trip(self.burst_messages))?;
                *best = began.elapsed().min(*best);
            }
        }
        let messages = 2 * self.round_trips * self.burst_messages;
        Ok(best.map(|time| time.as_secs_f64() / messages as f64))
    }
}

fn row(name: &str, bare: Open, adapted: Open) -> Result<String> {
    let mut pairs = [bare()?, adapted()?];
    let [bare_rate, rate] = THROUGHPUT.best_seconds(&mut pairs)?.map(f64::recip);
    let [bare_us, us] = LATENCY.best_seconds(&mut pairs)?.map(|seconds| seconds * 1e6);
    let added_us = us - bare_us;
    Ok(format!("| {name} | {bare_rate:.0} | {rate:.0} | {bare_us:.1} | {us:.1} | {added_us:+.1} |"))
}

fn run(wanted: &[String]) -> Result {
    let known = BACK_ENDS.map(|(name, ..)| name);
    if let Some(unknown) = wanted.iter().find(|name| !known.contains(&name.as_str())) {
        return Err(format!("{unknown} is not one of {}", known.join(", ")).into());
    }
    println!("| | bare, messages/s | adapter, messages/s | bare, µs | adapter, µs | added, µs |");
    println!("| --- | --- | --- | --- | --- | --- |");
    for (name, bare, adapted) in BACK_ENDS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("{}", row(name, bare, adapted).map_err(|error| format!("{name}: {error}"))?);
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    let Err(error) = run(&Vec::from_iter(std::env::args().skip(1))) else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}
