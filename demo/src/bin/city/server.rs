//! Plays a world to its clients, and measures what that costs.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use netcore::{Event, Instant, NetworkService, Seed, ServerConfig, State, Tick};
use netcore_city::Frame;

use crate::Result;
use crate::cli::MAX_CLIENTS;
use crate::clock::Clock;
use crate::meter::Meter;
use crate::modes::{Mode, ModeOptions, Servers};
use crate::reel::Reel;
use crate::report::Report;
use crate::score::first_measured_tick;
use crate::show::{self, FINISHED, Show};
use crate::transports::TransportKind;

/// The longest sleep between ticks. Waking in between keeps acknowledgements and resends prompt.
const FRAME_INTERVAL: Duration = Duration::from_millis(5);
/// How long the last tick has for arriving, before the goodbye.
const LINGER: Duration = Duration::from_millis(300);

pub(crate) struct Server {
    service: NetworkService<Servers>,
    modes: Servers,
    mode: Mode,
    reel: Reel,
    clock: Clock,
    wait_for: usize,
    show: Option<Show>,
    ticks_played: u32,
    previous: Arc<Frame>,
    /// Read ahead, so that the world's own work never delays a tick.
    upcoming: Option<Arc<Frame>>,
    goodbye_at: Option<Instant>,
    meter: Meter,
    pub(crate) address: SocketAddr,
}

impl Server {
    pub(crate) fn start(
        reel: Reel,
        options: &ModeOptions,
        transport: TransportKind,
        address: &str,
        wait_for: u32,
    ) -> Result<Self> {
        let (listener, address) = transport.listen(address)?;
        let mut service = NetworkService::new(show::protocol()?, Seed::from_system()?);
        let modes = Servers::install(&mut service)?;
        let mut config = ServerConfig::default();
        config.tick_rate = reel.tick_rate;
        config.max_clients = MAX_CLIENTS as usize;
        config.connection = show::connection_config();
        service.start_server(listener, config)?;
        Ok(Self {
            service,
            modes,
            mode: options.mode,
            clock: Clock::start(),
            wait_for: wait_for as usize,
            show: None,
            ticks_played: 0,
            previous: Arc::default(),
            upcoming: reel.frame(0)?,
            goodbye_at: None,
            meter: Meter::new(transport, first_measured_tick(reel.tick_rate, reel.tick_count)),
            reel,
            address,
        })
    }

    /// Runs to the end. After each frame `observe` gets the number of ticks played, and may end it.
    pub(crate) fn run(&mut self, mut observe: impl FnMut(u32) -> Result) -> Result {
        while self.service.state() != State::Stopped {
            let now = self.clock.now();
            let played = self.frame(now)?;
            self.meter.busy += self.clock.now() - now;
            observe(self.ticks_played)?;
            if played {
                self.meter.end_tick(&self.service, self.ticks_played, &self.previous, now);
                self.reel.release_before(self.ticks_played);
                self.upcoming = self.reel.frame(self.ticks_played)?;
                self.goodbye_at = self.upcoming.is_none().then_some(now + LINGER);
            }
            let tick_at = self.service.next_tick_at().filter(|_| self.upcoming.is_some());
            let wake_at = now + FRAME_INTERVAL;
            self.clock.sleep_until(tick_at.map_or(wake_at, |tick_at| tick_at.min(wake_at)));
        }
        Ok(())
    }

    pub(crate) fn report(&self) -> Report {
        self.meter.report(self.ticks_played)
    }

    /// Returns whether it played a tick.
    fn frame(&mut self, now: Instant) -> Result<bool> {
        self.service.receive(now);
        while let Some(event) = self.service.poll(&mut self.modes) {
            match (event, self.show) {
                (Event::TransportFailed { transport, error }, _) => {
                    return Err(format!("the {transport} transport failed: {error}").into());
                }
                // It may have left again already, which is no fault of the server's.
                (Event::ClientConnected(client), Some(show)) => {
                    self.service.send_to_client(client, &show).ok();
                }
                _ => {}
            }
        }
        let played = match self.service.next_tick() {
            Some(tick) => self.play(tick)?,
            None => false,
        };
        if self.goodbye_at.take_if(|at| *at <= now).is_some() {
            self.service.stop(FINISHED);
        }
        self.service.flush(now);
        Ok(played)
    }

    fn play(&mut self, tick: Tick) -> Result<bool> {
        if self.show.is_none() {
            if self.service.clients().count() < self.wait_for {
                return Ok(false);
            }
            let Reel { tick_count, light_count, .. } = self.reel;
            let light_count = light_count as u32;
            let show = Show { mode: self.mode, first_tick: tick, tick_count, light_count };
            self.service.broadcast_to_clients(self.show.insert(show))?;
        }
        let Some(frame) = self.upcoming.take() else { return Ok(false) };
        self.modes.get(self.mode).send(&mut self.service, &self.previous, &frame)?;
        self.previous = frame;
        self.ticks_played = self.ticks_played.wrapping_add(1);
        Ok(true)
    }
}
