//! `city status`: asks a server how it is, without joining.

use std::io;

use clap::Args;
use netcore::Seed;
use netcore::service::StatusQuery;

use crate::Result;
use crate::client::FRAME_INTERVAL;
use crate::clock::Clock;
use crate::report::Report;
use crate::transports::TransportKind;

#[derive(Debug, Args)]
pub(crate) struct StatusOptions {
    /// The server's address
    address: String,
    /// What carries the datagrams
    #[arg(long, value_enum, default_value_t)]
    transport: TransportKind,
    /// Print one line of JSON, in place of the table
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(StatusOptions { address, transport, json }: &StatusOptions) -> Result {
    let mut query = StatusQuery::new(transport.connect(address)?, Seed::from_system()?);
    let clock = Clock::start();
    let status = loop {
        match query.poll(clock.now()) {
            Some(outcome) => break outcome,
            None => std::thread::sleep(FRAME_INTERVAL),
        }
    };
    let status = status.map_err(|reason| format!("no status from {address}: {reason}"))?;
    let round_trip_ms = status.round_trip.as_secs_f64() * 1000.0;
    let mut report = Report::default();
    report
        .section("Status")
        .count("clients", "clients, bots included", status.clients.into())
        .count("max_clients", "places", status.max_clients.into())
        .flag("is_admitting", "admits newcomers", status.is_admitting)
        .count("version", "the game's version", status.version.into())
        .text("data", "the game's own bytes", &status.data)
        .figure("round_trip_ms", "round trip", Some(round_trip_ms), "ms");
    report.print(*json, io::stdout())
}
