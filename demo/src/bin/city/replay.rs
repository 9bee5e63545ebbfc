//! `city replay`: plays a capture through the same modes as a live client's.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::mpsc::TryRecvError;
use std::time::Duration;

use clap::Args;
use netcore::capture::{Capture, Replay};
use netcore::{Event, Instant, Message, NetworkService, Seed, Tick};
use netcore_city::{Frame, Light};

use crate::Result;
use crate::cli::{positive, seconds};
use crate::client::{MAX_LIGHTS, Screen};
use crate::clock::Clock;
use crate::console::read_lines;
use crate::modes::{Clients, Mode, Role};
use crate::report::{Report, say};
use crate::show::{self, Show};
use crate::standalone::{Dump, is_standard_output};

/// Of the capture's time, at any speed, so that a slow machine slows down and skips nothing.
const MAX_FRAME: Duration = Duration::from_millis(16);
const BUFFER: Duration = Duration::from_millis(160);

/// While it plays, it takes the lines `pause`, `play`, `speed X` and `seek S` on standard input.
#[derive(Debug, Args)]
pub(crate) struct ReplayOptions {
    /// A capture that `--capture` made
    file: PathBuf,
    /// Which of its connections to play, from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    connection: usize,
    /// How many times as fast to play, up to 1,000
    #[arg(long, value_name = "X", default_value_t = 1.0, value_parser = positive)]
    speed: f64,
    /// Begin this far into the capture
    #[arg(long = "from-s", value_name = "S", default_value = "0", value_parser = seconds)]
    from: Duration,
    /// Write each tick as it is shown, as a CTR1 trace; `-` is standard output
    #[arg(long, value_name = "FILE")]
    dump: Option<PathBuf>,
    /// End with the figures as one line of JSON, in place of the table
    #[arg(long)]
    json: bool,
}

struct Player {
    service: NetworkService<Clients>,
    modes: Clients,
    show: Show,
    screen: Dump,
    frame: Frame,
    /// None until the display has begun, as after a seek.
    next_tick: Option<Tick>,
    ticks_shown: u32,
}

pub(crate) fn run(options: &ReplayOptions) -> Result {
    let capture = File::open(&options.file).map_err(Into::into).and_then(Capture::read);
    let capture =
        capture.map_err(|error| format!("cannot read {}: {error}", options.file.display()))?;
    let mut player = Player::start(&capture, options)?;
    if !capture.is_complete() {
        say(io::stderr(), "the capture is cut short, and plays to its last whole frame")?;
    }
    let (commands, clock, mut now, mut told_s) =
        (read_lines(), Clock::start(), Instant::ZERO, None);
    while !player.replay().is_at_end() {
        match commands.try_recv() {
            Ok(line) => obey(&line, player.replay())
                .or_else(|error| say(io::stderr(), &error.to_string()))?,
            // Nobody is left to say `play`.
            Err(TryRecvError::Disconnected) => player.replay().set_paused(false),
            Err(TryRecvError::Empty) => {}
        }
        let (began, step) = (clock.now(), MAX_FRAME.div_f64(player.replay().speed().max(1.0)));
        now += step;
        player.step(now)?;
        let position_s = player.replay().position().as_secs();
        if player.next_tick.is_some() && told_s.replace(position_s) != Some(position_s) {
            say(io::stderr(), &format!("{position_s} s: {} entities", player.frame.rows.len()))?;
        }
        clock.sleep_until(began + if player.replay().is_paused() { MAX_FRAME } else { step });
    }
    // Nothing more can arrive, so the rest need not wait.
    player.service.last_received_tick().map_or(Ok(()), |last| player.show_until(last))?;

    let is_piped = options.dump.as_deref().is_some_and(is_standard_output);
    let out: Box<dyn Write> =
        if is_piped { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    let mut report = Report::default();
    report.section("Replayed").count("ticks", "ticks shown", player.ticks_shown.into()).count(
        "entities",
        "entities, at the last tick",
        player.frame.rows.len() as u64,
    );
    player.modes.deeds_seen().add_to(report.section("Seen"), "_seen");
    report.print(options.json, out)
}

impl Player {
    fn start(capture: &Capture, options: &ReplayOptions) -> Result<Self> {
        let mut service = NetworkService::new(show::protocol()?, Seed::from_system()?);
        let modes = Clients::install(&mut service, Role::Viewer(BUFFER))?;
        service.start_replay(capture, options.connection)?;
        let show = show_of(capture, options.connection)?;
        let screen = options.dump.as_deref().map_or(Ok(Dump::Nowhere), Dump::open)?;
        let frame = Frame::default();
        let mut player =
            Self { service, modes, show, screen, frame, next_tick: None, ticks_shown: 0 };
        player.replay().set_speed(options.speed)?;
        player.replay().seek(options.from);
        player.screen.begin(&show, capture.connections()[options.connection].tick_rate)?;
        Ok(player)
    }

    fn replay(&mut self) -> &mut Replay {
        self.service.replay_mut().expect("nothing here stops it")
    }

    fn step(&mut self, now: Instant) -> Result {
        self.service.receive(now);
        while let Some(event) = self.service.poll(&mut self.modes) {
            if let Event::Connected(_) = event {
                let rate = self.replay().connection().tick_rate;
                self.modes.get(self.show.mode).begin(&mut self.service, rate)?;
                self.frame.lights = vec![Light::Off; self.show.light_count as usize];
                self.next_tick = None;
            }
        }
        self.service.flush(now);
        let time = self.modes.get(self.show.mode).display_time(&self.service);
        time.map_or(Ok(()), |time| self.show_until(time.tick()))
    }

    fn show_until(&mut self, last: Tick) -> Result {
        let Show { mode, first_tick, tick_count, .. } = self.show;
        // A file can make its clock jump by years, and such a gap is not filled in.
        let first = self.next_tick.filter(|&next| last.since(next) < 1000).unwrap_or(last);
        for tick in (0..=last.since(first)).map(|count| first + count as u32) {
            self.next_tick = Some(tick + 1);
            if tick_count.is_none_or(|count| (tick.since(first_tick) as u32) < count) {
                self.modes.get(mode).draw(tick, &mut self.frame);
                self.screen.present(self.ticks_shown, &self.frame)?;
                self.ticks_shown += 1;
            }
        }
        Ok(())
    }
}

/// The server says this once, so a rolling capture may have lost it, and with it the lights' count.
fn show_of(capture: &Capture, connection: usize) -> Result<Show> {
    let is_batch = |id| id == netcore::city::TrafficBatch::ID;
    match capture.messages(connection)?.find(|message| message.id == Show::ID) {
        Some(message) => match netcore::wire::decode::<Show>(message.payload)? {
            show if show.light_count <= MAX_LIGHTS => Ok(show),
            show => Err(format!("the capture has {} traffic lights", show.light_count).into()),
        },
        None if capture.messages(connection)?.any(|message| is_batch(message.id)) => {
            Err("mode broadcast spawns by messages, and the capture begins after them".into())
        }
        None => Ok(Show {
            mode: Mode::Replicate,
            first_tick: Tick::default(),
            tick_count: None,
            light_count: 0,
        }),
    }
}

fn obey(line: &str, replay: &mut Replay) -> Result {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        [] => {}
        ["pause"] => replay.set_paused(true),
        ["play"] => replay.set_paused(false),
        ["speed", speed] => replay.set_speed(positive(speed)?)?,
        ["seek", time] => replay.seek(seconds(time)?),
        _ => return Err("the commands are `pause`, `play`, `speed X` and `seek S`".into()),
    }
    Ok(())
}
