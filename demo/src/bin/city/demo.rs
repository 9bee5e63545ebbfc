//! `city demo`: a server on this thread, and its clients on others, over loopback.

use std::io;
use std::num::NonZero;
use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use netcore::ClientId;
use netcore_city::Frame;

use crate::Result;
use crate::cli::DemoOptions;
use crate::client::{Client, Screen};
use crate::clock::Clock;
use crate::modes::{Deeds, Mode, Role};
use crate::reel::Reel;
use crate::report::say;
use crate::score::{Score, first_measured_tick};
use crate::server::Server;
use crate::view::{Camera, View};

const CITY_SECONDS: f64 = 10.0;
/// Long enough for thousands of clients to queue for their handshakes.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(10);
/// A game's frame. Thousands of clients on one thread cannot poll their sockets more often.
const FRAME_INTERVAL: Duration = Duration::from_millis(16);

pub(crate) fn run(options: &DemoOptions) -> Result {
    let DemoOptions { clients, viewers, explain, world, mode, display, common } = options;
    display.check(mode.mode)?;
    if explain.is_some() && mode.mode != Mode::Replicate {
        return Err(
            format!("mode {} sends everything, so it has nothing to --explain", mode.mode).into()
        );
    }
    let reel = Reel::open(world, Some(CITY_SECONDS))?;
    let progress = progress_bar(options, &reel)?;

    let hertz = reel.tick_rate.hertz();

    // One core is left for the server.
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let threads = (cores - 1).clamp(1, *clients as usize);
    let mut audiences: Vec<_> = (0..threads).map(|_| Audience::new(reel.clone())).collect();
    let mut server =
        Server::start(reel, mode, common.transport, "127.0.0.1:0", *clients, &Default::default())?;
    let address = server.address.to_string();
    for index in 0..*clients as usize {
        let role = if index < *viewers as usize { display.role() } else { Role::Listener };
        let mut client =
            Client::connect(common.transport, &address, *display, role, CLIENT_TIMEOUT)?;
        if index == 0 {
            client.record(&common.capture)?;
        }
        let seat = Seat { view: display.view, camera: None };
        audiences[index % threads].clients.push((client, seat));
    }

    // The first failure stops everyone, and is the one to report.
    let failure = OnceLock::new();
    let proceed = || failure.get().map_or(Ok(()), |_| Err("stopped".into()));
    let note = |outcome: Result| outcome.unwrap_or_else(|error| drop(failure.set(error)));
    thread::scope(|scope| {
        for audience in &mut audiences {
            scope.spawn(|| note(audience.watch(proceed)));
        }
        let mut explained_s = 0;
        note(server.run(|server| {
            progress.set_position(server.ticks_played.into());
            let played_s = server.ticks_played / hertz;
            if let Some(id) =
                explain.filter(|_| std::mem::replace(&mut explained_s, played_s) != played_s)
            {
                progress.suspend(|| {
                    say(io::stderr(), &format!("{played_s} s: {}", server.explain(id)))
                })?;
            }
            proceed()
        }));
    });
    progress.finish_and_clear();
    if let Some(error) = failure.into_inner() {
        return Err(error);
    }

    let (mut score, mut seen) = (Score::default(), Deeds::default());
    for audience in &audiences {
        score.merge(&audience.scorer.score);
        seen += audience.seen;
    }
    let mut report = server.report();
    seen.add_to(report.section("Seen, by all viewers together"), "_seen");
    score.add_to(&mut report);
    report.count("viewers", "clients that were compared", (*viewers.min(clients)).into());
    report.print(common.json, io::stdout())
}

/// It draws on standard error, and only if that is a terminal.
fn progress_bar(options: &DemoOptions, reel: &Reel) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{msg} [{wide_bar}] tick {pos} of {len}")?;
    let bar = ProgressBar::new(reel.tick_count.unwrap_or_default().into());
    let message = format!("Streaming the city to {} clients", options.clients);
    Ok(bar.with_style(style.progress_chars("=> ")).with_message(message))
}

/// The clients of one thread.
struct Audience {
    clients: Vec<(Client, Seat)>,
    scorer: Scorer,
    /// By the clients that have finished.
    seen: Deeds,
}

impl Audience {
    fn new(truth: Reel) -> Self {
        let first_tick = first_measured_tick(truth.tick_rate, truth.tick_count);
        let scorer = Scorer { truth, first_tick, score: Score::default() };
        Self { clients: Vec::new(), scorer, seen: Deeds::default() }
    }

    fn watch(&mut self, proceed: impl Fn() -> Result) -> Result {
        let clock = Clock::start();
        while !self.clients.is_empty() {
            proceed()?;
            let needed = self.clients.iter().filter_map(|(client, _)| client.next_tick_to_show());
            self.scorer.truth.release_before(needed.min().unwrap_or(u32::MAX));
            let began = clock.now();
            for index in (0..self.clients.len()).rev() {
                let (client, seat) = &mut self.clients[index];
                let mut screen = ScoredScreen { seat, scorer: &mut self.scorer };
                if client.step(clock.now(), &mut screen)?.is_break() {
                    self.seen += self.clients.swap_remove(index).0.deeds_seen();
                }
            }
            clock.sleep_until(began + FRAME_INTERVAL);
        }
        Ok(())
    }
}

/// Compares each shown tick with the world's own frame of that tick.
struct Scorer {
    truth: Reel,
    first_tick: u32,
    score: Score,
}

/// What the scorer knows of one client.
struct Seat {
    view: View,
    /// Retraces the path of the one that the server has for this client.
    camera: Option<Camera>,
}

struct ScoredScreen<'a> {
    seat: &'a mut Seat,
    scorer: &'a mut Scorer,
}

impl Screen for ScoredScreen<'_> {
    fn connected(&mut self, client: ClientId) {
        self.seat.camera = Camera::new(client, self.seat.view);
    }

    fn present(&mut self, index: u32, shown: &Frame) -> Result {
        let Some(truth) = self.scorer.truth.frame(index)? else { return Ok(()) };
        if let Some(camera) = &mut self.seat.camera {
            camera.follow(&truth);
        }
        if index >= self.scorer.first_tick {
            let Scorer { truth: reel, score, .. } = self.scorer;
            score.compare(&truth, shown, self.seat.camera.as_ref(), |id| reel.was_taken(id));
        }
        Ok(())
    }
}
