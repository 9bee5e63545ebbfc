//! The `city` program: streams a city from a server to its clients. `docs/demo.md` is its manual.

mod admission;
mod bots;
mod cli;
mod client;
mod clock;
mod console;
mod demo;
mod mesh;
mod meter;
mod modes;
mod recording;
mod reel;
mod replay;
mod report;
mod score;
mod server;
mod show;
mod standalone;
mod status;
mod transports;
mod view;
mod web;
mod workers;

use std::process::ExitCode;

use clap::Parser;
use cli::{Cli, Command};

/// Every error is one line, which is all that the program says of it.
type Error = Box<dyn std::error::Error + Send + Sync>;
type Result<T = ()> = std::result::Result<T, Error>;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command.unwrap_or(Command::Demo(cli.demo)) {
        Command::Demo(options) => demo::run(&options),
        Command::Server(options) => standalone::serve(&options),
        Command::Client(options) => standalone::watch(&options),
        Command::Status(options) => status::run(&options),
        Command::Replay(options) => replay::run(&options),
        Command::Web(options) => web::serve(&options),
        Command::Mesh(options) => mesh::run(&options),
        Command::MeshNode(options) => mesh::run_node(&options),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    // Part of the text may be the peer's.
    eprintln!("error: {}", error.to_string().replace(char::is_control, " "));
    ExitCode::FAILURE
}
