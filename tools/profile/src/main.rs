//! `netcore-profile`: says where the bytes of any game's capture go. `docs/capture.md` is its manual.

mod html;
mod json;
mod plot;
mod tables;
mod text;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use netcore::capture::{Capture, Profile};

/// Reports a netcore capture's bytes by message, entity type and field, and its loss and round trip
/// over time. It needs nothing of the game but the file.
#[derive(Debug, Parser)]
#[command(name = "netcore-profile", version)]
struct Cli {
    /// The capture
    file: PathBuf,
    /// Count only this connection, from 0 [default: all of them together]
    #[arg(long, value_name = "N")]
    connection: Option<usize>,
    /// Print JSON, in place of the tables
    #[arg(long)]
    json: bool,
    /// Write one self-contained page with plots, in place of the tables
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// The most rows of each printed table
    #[arg(long, value_name = "N", default_value_t = 20, conflicts_with_all = ["json", "html"])]
    rows: usize,
    /// Print, as JSON, the entities that one connection's client had this far into the capture
    #[arg(long = "entities-at-s", value_name = "SECONDS", value_parser = seconds, conflicts_with_all = ["html", "rows"])]
    entities_at: Option<Duration>,
}

/// What every form of the report is made from.
struct Subject {
    title: String,
    capture: Capture,
    connection: Option<usize>,
    profile: Profile,
}

fn main() -> ExitCode {
    let Err(error) = run(&Cli::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {}", text::printable(&error.to_string()));
    ExitCode::FAILURE
}

fn run(cli: &Cli) -> Result<(), Box<dyn std::error::Error>> {
    let capture = File::open(&cli.file).map_err(Into::into).and_then(Capture::read);
    let capture =
        capture.map_err(|error| format!("cannot read {}: {error}", cli.file.display()))?;
    if let Some(time) = cli.entities_at {
        let entities = capture.entities(cli.connection.unwrap_or(0), time)?;
        return print(&format!("{:#}\n", json::entities(&capture, &entities)));
    }
    let subject = Subject {
        title: cli.file.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        profile: capture.profile(cli.connection)?,
        connection: cli.connection,
        capture,
    };
    if let Some(path) = &cli.html {
        if fs::canonicalize(path)
            .is_ok_and(|path| fs::canonicalize(&cli.file).is_ok_and(|own| own == path))
        {
            return Err("the page would overwrite the capture".into());
        }
        fs::write(path, html::page(&subject))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    match (cli.json, &cli.html) {
        (true, _) => print(&format!("{:#}\n", json::report(&subject))),
        (false, None) => print(&text::report(&subject, cli.rows)),
        (false, Some(_)) => Ok(()),
    }
}

fn print(text: &str) -> Result<(), Box<dyn std::error::Error>> {
    match io::stdout().write_all(text.as_bytes()) {
        // A reader such as `head` has had enough.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => Ok(outcome?),
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or("it must be a number of 0 or more")
}
