//! The part of a service that does not depend on the game's state.

mod deployment;
mod encoder;
mod lifecycle;
#[cfg(feature = "replication")]
mod lines;
#[cfg(feature = "mesh")]
mod meshed;
#[cfg(feature = "metrics")]
mod metered;
#[cfg(feature = "capture")]
mod playback;
mod query;
mod send;
#[cfg(feature = "capture")]
mod witness;

use std::fmt;
use std::ops::ControlFlow;

pub(crate) use encoder::Encoder;
#[cfg(feature = "replication")]
pub(crate) use lines::{Line, Lines};
#[cfg(feature = "capture")]
pub(crate) use {
    playback::{Playback, Script},
    witness::Witness,
};

use super::client::Client;
use super::endpoint::Endpoint;
use super::server::Server;
use super::shared::{Intake, Shared};
use super::{Event, Incoming, Mode, Party, Protocol};
use crate::connection::{DisconnectReason, Seed};
use crate::time::Instant;

/// Starts, stops, sends and answers questions.
///
/// A [`NetworkService`](super::NetworkService) and a receiver's [`Context`](super::Context) both
/// dereference to this, so a function that takes `&mut Network` works from either.
pub struct Network {
    shared: Shared,
    server: Option<Server>,
    client: Option<Client>,
    mode: Mode,
    encoder: Encoder,
    last_end: Option<DisconnectReason>,
    #[cfg(feature = "capture")]
    pub(crate) witness: Option<Box<dyn Witness>>,
    #[cfg(feature = "capture")]
    pub(crate) script: Option<Box<dyn Script>>,
}

impl Network {
    pub(super) fn new(protocol: Protocol, seed: Seed) -> Self {
        Self {
            shared: Shared::new(protocol, seed),
            server: None,
            client: None,
            mode: Mode::Server,
            encoder: Encoder::default(),
            last_end: None,
            #[cfg(feature = "capture")]
            witness: None,
            #[cfg(feature = "capture")]
            script: None,
        }
    }

    pub(crate) fn protocol(&self) -> &Protocol {
        &self.shared.protocol
    }

    pub(super) fn set_protocol(&mut self, protocol: Protocol) {
        self.shared.protocol = protocol;
    }

    pub(super) fn receive(&mut self, now: Instant, intake: &mut Intake) {
        self.shared.begin_receive(now, intake);
        #[cfg(feature = "capture")]
        if self.script.is_some() {
            return self.play(intake);
        }
        if let Some(server) = &mut self.server {
            server.receive(&mut self.shared, intake);
        }
        self.step_client(|client, shared| client.receive(shared, intake));
        self.finish_server_if_done();
    }

    pub(super) fn flush(&mut self, now: Instant) {
        self.shared.set_time(now);
        #[cfg(feature = "capture")]
        {
            self.tell_witness(|witness, network| witness.flush(network));
            if self.script.is_some() {
                return self.discard_queued();
            }
        }
        if let Some(server) = &mut self.server {
            server.flush(&mut self.shared);
        }
        self.step_client(Client::flush);
        #[cfg(feature = "metrics")]
        self.publish_metrics();
        self.finish_server_if_done();
    }

    #[inline]
    pub(super) fn next_message<'a>(&mut self, bytes: &'a [u8]) -> Option<Incoming<'a>> {
        let message = self.shared.inbox.pop_message(&self.shared.protocol, bytes)?;
        #[cfg(feature = "capture")]
        self.tell_witness(|witness, network| witness.event(network, &Event::Message(message)));
        Some(message)
    }

    pub(super) fn next_event(&mut self) -> Option<Event<'static>> {
        let event = self.shared.inbox.pop_event()?;
        if let Event::ClientConnected(id) = event
            && let Some(guest) = self.server.as_mut().and_then(|server| server.guests.get_mut(id))
        {
            guest.announce();
        }
        #[cfg(feature = "capture")]
        self.tell_witness(|witness, network| witness.event(network, &event));
        Some(event)
    }

    /// Counts a message that the game pulled and could not decode, as a receiver's would be counted.
    pub fn note_invalid_message(&mut self, sender: Party) {
        let endpoint = match sender {
            Party::Server => self.client.as_mut().map(|client| &mut client.endpoint),
            Party::Client(id) => {
                let guest = self.server.as_mut().and_then(|server| server.guests.get_mut(id));
                guest.map(|guest| &mut guest.endpoint)
            }
        };
        if let Some(Endpoint { connection, .. }) = endpoint {
            connection.note_invalid_message();
        }
    }

    fn step_client(
        &mut self,
        step: impl FnOnce(&mut Client, &mut Shared) -> ControlFlow<DisconnectReason>,
    ) {
        let outcome = self.client.as_mut().map(|client| step(client, &mut self.shared));
        if let Some(ControlFlow::Break(reason)) = outcome {
            self.finish_client(reason);
        }
    }

    fn finish_client(&mut self, reason: DisconnectReason) {
        #[cfg(feature = "capture")]
        drop(self.script.take());
        if let Some(client) = self.client.take() {
            self.last_end.get_or_insert_with(|| reason.clone());
            #[cfg(feature = "metrics")]
            let client = self.meter_last(client, &reason);
            client.finish(reason, &mut self.shared);
        }
    }

    fn finish_server_if_done(&mut self) {
        if self.server.as_ref().is_some_and(Server::is_done) {
            self.abort();
        }
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        // A panic in a transport must not be followed by a second call into it.
        if !std::thread::panicking() {
            self.abort();
        }
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Network");
        fields.field("mode", &self.mode()).field("state", &self.state()).finish_non_exhaustive()
    }
}

/// The server, unless there is none or it is stopping.
fn running(server: &mut Option<Server>) -> Option<&mut Server> {
    server.as_mut().filter(|server| !server.stopping)
}
