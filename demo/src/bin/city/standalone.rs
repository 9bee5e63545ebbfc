//! `city server` and `city client`.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use netcore::time::TickRate;
use netcore_city::{Frame, TraceHeader, TraceWriter};

use crate::Result;
use crate::cli::{ClientOptions, ServerOptions};
use crate::client::{Client, FRAME_INTERVAL, Screen};
use crate::clock::Clock;
use crate::console::{read_lines, remark};
use crate::reel::Reel;
use crate::report::say;
use crate::server::Server;
use crate::show::Show;
use crate::transports::Destination;

pub(crate) fn serve(options: &ServerOptions) -> Result {
    let ServerOptions { listen, also, wait_for, console, admission, world, mode, common } = options;
    let reel = Reel::open(world, None)?;
    let mut server = Server::start(reel, mode, common.transport, listen, *wait_for, admission)?;
    server.record(&common.capture)?;
    let mut lines = vec![format!("listening {}", server.address)];
    for Destination { transport, address } in also {
        let address =
            server.listen_too(transport.unwrap_or(common.transport), address)?.to_string();
        lines.push(format!("listening {}", Destination { transport: *transport, address }));
    }
    say(io::stdout(), &lines.join("\n"))?;
    let (commands, mut started) = (console.then(read_lines), false);
    server.run(|server| {
        obey_next(commands.as_ref(), |line| server.obey(line));
        if server.ticks_played > 0 && !std::mem::replace(&mut started, true) {
            say(io::stdout(), "started")?;
        }
        Ok(())
    })?;
    server.report().print(common.json, io::stdout())
}

pub(crate) fn watch(options: &ClientOptions) -> Result {
    let ClientOptions { connect, dump, timeout_ms, console, display, common } = options;
    let mut screen = dump.as_deref().map(Dump::open).transpose()?.unwrap_or(Dump::Nowhere);
    let timeout = Duration::from_millis(*timeout_ms);
    let mut client = Client::connect(common.transport, connect, *display, display.role(), timeout)?;
    client.record(&common.capture)?;
    let (commands, clock) = (console.then(read_lines), Clock::start());
    loop {
        while client.step(clock.now(), &mut screen)?.is_continue() {
            obey_next(commands.as_ref().filter(|_| client.takes_commands()), |line| {
                client.obey(line)
            });
            std::thread::sleep(FRAME_INTERVAL);
        }
        let Some(next) = client.follow_redirect()? else { break };
        // A trace holds one city, so it ends here.
        (client, screen) = (next, Dump::Nowhere);
    }
    if dump.as_deref().is_some_and(is_standard_output) {
        client.report().print(common.json, io::stderr())
    } else {
        client.report().print(common.json, io::stdout())
    }
}

/// A faulty command is answered, and ends nothing.
fn obey_next(commands: Option<&Receiver<String>>, obey: impl FnOnce(&str) -> Result) {
    if let Some(line) = commands.and_then(|commands| commands.try_recv().ok())
        && let Err(error) = obey(&line)
    {
        remark(&format!("cannot `{line}`: {error}"));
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
