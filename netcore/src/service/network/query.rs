use std::any::Any;

use super::Network;
use crate::connection::{Channel, ConnectionStats, DisconnectReason, PublicKey};
use crate::service::catalog::Key;
use crate::service::client::Session;
use crate::service::endpoint::Endpoint;
use crate::service::server::Guest;
use crate::service::{
    ClientId, ClientInfo, Message, MessageTraffic, MessageType, Mode, Party, Recipient, State,
};
use crate::time::{Instant, Tick, TickRate, TickTime};
use crate::transport::{Peer, Transport};

/// What the service is doing, and with whom.
impl Network {
    /// What it is doing. A host reports its server's state.
    pub fn state(&self) -> State {
        match (&self.server, &self.client) {
            (Some(server), _) if server.stopping => State::Stopping,
            (Some(_), _) => State::Serving,
            (None, Some(client)) => client.state(),
            (None, None) => State::Stopped,
        }
    }

    /// What it was started as, unless it is stopped.
    pub fn mode(&self) -> Option<Mode> {
        (self.state() != State::Stopped).then_some(self.mode)
    }

    /// Why this side's client is no longer connected, or never got in. A new start clears it.
    pub fn disconnect_reason(&self) -> Option<&DisconnectReason> {
        self.last_end.as_ref()
    }

    /// The id of this side's own client, once it is in.
    pub fn client_id(&self) -> Option<ClientId> {
        self.session().map(|session| session.id)
    }

    /// The server's connected clients, suspended ones too, oldest first.
    pub fn clients(&self) -> impl Iterator<Item = ClientId> {
        self.listed_guests().map(|guest| guest.id)
    }

    /// What the server knows of a client, from its first event until its last has been polled.
    pub fn client_info(&self, client: ClientId) -> Option<&ClientInfo> {
        let present = self.guest(client).filter(|guest| guest.holds_a_place());
        present.map(|guest| &*guest.info).or_else(|| self.shared.departed.get(&client))
    }

    /// The running server's key, for clients to pin.
    pub fn public_key(&self) -> Option<PublicKey> {
        self.server.as_ref().map(|server| server.key.public_key())
    }

    /// The first running transport of type `T`, to reach what it offers beyond [`Transport`].
    pub fn transport_mut<T: Transport>(&mut self) -> Option<&mut T> {
        let servers = self.server.iter_mut().flat_map(|server| server.transports());
        let client = self.client.as_mut().filter(|_| self.mode == Mode::Client);
        servers
            .chain(client.map(|client| &mut client.transport))
            .find_map(|boxed| downcast(&mut **boxed))
    }

    fn session(&self) -> Option<&Session> {
        self.client.as_ref()?.session.as_ref()
    }

    fn guest(&self, client: ClientId) -> Option<&Guest> {
        self.server.as_ref()?.guests.get(client)
    }

    fn listed_guests(&self) -> impl Iterator<Item = &Guest> {
        let guests = self.server.iter().flat_map(|server| server.guests.iter());
        guests.filter(|guest| guest.is_listed())
    }

    fn endpoint(&self, party: Party) -> Option<&Endpoint> {
        match party {
            Party::Server => self.client.as_ref().map(|client| &client.endpoint),
            Party::Client(id) => {
                self.guest(id).filter(|guest| guest.holds_a_place()).map(|guest| &guest.endpoint)
            }
        }
    }
}

/// Ticks and time.
impl Network {
    /// The server's current tick: its own, or a client's estimate of it.
    pub fn tick(&self) -> Option<Tick> {
        let own = self.server.as_ref().map(|server| server.schedule.tick());
        own.or_else(|| self.server_time().map(TickTime::tick))
    }

    /// The server's timeline now: its own, or a client's estimate, which never runs backwards.
    pub fn server_time(&self) -> Option<TickTime> {
        let own = self.server.as_ref().map(|server| server.schedule.time(self.shared.now));
        own.or_else(|| self.session().map(|session| session.clock.time()))
    }

    /// The server's tick rate, which a client learns when it gets in.
    pub fn tick_rate(&self) -> Option<TickRate> {
        let own = self.server.as_ref().map(|server| server.config.tick_rate);
        own.or_else(|| self.session().map(|session| session.tick_rate))
    }

    /// The time that the latest `receive` or `flush` was given.
    pub fn now(&self) -> Instant {
        self.shared.now
    }

    /// When the running server's next tick is due, so that it knows how long it may sleep.
    ///
    /// A server that is stopping has no next tick.
    pub fn next_tick_at(&self) -> Option<Instant> {
        self.server.as_ref().filter(|server| !server.stopping)?.schedule.next_due()
    }

    /// The newest tick from which this side's client has received a message.
    pub fn last_received_tick(&self) -> Option<Tick> {
        self.session()?.last_tick
    }
}

/// One connection. Each of these answers `None`, or nothing, for a party that is not there.
impl Network {
    /// Round trip, jitter, loss and totals.
    pub fn stats(&self, party: impl Into<Party>) -> Option<ConnectionStats> {
        Some(self.endpoint(party.into())?.connection.stats())
    }

    /// Messages and bytes for each message type.
    pub fn message_traffic(&self, party: impl Into<Party>) -> impl Iterator<Item = MessageTraffic> {
        self.endpoint(party.into())
            .into_iter()
            .flat_map(|endpoint| endpoint.traffic(self.protocol()))
    }

    /// How many more bytes of messages the next flush can send without dropping any.
    pub fn send_budget_bytes(&self, party: impl Into<Party>) -> Option<usize> {
        let party = party.into();
        let capacity_bytes = match party {
            Party::Server => self.client.as_ref()?.transport.send_capacity_bytes(Peer::Server),
            Party::Client(id) => self.server.as_ref()?.send_capacity_bytes(self.guest(id)?),
        };
        Some(self.endpoint(party)?.connection.budget_bytes(self.shared.now, capacity_bytes))
    }

    /// The largest message that this channel carries to the recipient, or to all of them.
    pub fn max_message_bytes(&self, channel: Channel, to: Recipient) -> Option<usize> {
        let limit = |endpoint: &Endpoint| endpoint.connection.max_message_bytes(channel);
        match to {
            Recipient::Server => self.endpoint(Party::Server).map(limit),
            Recipient::Client(id) => self.endpoint(id.into()).map(limit),
            Recipient::AllClients | Recipient::AllClientsExcept(_) => {
                let own_limit = self.server.as_ref()?.max_message_bytes(channel);
                Some(
                    self.listed_guests()
                        .map(|guest| limit(&guest.endpoint))
                        .fold(own_limit, usize::min),
                )
            }
        }
    }

    /// The game's feature bits that both sides set.
    pub fn features(&self, party: impl Into<Party>) -> Option<u32> {
        self.endpoint(party.into()).map(|endpoint| endpoint.features as u32)
    }

    /// Whether both sides have the message type, which only an optional one may not.
    pub fn shares<T: Message>(&self, party: impl Into<Party>) -> Option<bool> {
        self.shares_type(&MessageType::of::<T>(), party)
    }

    /// As [`shares`](Self::shares), for a type that is described at run time.
    pub fn shares_type(&self, kind: &MessageType, party: impl Into<Party>) -> Option<bool> {
        let endpoint = self.endpoint(party.into())?;
        Some(self.protocol().index_of(kind).is_some_and(|index| endpoint.peer_has(index)))
    }

    /// Whether a message with this id is in the protocol, and may travel to `side`.
    #[cfg(feature = "replication")]
    pub(crate) fn admits(&self, id: crate::MessageId, side: crate::Side) -> bool {
        self.protocol().find(id).is_some_and(|(_, kind)| kind.direction.reaches(side))
    }

    /// The optional definitions that the party does not have.
    #[cfg_attr(not(feature = "replication"), expect(dead_code))]
    pub(crate) fn lacking(&self, party: Party) -> &[Key] {
        self.endpoint(party).map_or(&[], |endpoint| &endpoint.lacking)
    }

    /// Whether the party [says that it is loading](Self::set_loading).
    pub fn is_loading(&self, party: impl Into<Party>) -> Option<bool> {
        self.endpoint(party.into()).map(|endpoint| endpoint.connection.peer_is_loading())
    }

    /// Whether the party is away, and may yet [resume](crate::ServerConfig::grace_period).
    pub fn is_suspended(&self, party: impl Into<Party>) -> Option<bool> {
        self.endpoint(party.into()).map(|endpoint| endpoint.connection.is_suspended())
    }
}

/// Sees through a transport that was already boxed when it was handed in.
fn downcast<T: Transport>(transport: &mut dyn Transport) -> Option<&mut T> {
    let any: &mut dyn Any = transport;
    if any.is::<T>() {
        return any.downcast_mut();
    }
    downcast(&mut **any.downcast_mut::<Box<dyn Transport>>()?)
}
