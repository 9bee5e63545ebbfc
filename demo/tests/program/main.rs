//! The `city` program, run as a user runs it, over loopback.
//!
//! These run in real time, perhaps on a busy machine, so they require nothing that depends on speed.

mod captures;
mod census;
mod deployment;
mod errors;
#[path = "../../../adapters/etcd/tests/etcd/server.rs"]
mod etcd;
mod mesh;
mod resume;
mod runs;
mod transports;

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Output, Stdio};

use netcore_city::{City, CityConfig, Frame, TraceHeader, TraceWriter, World};

fn city(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_city"));
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn run(arguments: &[&str]) -> Output {
    city(arguments).output().unwrap()
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

fn name(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// Types a line at a process's console.
fn tell(process: &mut Child, line: &str) {
    writeln!(process.stdin.as_ref().unwrap(), "{line}").unwrap();
}

/// Waits for the next remark that has these words. It reads nothing beyond that line.
#[track_caller]
fn hear(process: &mut Child, words: &str) -> String {
    let mut passed = Vec::new();
    for line in BufReader::with_capacity(1, process.stderr.as_mut().unwrap()).lines() {
        match line.unwrap() {
            line if line.contains(words) => return line,
            line => passed.push(line),
        }
    }
    panic!("it ended without `{words}`, after {passed:?}");
}

/// A small city's frames, and the trace that holds them.
fn record(ticks: u32) -> (Vec<Frame>, Vec<u8>) {
    let mut world = City::new(CityConfig::default().with_entities(100)).unwrap();
    let frames: Vec<_> = (0..ticks).map(|_| world.next_frame().unwrap().unwrap().clone()).collect();
    let trace = trace_of(&frames);
    (frames, trace)
}

fn trace_of(frames: &[Frame]) -> Vec<u8> {
    let (tick_count, light_count) = (Some(frames.len() as u32), frames[0].lights.len());
    let header = TraceHeader { tick_rate_hz: 20, tick_count, light_count };
    let mut writer = TraceWriter::new("memory", Vec::new(), header).unwrap();
    frames.iter().for_each(|frame| writer.write_frame(frame).unwrap());
    writer.finish().unwrap()
}

/// A `city server` on a port that the system picks. Dropping it ends the process.
struct Server {
    process: Child,
    output: BufReader<ChildStdout>,
    address: String,
}

impl Server {
    fn start(arguments: &[&str]) -> Self {
        let mut command = city(&["server", "--listen", "127.0.0.1:0"]);
        let mut process = command.args(arguments).stdin(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        let mut server = Self { process, output, address: String::new() };
        server.address = server.line().strip_prefix("listening ").unwrap().to_owned();
        server
    }

    /// A client of it that has a console, and ends with its figures as JSON.
    fn join(&self, arguments: &[&str]) -> Child {
        let mut command = city(&["client", "--connect", &self.address, "--console", "--json"]);
        command.args(arguments).stdin(Stdio::piped()).spawn().unwrap()
    }

    fn line(&mut self) -> String {
        self.output.by_ref().lines().next().unwrap().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
