//! Lets a layer above stand in for a client's server and its connection.

use std::any::Any;
use std::time::Duration;

use super::Network;
use crate::connection::{Channel, DisconnectReason, parse};
use crate::service::client::Client;
use crate::service::control::Welcome;
use crate::service::event::Envelope;
use crate::service::shared::Intake;
use crate::service::{
    ClientConfig, ClientId, Key, MessageId, Mode, Party, ServiceError, Side, State,
};
use crate::time::{ClockSync, Instant, Tick, TickRate, TickTime};
use crate::transport::{MemoryNetwork, Transport};
use crate::wire::varint;

pub(crate) trait Script: Any + Send {
    /// Takes the place of one `receive`.
    fn play(&mut self, playback: &mut Playback<'_>);

    /// The entities that the client begins with, if it does not begin where its connection did.
    fn baseline(&self) -> Option<&[u8]>;
}

/// What a [`Script`] can do to the client.
pub(crate) struct Playback<'a> {
    network: &'a mut Network,
    intake: &'a mut Intake,
}

impl Network {
    /// Starts a client that waits for the script to let it in.
    pub(crate) fn start_script(&mut self, script: Box<dyn Script>) -> Result<(), ServiceError> {
        self.start_unheard_client()?;
        self.script = Some(script);
        Ok(())
    }

    pub(crate) fn replay_baseline(&self) -> Option<&[u8]> {
        self.script.as_ref()?.baseline()
    }

    pub(super) fn play(&mut self, intake: &mut Intake) {
        if self.state() == State::Stopping {
            return self.abort();
        }
        let Some(mut script) = self.script.take() else { return };
        script.play(&mut Playback { network: self, intake });
        self.script = Some(script);
    }

    pub(super) fn discard_queued(&mut self) {
        if let Some(client) = &mut self.client {
            client.endpoint.connection.discard_queued();
        }
    }

    fn start_unheard_client(&mut self) -> Result<(), ServiceError> {
        let (transport, config) = (MemoryNetwork::new().client(), ClientConfig::default());
        self.begin(Mode::Client, transport.description())?;
        self.client = Some(Client::new(Box::new(transport), &config, true, &mut self.shared));
        Ok(())
    }
}

impl Playback<'_> {
    pub(crate) fn now(&self) -> Instant {
        self.network.shared.now
    }

    /// Whether the game has polled everything so far.
    pub(crate) fn is_polled(&self) -> bool {
        self.network.shared.inbox.is_empty()
    }

    pub(crate) fn has_room(&self) -> bool {
        self.network.shared.can_read(self.intake)
    }

    /// Lets the client in. One that was in leaves and starts again first.
    pub(crate) fn admit(&mut self, id: ClientId, rate: TickRate, features: u32, lacking: &[Key]) {
        let network = &mut *self.network;
        if network.client_id().is_some() {
            network.finish_client(DisconnectReason::Left("the replay seeks".to_owned()));
            network.start_unheard_client().expect("the client has just stopped");
        }
        let Some(client) = &mut network.client else { return };
        client.endpoint.lacking = lacking.to_vec();
        let (features, first_tick) = (features.into(), Tick::default());
        let welcome = Welcome {
            client: id,
            features,
            tick_rate: rate,
            first_tick,
            clock: 0,
            resumption: None,
        };
        client.enter(welcome, &mut network.shared);
    }

    pub(crate) fn set_server_time(&mut self, time: TickTime) {
        let now = self.now();
        if let Some(session) = self.network.client.as_mut().and_then(|own| own.session.as_mut()) {
            session.clock = ClockSync::new(session.tick_rate, now, time, Duration::ZERO);
        }
    }

    pub(crate) fn set_round_trip(&mut self, round_trip: Duration) {
        if let Some(client) = &mut self.network.client {
            client.endpoint.connection.assume_round_trip(round_trip);
        }
    }

    pub(crate) fn deliver(&mut self, channel: Channel, tick: Tick, id: MessageId, payload: &[u8]) {
        let Network { client: Some(client), shared, .. } = self.network else { return };
        let bytes = &mut self.intake.deliveries.bytes;
        let start = bytes.len();
        varint::push(bytes, id.to_wire().into());
        parse::push_run(bytes, payload);
        // Its one complaint is a size over the default limit, which the real peers may have raised.
        client
            .endpoint
            .count_received(&shared.protocol, Side::Client, channel, &bytes[start..])
            .ok();
        if let Some(session) = &mut client.session
            && session.last_tick.is_none_or(|last| tick.is_after(last))
        {
            session.last_tick = Some(tick);
        }
        let envelope = Envelope { sender: Party::Server, channel, tick };
        shared.inbox.push_records(envelope, start..bytes.len());
    }
}
