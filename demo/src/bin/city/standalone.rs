//! `city server` and `city client`.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use netcore::time::TickRate;
use netcore_city::{Frame, TraceHeader, TraceWriter};

use crate::Result;
use crate::cli::{ClientOptions, ServerOptions};
use crate::client::{Client, FRAME_INTERVAL, Screen};
use crate::clock::Clock;
use crate::reel::Reel;
use crate::report::say;
use crate::server::Server;
use crate::show::Show;

pub(crate) fn serve(options: &ServerOptions) -> Result {
    let ServerOptions { listen, wait_for, world, mode, common } = options;
    let reel = Reel::open(world, None)?;
    let mut server = Server::start(reel, mode, common.transport, listen, *wait_for)?;
    server.record(&common.capture)?;
    say(io::stdout(), &format!("listening {}", server.address))?;
    let mut started = false;
    server.run(|ticks_played| {
        if ticks_played > 0 && !std::mem::replace(&mut started, true) {
            say(io::stdout(), "started")?;
        }
        Ok(())
    })?;
    server.report().print(common.json, io::stdout())
}

pub(crate) fn watch(options: &ClientOptions) -> Result {
    let ClientOptions { connect, dump, timeout_ms, display, common } = options;
    let mut screen = dump.as_deref().map(Dump::open).transpose()?.unwrap_or(Dump::Nowhere);
    let timeout = Duration::from_millis(*timeout_ms);
    let mut client = Client::connect(common.transport, connect, *display, display.role(), timeout)?;
    client.record(&common.capture)?;
    let clock = Clock::start();
    while client.step(clock.now(), &mut screen)?.is_continue() {
        std::thread::sleep(FRAME_INTERVAL);
    }
    if dump.as_deref().is_some_and(is_standard_output) {
        client.report().print(common.json, io::stderr())
    } else {
        client.report().print(common.json, io::stdout())
    }
}

pub(crate) fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-")
}

/// Where a client writes what it shows.
pub(crate) enum Dump {
    Nowhere,
    /// The header waits for the server's word on the tick rate and the lights.
    Opened(String, Box<dyn Write>),
    Writing(TraceWriter<Box<dyn Write>>),
}

impl Dump {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        if is_standard_output(path) {
            return Ok(Self::Opened("standard output".to_owned(), Box::new(io::stdout().lock())));
        }
        let name = path.display().to_string();
        let file = File::create(path).map_err(|error| format!("cannot create {name}: {error}"))?;
        Ok(Self::Opened(name, Box::new(file)))
    }
}

impl Screen for Dump {
    fn begin(&mut self, show: &Show, rate: TickRate) -> Result {
        if let Self::Opened(name, sink) = std::mem::replace(self, Self::Nowhere) {
            // Without a count, the trace is whole wherever the run ends.
            let light_count = show.light_count as usize;
            let header = TraceHeader { tick_rate_hz: rate.hertz(), tick_count: None, light_count };
            *self = Self::Writing(TraceWriter::new(&name, sink, header)?);
        }
        Ok(())
    }

    fn present(&mut self, _: u32, frame: &Frame) -> Result {
        if let Self::Writing(writer) = self {
            writer.write_frame(frame)?;
        }
        Ok(())
    }
}
