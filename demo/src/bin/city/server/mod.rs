//! Plays a world to its clients, and measures what that costs.

mod commands;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use netcore::city::Player;
use netcore::service::ClientInfo;
use netcore::{ClientId, Event, Instant, NetworkService, Seed, ServerConfig, Side, State, Tick};
use netcore_city::Frame;

use crate::Result;
use crate::admission::{AdmissionOptions, Tickets};
use crate::bots::{Bots, audience};
use crate::cli::MAX_CLIENTS;
use crate::clock::Clock;
use crate::console::remark;
use crate::meter::Meter;
use crate::modes::{Mode, ModeOptions, Servers};
use crate::recording::{CaptureOptions, Recording};
use crate::reel::Reel;
use crate::report::Report;
use crate::score::first_measured_tick;
use crate::show::{self, ChangeView, FINISHED, Show};
use crate::transports::TransportKind;
use crate::view::View;
use crate::workers::Workers;

/// Waking between ticks keeps joining, acknowledgements and resends prompt.
const FRAME_INTERVAL: Duration = Duration::from_millis(5);
/// Every frame visits every connection, so a full server wakes less often, down to once a tick.
const FRAME_INTERVAL_PER_CLIENT: Duration = Duration::from_micros(50);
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
    pub(crate) ticks_played: u32,
    previous: Arc<Frame>,
    /// Read ahead, so that the world's own work never delays a tick.
    upcoming: Option<Arc<Frame>>,
    goodbye_at: Option<Instant>,
    meter: Meter,
    bots: Bots,
    tickets: Tickets,
    recording: Recording,
    pub(crate) address: SocketAddr,
}

impl Server {
    pub(crate) fn start(
        reel: Reel,
        options: &ModeOptions,
        transport: TransportKind,
        address: &str,
        wait_for: u32,
        admission: &AdmissionOptions,
    ) -> Result<Self> {
        options.check()?;
        let workers = Workers::start(options.threads.into())?;
        let (listener, address) = transport.listen(address)?;
        let mut service = NetworkService::new(show::protocol()?, Seed::from_system()?);
        let modes = Servers::install(&mut service, options, &reel, workers.clone())?;
        service.register_fn::<ChangeView>(Side::Server, |modes, ChangeView(metres), context| {
            if let Some(client) = context.sender().client() {
                modes.get(Mode::Replicate).welcome(client, View::Metres(metres));
            }
        })?;
        let bot_count = options.bot_count(&reel)?;
        let mut config = ServerConfig::default();
        config.tick_rate = reel.tick_rate;
        config.max_clients = MAX_CLIENTS as usize + usize::from(bot_count);
        config.connection = show::connection_config();
        let tickets = admission.apply_to(&mut config)?;
        service.start_server(listener, config)?;
        service.set_status_data(options.mode.to_string().as_bytes())?;
        Ok(Self {
            bots: Bots::start(&mut service, bot_count, &tickets)?,
            tickets,
            service,
            recording: Recording::default(),
            modes,
            mode: options.mode,
            clock: Clock::start(),
            wait_for: wait_for as usize,
            show: None,
            ticks_played: 0,
            previous: Arc::default(),
            upcoming: reel.frame(0)?,
            goodbye_at: None,
            meter: Meter::new(
                transport,
                workers,
                first_measured_tick(reel.tick_rate, reel.tick_count),
            ),
            reel,
            address,
        })
    }

    /// Takes clients on one more transport, and returns the address that it got.
    pub(crate) fn listen_too(
        &mut self,
        transport: TransportKind,
        address: &str,
    ) -> Result<SocketAddr> {
        let (listener, address) = transport.listen(address)?;
        self.service.add_transport(listener)?;
        Ok(address)
    }

    pub(crate) fn record(&mut self, options: &CaptureOptions) -> Result {
        self.recording = Recording::start(options, &mut self.service)?;
        Ok(())
    }

    /// Why the oldest client does or does not see the row with this id.
    pub(crate) fn explain(&self, id: u32) -> String {
        match audience(&self.service).next() {
            Some(client) => self.modes.explain(client, id),
            None => "no client is connected".to_owned(),
        }
    }

    pub(crate) fn players(&self) -> impl Iterator<Item = Player> {
        self.modes.players()
    }

    /// Runs to the end. After each frame `observe` gets the server, and may end it.
    pub(crate) fn run(&mut self, mut observe: impl FnMut(&mut Self) -> Result) -> Result {
        while self.service.state() != State::Stopped {
            let now = self.clock.now();
            let played = self.frame(now)?;
            self.meter.busy += self.clock.now() - now;
            self.recording.follow(&mut self.service, false)?;
            observe(self)?;
            if played {
                self.meter.end_tick(&self.service, self.ticks_played, &self.previous, now);
                self.modes.get(self.mode).meddling().inspect(|meddling| self.reel.meddle(meddling));
                self.reel.release_before(self.ticks_played);
                self.upcoming = self.reel.frame(self.ticks_played)?;
                if self.upcoming.is_none() {
                    self.meter.stop(&self.service, now);
                    self.goodbye_at = Some(now + LINGER);
                }
            }
            let tick_at = self.service.next_tick_at();
            let wake_at = now + self.frame_interval();
            self.clock.sleep_until(tick_at.map_or(wake_at, |tick_at| tick_at.min(wake_at)));
        }
        if self.upcoming.is_some() {
            self.meter.stop(&self.service, self.clock.now());
        }
        while self.service.poll(&mut self.modes).is_some() {}
        self.recording.follow(&mut self.service, true)?;
        self.bots.finish()
    }

    pub(crate) fn report(&self) -> Report {
        let mut report = self.meter.report(self.ticks_played);
        report.section("Played").count("bots", "bots", self.bots.count.into());
        self.modes.deeds().add_to(&mut report, "");
        report
    }

    fn frame_interval(&self) -> Duration {
        let is_playing = self.show.is_some() && self.upcoming.is_some();
        let clients = if is_playing { self.service.clients().count() } else { 0 };
        FRAME_INTERVAL.max(FRAME_INTERVAL_PER_CLIENT * clients as u32)
    }

    /// Returns whether it played a tick.
    fn frame(&mut self, now: Instant) -> Result<bool> {
        self.service.receive(now);
        while let Some(event) = self.service.poll(&mut self.modes) {
            match event {
                Event::TransportFailed { transport, error } => {
                    return Err(format!("the {transport} transport failed: {error}").into());
                }
                Event::ClientConnected(client) => self.welcome(client),
                Event::ClientDisconnected(client, _) => self.modes.get(self.mode).forget(client),
                Event::ClientSuspended(client) => remark(&format!("{client} is suspended")),
                Event::ClientResumed(client) => remark(&format!("{client} has resumed")),
                Event::ClientMoved(client) => {
                    if let Some(ClientInfo { peer, transport, .. }) =
                        self.service.client_info(client)
                    {
                        remark(&format!("{client} has moved to {peer}, over {transport}"));
                    }
                }
                _ => {}
            }
        }
        self.dismiss_bots_once_drained();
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

    /// The client may have left again already, which is no fault of the server's.
    fn welcome(&mut self, client: ClientId) {
        let info = self.service.client_info(client);
        let Some(view) = info.and_then(|info| View::from_join_data(&info.join_data)) else {
            self.service.kick(client, "its view is not a distance").ok();
            return;
        };
        self.modes.get(self.mode).welcome(client, view);
        if let Some(show) = &self.show {
            self.service.send_to_client(client, show).ok();
        }
    }

    fn play(&mut self, tick: Tick) -> Result<bool> {
        let is_waiting = self.show.is_none() && audience(&self.service).count() < self.wait_for;
        let is_serving = self.service.state() == State::Serving;
        let Some(frame) = self.upcoming.take_if(|_| is_serving && !is_waiting) else {
            self.modes.get(self.mode).send_unchanged(&mut self.service)?;
            return Ok(false);
        };
        if self.show.is_none() {
            let Reel { tick_count, light_count, .. } = self.reel;
            let light_count = light_count as u32;
            let show = Show { mode: self.mode, first_tick: tick, tick_count, light_count };
            self.service.broadcast_to_clients(self.show.insert(show))?;
        }
        self.modes.get(self.mode).send(&mut self.service, &self.previous, &frame)?;
        self.previous = frame;
        self.ticks_played = self.ticks_played.wrapping_add(1);
        Ok(true)
    }
}
