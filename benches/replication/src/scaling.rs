//! How the server's time follows the size of the world and the number of its threads.

use std::error::Error;

use crate::DEFAULT;
use crate::measure::percentile;
use crate::ours::Setup;
use crate::runs::{Live, live, replay};
use crate::script::Script;

const CROWD: Setup = Setup { clients: 1000, view_m: Some(200.0), ..DEFAULT };

pub fn worlds() -> Result<(), Box<dyn Error>> {
    let clients = CROWD.clients as f64;
    println!(
        "\nbuilt-in city, {clients} views of 200 m: the server's CPU time in the median tick\n"
    );
    println!("| entities | seen | kbit/s a client | shared µs | µs a client | KiB a client |");
    for entities in [5000, 50_000, 100_000] {
        let script = Script::city(entities, 160)?;
        let Live { recording, seen, .. } = live(&script, CROWD);
        let mut many = replay(&script, CROWD, recording);
        let single = Setup { clients: 1, ..CROWD };
        let one = replay(&script, single, live(&script, single).recording);

        let ticks = many.server_us.iter().zip(&many.server_for_clients_us);
        let shared_us = percentile(&mut Vec::from_iter(ticks.map(|(all, part)| all - part)), 50.0);
        let each_us = percentile(&mut many.server_for_clients_us, 50.0) / clients;
        let each_kib =
            (many.server_bytes_held - one.server_bytes_held) as f64 / 1024.0 / (clients - 1.0);
        let seconds = many.server_us.len() as f64 / f64::from(script.tick_rate_hz);
        let kbit_s = many.bytes as f64 * 8e-3 / seconds / clients;
        println!(
            "| {entities} | {seen} | {kbit_s:.1} | {shared_us:.0} | {each_us:.1} | {each_kib:.0} |"
        );
    }
    Ok(())
}

/// Runs on a recording, so that no client takes a core.
pub fn threads(script: &Script) -> Result<(), Box<dyn Error>> {
    let cores = std::thread::available_parallelism()?.get();
    println!(
        "\n{}, {} views of 200 m: the server's wall time in the median tick\n",
        script.name, CROWD.clients
    );
    println!("| threads | ms | speed-up |");
    let (Live { samples, recording, .. }, mut first_ms) = (live(script, CROWD), None);
    for threads in (0..=cores.ilog2()).map(|power| 1 << power) {
        let mut alone = replay(script, Setup { threads, ..CROWD }, recording.clone());
        assert_eq!(alone.bytes, samples.bytes, "any number of threads sends as much");
        let ms = percentile(&mut alone.server_wall_us, 50.0) / 1e3;
        println!("| {threads} | {ms:.2} | {:.2} |", *first_ms.get_or_insert(ms) / ms);
    }
    Ok(())
}
