use super::{Network, running};
use crate::connection::{DisconnectReason, MAX_DATAGRAM_BYTES};
use crate::service::client::Client;
use crate::service::config::check_transport;
use crate::service::server::Server;
use crate::service::{
    ClientConfig, ClientId, Mode, ServerConfig, ServiceError, State, TicketPolicy, UnknownClient,
};
use crate::time::Tick;
use crate::transport::{Description, MemoryNetwork, Transport};

/// Starting and stopping. A service that has stopped can be started again, in any mode.
impl Network {
    /// Starts accepting clients on `transport`.
    pub fn start_server(
        &mut self,
        transport: impl Transport,
        config: ServerConfig,
    ) -> Result<(), ServiceError> {
        config.check()?;
        self.begin(Mode::Server, transport.description())?;
        self.server = Some(Server::new(config, &mut self.shared));
        self.add_transport(transport)
    }

    /// Starts connecting over `transport`. The outcome is an [`Event`](crate::Event).
    pub fn start_client(
        &mut self,
        transport: impl Transport,
        config: ClientConfig,
    ) -> Result<(), ServiceError> {
        config.check()?;
        self.begin(Mode::Client, transport.description())?;
        self.client = Some(Client::new(Box::new(transport), &config, false, &mut self.shared));
        #[cfg(feature = "capture")]
        self.tell_witness(|witness, network| witness.dial(network));
        Ok(())
    }

    /// Starts a server, and a client of its own that joins it within a few frames.
    ///
    /// That client goes the same way as any other and sees the same events, but needs no ticket,
    /// always finds a place, and has no timeout, rate limit or congestion control.
    pub fn start_host(
        &mut self,
        transport: impl Transport,
        server: ServerConfig,
        client: ClientConfig,
    ) -> Result<(), ServiceError> {
        client.check()?;
        self.start_server(transport, server)?;
        self.mode = Mode::Host;
        let private =
            Description::new("local", MAX_DATAGRAM_BYTES).with_reliable(true).with_encrypted(true);
        let memory = MemoryNetwork::with_description(private);
        if let Some(server) = &mut self.server {
            server.add_transport(Box::new(memory.server()), true, &mut self.shared);
        }
        self.client = Some(Client::new(Box::new(memory.client()), &client, true, &mut self.shared));
        Ok(())
    }

    /// Lets a running server accept clients on one more transport.
    pub fn add_transport(&mut self, transport: impl Transport) -> Result<(), ServiceError> {
        check_transport(transport.description())?;
        let server = running(&mut self.server).ok_or(ServiceError::NoServer)?;
        server.add_transport(Box::new(transport), false, &mut self.shared);
        Ok(())
    }

    /// Says goodbye with this text, after every reliable message that was sent has arrived.
    ///
    /// The disconnect events come at once. Keep the frames going until the state is
    /// [`Stopped`](State::Stopped), which usually takes a round trip.
    pub fn stop(&mut self, text: &str) {
        if let Some(server) = &mut self.server {
            server.stop(&DisconnectReason::ServerStopped(text.to_owned()), &mut self.shared);
            self.finish_server_if_done();
        } else if self.client.is_some() {
            let reason =
                self.last_end.get_or_insert(DisconnectReason::Left(text.to_owned())).clone();
            self.step_client(|client, shared| client.leave(reason, shared));
        }
    }

    /// Stops now and releases the transports. What is queued is dropped, and the goodbye may be lost.
    ///
    /// Dropping the service does the same.
    pub fn abort(&mut self) {
        let reason = match self.mode {
            Mode::Client => DisconnectReason::Left(String::new()),
            Mode::Server | Mode::Host => DisconnectReason::ServerStopped(String::new()),
        };
        self.finish_client(self.last_end.clone().unwrap_or(reason));
        if let Some(server) = self.server.take() {
            server.finish(&mut self.shared);
        }
    }

    /// Tells every peer that this side may fall silent, so that the longer timeout applies.
    ///
    /// Flush once before blocking, and set it back afterwards.
    pub fn set_loading(&mut self, loading: bool) {
        self.shared.is_loading = loading;
        let guests = self.server.iter_mut().flat_map(|server| server.guests.iter_mut());
        let endpoints = guests.map(|guest| &mut guest.endpoint);
        for endpoint in endpoints.chain(self.client.as_mut().map(|client| &mut client.endpoint)) {
            endpoint.connection.set_loading(self.shared.now, loading);
        }
    }

    pub(super) fn begin(&mut self, mode: Mode, transport: Description) -> Result<(), ServiceError> {
        if self.state() != State::Stopped {
            return Err(ServiceError::NotStopped(self.state()));
        }
        check_transport(transport)?;
        #[cfg(feature = "metrics")]
        self.shared.meter.start(&self.shared.protocol, mode);
        (self.mode, self.last_end, self.shared.redirection) = (mode, None, None);
        Ok(())
    }
}

/// Running a server.
impl Network {
    /// Begins the next tick if it was due at the latest `receive`. Call it until it returns `None`.
    ///
    /// A server that falls more than half a second behind does not catch up: its timeline slips.
    pub fn next_tick(&mut self) -> Option<Tick> {
        running(&mut self.server)?.schedule.next(self.shared.now)
    }

    /// Begins the next tick now, for an engine that has its own fixed step at the tick rate.
    ///
    /// Returns `None` if no server is running.
    pub fn advance_tick(&mut self) -> Option<Tick> {
        Some(self.server.as_mut()?.schedule.advance(self.shared.now))
    }

    /// Lets in a client that [asked to join](crate::Event::JoinRequested).
    pub fn accept(&mut self, client: ClientId) -> Result<(), UnknownClient> {
        self.server.as_mut().ok_or(UnknownClient(client))?.decide(client, None, &mut self.shared)
    }

    /// Turns away a client that [asked to join](crate::Event::JoinRequested), with this text.
    pub fn reject(&mut self, client: ClientId, text: &str) -> Result<(), UnknownClient> {
        self.server.as_mut().ok_or(UnknownClient(client))?.decide(
            client,
            Some(text),
            &mut self.shared,
        )
    }

    /// Disconnects a client. It still gets the reliable messages sent so far, then this text.
    pub fn kick(&mut self, client: ClientId, text: &str) -> Result<(), UnknownClient> {
        let guest = self.server.as_mut().and_then(|server| server.guests.get_mut(client));
        let guest = guest.filter(|guest| guest.is_connected()).ok_or(UnknownClient(client))?;
        guest.dismiss(DisconnectReason::Kicked(text.to_owned()), &mut self.shared);
        Ok(())
    }

    /// Changes which tickets the running server takes, to rotate keys. Connected clients stay.
    pub fn set_tickets(&mut self, policy: Option<TicketPolicy>) -> Result<(), ServiceError> {
        self.server.as_mut().ok_or(ServiceError::NoServer)?.config.tickets = policy;
        Ok(())
    }
}
