//! Follows a server, and shows each tick once the display reaches it.

mod journey;

use std::ops::ControlFlow;
use std::time::Duration;

use journey::Absence;
use netcore::time::TickRate;
use netcore::{
    ClientConfig, ClientId, DisconnectReason, Event, Instant, NetworkService, Party, Seed,
};
use netcore_city::{Frame, Light};

use crate::Result;
use crate::cli::DisplayOptions;
use crate::console::remark;
use crate::modes::{Clients, Deeds, Role};
use crate::recording::{CaptureOptions, Recording};
use crate::report::Report;
use crate::show::{self, FINISHED, Show};
use crate::transports::TransportKind;

/// The sleep between a client's frames.
pub(crate) const FRAME_INTERVAL: Duration = Duration::from_millis(4);
/// As many as a trace may have.
pub(crate) const MAX_LIGHTS: u32 = 1_000_000;
/// So that a client with a long past to fill in still answers its server.
const MAX_TICKS_PER_FRAME: u32 = 200;

/// Whatever takes the frames that a client shows.
pub(crate) trait Screen {
    fn connected(&mut self, _client: ClientId) {}

    /// The server has begun to play. This comes once, before any frame.
    fn begin(&mut self, _show: &Show, _rate: TickRate) -> Result {
        Ok(())
    }

    /// The world's tick `index`, as shown. Every tick comes, from 0 on.
    fn present(&mut self, index: u32, frame: &Frame) -> Result;
}

pub(crate) struct Client {
    service: NetworkService<Clients>,
    modes: Clients,
    recording: Recording,
    transport: TransportKind,
    address: String,
    config: ClientConfig,
    absence: Option<Absence>,
    id: Option<ClientId>,
    display: DisplayOptions,
    role: Role,
    show: Option<Show>,
    tick_rate: TickRate,
    frame: Frame,
    ticks_shown: u32,
    connected_at: Option<Instant>,
    kbit_s: Option<f64>,
    round_trip: Option<Duration>,
}

impl Client {
    pub(crate) fn connect(
        transport: TransportKind,
        address: &str,
        display: DisplayOptions,
        role: Role,
        timeout: Duration,
    ) -> Result<Self> {
        let mut config = ClientConfig::default();
        config.join_data = display.view.to_join_data();
        config.connection = show::connection_config();
        (config.connection.connect_timeout, config.connection.timeout) = (timeout, timeout);
        Self::start(transport, address, display, role, config)
    }

    fn start(
        transport: TransportKind,
        address: &str,
        display: DisplayOptions,
        role: Role,
        config: ClientConfig,
    ) -> Result<Self> {
        let mut service = NetworkService::new(show::protocol()?, Seed::from_system()?);
        let modes = Clients::install(&mut service, role)?;
        service.start_client(transport.connect(address)?, config.clone())?;
        Ok(Self {
            service,
            modes,
            recording: Recording::default(),
            transport,
            address: address.to_owned(),
            config,
            absence: None,
            id: None,
            display,
            role,
            show: None,
            tick_rate: TickRate::default(),
            frame: Frame::default(),
            ticks_shown: 0,
            connected_at: None,
            kbit_s: None,
            round_trip: None,
        })
    }

    pub(crate) fn record(&mut self, options: &CaptureOptions) -> Result {
        self.recording = Recording::start(options, &mut self.service)?;
        Ok(())
    }

    /// Runs one frame, and breaks at the server's goodbye or redirect. Any other end is an error.
    pub(crate) fn step(
        &mut self,
        now: Instant,
        screen: &mut impl Screen,
    ) -> Result<ControlFlow<()>> {
        self.service.receive(now);
        let goodbye = self.handle_events(now, screen);
        self.service.flush(now);
        // A failure is when a capture is wanted most.
        self.recording.follow(&mut self.service, !matches!(goodbye, Ok(None)))?;
        let goodbye = goodbye?;
        self.measure(now);
        if let Some(show) = self.show.filter(|_| self.role != Role::Listener) {
            // After an orderly end nothing more can arrive, so the rest need not wait.
            let finished = show.tick_count.filter(|_| goodbye.as_deref() == Some(FINISHED));
            let due = finished.unwrap_or_else(|| self.ticks_due(&show));
            self.present_until(due, &show, screen)?;
        }
        self.follow_absence(now);
        Ok(if goodbye.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    pub(crate) fn next_tick_to_show(&self) -> Option<u32> {
        (self.role != Role::Listener).then_some(self.ticks_shown)
    }

    pub(crate) fn deeds_seen(&self) -> Deeds {
        self.modes.deeds_seen()
    }

    pub(crate) fn report(&self) -> Report {
        let round_trip_ms = self.round_trip.map(|time| time.as_secs_f64() * 1000.0);
        let mut report = Report::default();
        report
            .section("Received")
            .count("client_id", "its id at the server", self.id.map_or(0, ClientId::get))
            .count("ticks", "ticks shown", self.ticks_shown.into())
            .count("entities", "entities, at the last tick", self.frame.rows.len() as u64)
            .figure("kbit_s", "since connecting, with headers", self.kbit_s, "kbit/s")
            .figure("round_trip_ms", "round trip, at the end", round_trip_ms, "ms");
        self.deeds_seen().add_to(report.section("Seen"), "_seen");
        report
    }

    /// Returns the text of the server's goodbye, if it has come.
    fn handle_events(&mut self, now: Instant, screen: &mut impl Screen) -> Result<Option<String>> {
        let mut goodbye = None;
        while let Some(event) = self.service.poll(&mut self.modes) {
            match event {
                Event::Connected(client) => {
                    screen.connected(client);
                    (self.id, self.connected_at) = (Some(client), Some(now));
                    self.tick_rate = self.service.tick_rate().unwrap_or_default();
                }
                Event::Message(message) if message.is::<Show>() && self.show.is_none() => {
                    let show = message.decode::<Show>()?;
                    self.begin(show, screen)?;
                }
                Event::Disconnected(DisconnectReason::ServerStopped(text)) => goodbye = Some(text),
                Event::Disconnected(DisconnectReason::Redirected) => goodbye = Some(String::new()),
                Event::Suspended => {
                    remark("suspended");
                    self.begin_absence();
                }
                Event::Disconnected(reason) => {
                    return Err(format!("lost the server at {}: {reason}", self.address).into());
                }
                Event::ConnectFailed(reason) => {
                    return Err(format!("cannot connect to {}: {reason}", self.address).into());
                }
                _ => {}
            }
        }
        Ok(goodbye)
    }

    fn begin(&mut self, show: Show, screen: &mut impl Screen) -> Result {
        self.display.check(show.mode)?;
        if show.light_count > MAX_LIGHTS {
            return Err(format!("the server has {} traffic lights", show.light_count).into());
        }
        self.frame.lights = vec![Light::Off; show.light_count as usize];
        self.show = Some(show);
        if self.service.state() == netcore::State::Connected {
            self.modes.get(show.mode).begin(&mut self.service, self.tick_rate)?;
        }
        screen.begin(&show, self.tick_rate)
    }

    /// How many ticks the display's clock has reached.
    fn ticks_due(&mut self, show: &Show) -> u32 {
        let Some(time) = self.modes.get(show.mode).display_time(&self.service) else { return 0 };
        let due = (time.since(show.first_tick.into()) + 1.0) as u32;
        due.min(show.tick_count.unwrap_or(u32::MAX))
            .min(self.ticks_shown.saturating_add(MAX_TICKS_PER_FRAME))
    }

    fn present_until(&mut self, due: u32, show: &Show, screen: &mut impl Screen) -> Result {
        for index in self.ticks_shown..due {
            self.modes.get(show.mode).draw(show.first_tick + index, &mut self.frame);
            screen.present(index, &self.frame)?;
            self.ticks_shown = index + 1;
        }
        Ok(())
    }

    fn measure(&mut self, now: Instant) {
        if let Some((stats, since)) = self.service.stats(Party::Server).zip(self.connected_at) {
            let kbit = self.transport.wire_bytes(stats.received) as f64 * 8.0 / 1000.0;
            self.kbit_s = Some(kbit / (now - since).as_secs_f64());
            self.round_trip = Some(stats.round_trip);
        }
    }
}
