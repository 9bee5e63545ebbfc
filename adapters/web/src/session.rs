//! A client's service: connecting, the frame, messages and statistics.

use netcore::connection::PublicKey;
use netcore::replication::{DisplayConfig, EntityId, Pose};
use netcore::time::TickTime;
use netcore::transport::{LinkConditions, Simulated};
use netcore::{ClientConfig, Instant, NetworkService, Party, Seed};
use wasm_bindgen::prelude::*;

use crate::city::Crowd;
use crate::columns::Scratch;
use crate::definitions::Definitions;
use crate::events;
use crate::game::Game;
use crate::js::{self, Result, milliseconds, object};
use crate::prediction::PredictionOptions;
use crate::transport::{Link, LinkTransport};

#[wasm_bindgen]
extern "C" {
    /// What a client shows as it joins, and how patient it is.
    pub type Credentials;

    #[wasm_bindgen(method, getter)]
    fn ticket(this: &Credentials) -> Option<Vec<u8>>;
    #[wasm_bindgen(method, getter, js_name = joinData)]
    fn join_data(this: &Credentials) -> Option<Vec<u8>>;
    #[wasm_bindgen(method, getter, js_name = pinnedKey)]
    fn pinned_key(this: &Credentials) -> Option<Vec<u8>>;
    #[wasm_bindgen(method, getter)]
    fn features(this: &Credentials) -> Option<u32>;
    #[wasm_bindgen(method, getter, js_name = timeoutMs)]
    fn timeout_ms(this: &Credentials) -> Option<f64>;
}

/// One client, through any number of connections.
#[wasm_bindgen]
#[derive(Debug)]
pub struct Session {
    pub(crate) service: NetworkService<Game>,
    pub(crate) game: Game,
    pub(crate) definitions: Definitions,
    /// The rows behind the latest columns of poses.
    pub(crate) poses: Vec<(EntityId, Pose)>,
    pub(crate) crowd: Crowd,
    pub(crate) scratch: Scratch,
    conditions: LinkConditions,
}

#[wasm_bindgen]
impl Session {
    /// A stopped client. The seed is 32 secret random bytes.
    #[wasm_bindgen(constructor)]
    pub fn new(
        definitions: Definitions,
        seed: &[u8],
        buffer_ms: Option<f64>,
        prediction: Option<PredictionOptions>,
        has_city: bool,
    ) -> Result<Self> {
        let mut display = DisplayConfig::default();
        if let Some(buffer_ms) = buffer_ms {
            display.buffer = js::duration("displayBufferMs", buffer_ms)?;
        }
        let prediction = prediction.map(|options| options.to_config()).transpose()?;
        let seed = Seed::from_bytes(seed.try_into()?);
        let mut service = NetworkService::new(definitions.protocol.clone(), seed);
        let install = if has_city { Game::install_city } else { Game::install_plain };
        let game = install(&mut service, definitions.registry.as_ref(), display, prediction)?;
        let (poses, crowd, scratch, conditions) = Default::default();
        Ok(Self { service, game, definitions, poses, crowd, scratch, conditions })
    }

    /// Starts connecting over a link that is open.
    pub fn start(&mut self, link: Link, credentials: &Credentials, seed: u32) -> Result<()> {
        let mut config = ClientConfig::default();
        config.ticket = credentials.ticket().unwrap_or_default();
        config.join_data = credentials.join_data().unwrap_or_default();
        config.features = credentials.features().unwrap_or_default();
        if let Some(key) = credentials.pinned_key() {
            let key = key.try_into().map_err(|_| JsError::new("pinnedKey must have 32 bytes"))?;
            config.pinned_key = Some(PublicKey::from_bytes(key));
        }
        if let Some(timeout_ms) = credentials.timeout_ms() {
            config.connection.timeout = js::duration("timeoutMs", timeout_ms)?;
            config.connection.connect_timeout = config.connection.timeout;
        }
        let transport = self.transport(link, seed);
        Ok(self.service.start_client(transport, config)?)
    }

    /// Carries the session on over another link that is open.
    #[wasm_bindgen(js_name = resumeOver)]
    pub fn resume_over(&mut self, link: Link, seed: u32) -> Result<()> {
        let transport = self.transport(link, seed);
        Ok(self.service.resume_over(transport)?)
    }

    /// Whether it is suspended, and its link has closed.
    #[wasm_bindgen(js_name = needsTransport)]
    pub fn needs_transport(&self) -> bool {
        self.service.needs_transport()
    }

    /// Where the server has sent it, or `undefined`.
    pub fn redirection(&self) -> JsValue {
        let Some(to) = self.service.redirection() else { return JsValue::UNDEFINED };
        object! {
            address: to.address.as_str(),
            ticket: Some(to.ticket.clone()).filter(|ticket| !ticket.is_empty()),
            pinnedKey: to.pinned_key.map(|key| key.to_bytes().to_vec()),
        }
    }

    /// Says goodbye, after the reliable messages.
    pub fn stop(&mut self, text: &str) {
        self.service.stop(text);
    }

    /// Stops at once.
    pub fn abort(&mut self) {
        self.service.abort();
    }

    /// Has both sides wait longer for each other, or no longer.
    #[wasm_bindgen(js_name = setLoading)]
    pub fn set_loading(&mut self, loading: bool) {
        self.service.set_loading(loading);
    }

    /// Sets the faults of each direction, for this connection and later ones.
    pub fn simulate(&mut self, loss: f64, delay_ms: f64, jitter_ms: f64) -> Result<()> {
        if !(0.0..=1.0).contains(&loss) {
            return Err(JsError::new("loss must be from 0 to 1"));
        }
        self.conditions = LinkConditions::default()
            .with_loss(loss)
            .with_delay(js::duration("delayMs", delay_ms)?)
            .with_jitter(js::duration("jitterMs", jitter_ms)?);
        if let Some(link) = self.service.transport_mut::<Simulated<LinkTransport>>() {
            link.set_conditions(self.conditions);
        }
        Ok(())
    }

    /// Reads what has arrived.
    pub fn receive(&mut self, now_ms: f64) -> Result<()> {
        self.service.receive(instant(now_ms)?);
        Ok(())
    }

    /// The next event or message, or `undefined`.
    pub fn poll(&mut self) -> JsValue {
        while let Some(event) = self.service.poll(&mut self.game) {
            if let Some(object) = events::of_service(&event) {
                return object;
            }
        }
        JsValue::UNDEFINED
    }

    /// Queues an encoded message.
    pub fn send(&mut self, key: u16, bytes: &[u8]) -> Result<()> {
        Ok(self.service.send_to_server(&self.definitions.message(key)?.with_bytes(bytes))?)
    }

    /// Sends what is queued.
    pub fn flush(&mut self, now_ms: f64) -> Result<()> {
        self.service.flush(instant(now_ms)?);
        Ok(())
    }

    /// Whether a message has come that the server sent within the last second.
    #[wasm_bindgen(js_name = isCurrent)]
    pub fn is_current(&self) -> bool {
        let times = self.service.tick().zip(self.service.last_received_tick());
        let age_ticks = times.map(|(now, received)| i64::from(now.since(received)));
        age_ticks.zip(self.tick_rate()).is_some_and(|(age, hertz)| age < hertz.into())
    }

    /// The server's ticks a second.
    #[wasm_bindgen(js_name = tickRate)]
    pub fn tick_rate(&self) -> Option<u32> {
        self.service.tick_rate().map(|rate| rate.hertz())
    }

    /// The server's present, in ticks.
    #[wasm_bindgen(js_name = serverTime)]
    pub fn server_time(&self) -> Option<f64> {
        self.service.server_time().map(ticks)
    }

    /// The game's feature bits that both sides set.
    pub fn features(&self) -> Option<u32> {
        self.service.features(Party::Server)
    }

    /// How the connection is doing, or `undefined`.
    pub fn stats(&self) -> JsValue {
        let Some(stats) = self.service.stats(Party::Server) else { return JsValue::UNDEFINED };
        object! {
            roundTripMs: milliseconds(stats.round_trip),
            jitterMs: milliseconds(stats.jitter),
            loss: stats.loss,
            allowedBitsPerSecond: stats.allowed_bits_per_second as f64,
            sentBytes: stats.sent.bytes as f64,
            sentDatagrams: stats.sent.count as f64,
            receivedBytes: stats.received.bytes as f64,
            receivedDatagrams: stats.received.count as f64,
            lostDatagrams: stats.lost_datagrams as f64,
            resentBytes: stats.resent_bytes as f64,
            reliableQueuedBytes: stats.reliable_queued_bytes as f64,
            droppedMessages: stats.dropped_messages as f64,
            invalidMessages: stats.invalid_messages as f64,
        }
    }
}

impl Session {
    fn transport(&self, link: Link, seed: u32) -> Simulated<LinkTransport> {
        Simulated::new(LinkTransport::new(link), self.conditions, seed.into())
    }
}

fn instant(now_ms: f64) -> Result<Instant> {
    js::duration("the time", now_ms).map(Instant::from)
}

pub(crate) fn ticks(time: TickTime) -> f64 {
    f64::from(time.tick().get()) + time.fraction()
}
