//! The client side of a service.

mod comeback;

use std::ops::ControlFlow::{self, Break, Continue};

use comeback::Comeback;

use super::catalog::Catalog;
use super::control::{Control, Join, OUT_OF_TURN, Welcome};
use super::endpoint::Endpoint;
use super::event::Envelope;
use super::shared::{Input, Intake, Shared};
use super::{ClientConfig, ClientId, Event, Party, Side, State};
use crate::connection::{
    Channel, ClockReading, Connection, ConnectionConfig, Deliveries, Dialer, DisconnectReason,
    Pass, PublicKey,
};
use crate::time::{ClockSync, Instant, Tick, TickRate, TickTime};
use crate::transport::{Peer, Transport};
use crate::wire::DecodeError;

pub(super) struct Client {
    pub(super) transport: Box<dyn Transport>,
    pub(super) endpoint: Endpoint,
    pub(super) session: Option<Session>,
    /// Present until there are keys.
    dialer: Option<Dialer>,
    /// Present once it is in, if the server lets it resume.
    comeback: Option<Box<Comeback>>,
    config: ConnectionConfig,
    pinned_key: Option<PublicKey>,
    is_local: bool,
    began_at: Option<Instant>,
    sent_catalog: bool,
    /// The game has been told of the end, and only the goodbye remains.
    leaving: bool,
}

/// What a client has once it is in.
pub(super) struct Session {
    pub(super) id: ClientId,
    pub(super) tick_rate: TickRate,
    pub(super) clock: ClockSync,
    pub(super) last_tick: Option<Tick>,
    first_tick: Tick,
}

/// `Break` ends the connection, for this reason.
type Step = ControlFlow<DisconnectReason>;

impl Client {
    pub(super) fn new(
        transport: Box<dyn Transport>,
        config: &ClientConfig,
        is_local: bool,
        shared: &mut Shared,
    ) -> Self {
        let description = transport.description();
        let mut connection = Connection::new(&config.connection, description, !is_local);
        connection.set_loading(shared.now, shared.is_loading);
        let join = Join {
            version: shared.protocol.version(),
            features: config.features.into(),
            fingerprint: Catalog::of(&shared.protocol).fingerprint(),
            ticket: &config.ticket,
            join_data: &config.join_data,
        };
        connection.send_control(&Control::Join(join).to_record());
        shared.inbox.push_event(Event::Started(Side::Client));
        Self {
            transport,
            endpoint: Endpoint::new(connection, &shared.protocol),
            session: None,
            dialer: Some(Dialer::new(
                &config.connection,
                description,
                config.pinned_key,
                &mut shared.entropy,
            )),
            comeback: None,
            config: config.connection.clone(),
            pinned_key: config.pinned_key,
            is_local,
            began_at: None,
            sent_catalog: false,
            leaving: false,
        }
    }

    pub(super) fn state(&self) -> State {
        match self.session {
            _ if self.leaving => State::Stopping,
            Some(_) => State::Connected,
            None => State::Connecting,
        }
    }

    pub(super) fn receive(&mut self, shared: &mut Shared, intake: &mut Intake) -> Step {
        let now = shared.now;
        let began_at = *self.began_at.get_or_insert(now);
        let was_able_to_read = shared.can_read(intake);
        let mut count = 0;
        while let Some(input) = shared.read(&mut *self.transport, &mut count, intake).transpose() {
            match input {
                Ok(Input::Datagram(_)) => self.take_datagram(shared, intake)?,
                Ok(Input::Closed(_)) if self.is_unanswered() => {
                    return Break(DisconnectReason::NoAnswer);
                }
                Ok(Input::Closed(_)) => self.lose_transport(String::new(), shared)?,
                Err(error) => self.lose_transport(error.to_string(), shared)?,
            }
        }
        let expired = match &mut self.session {
            Some(session) => {
                session.clock.advance(now);
                was_able_to_read && self.endpoint.connection.has_expired(now)
            }
            None => !self.is_local && now - began_at >= self.config.connect_timeout,
        };
        match expired {
            false => Continue(()),
            true if self.is_unanswered() => Break(DisconnectReason::NoAnswer),
            true => self.expire(shared),
        }
    }

    fn is_unanswered(&self) -> bool {
        self.dialer.as_ref().is_some_and(|dialer| !dialer.was_answered())
    }

    pub(super) fn flush(&mut self, shared: &mut Shared) -> Step {
        let now = shared.now;
        self.began_at.get_or_insert(now);
        if let Some(request) = self.dialer.as_mut().and_then(|dialer| dialer.transmit(now)) {
            self.transport.send(now, Peer::Server, &request);
        }
        self.dial_if_lost(shared);
        self.endpoint.connection.transmit(
            now,
            None,
            shared.path(&mut *self.transport, Peer::Server),
        );
        match self.transport.flush(now) {
            Ok(()) => Continue(()),
            Err(error) => self.lose_transport(error.to_string(), shared),
        }
    }

    /// Begins a goodbye that waits for what is queued. A client that is not in, or is suspended,
    /// ends at once.
    pub(super) fn leave(&mut self, reason: DisconnectReason, shared: &mut Shared) -> Step {
        if self.session.is_none() || self.endpoint.connection.is_suspended() {
            return Break(reason);
        }
        if !self.leaving {
            self.endpoint.connection.close(shared.now, &reason);
            self.report_end(reason, shared);
        }
        Continue(())
    }

    /// Ends at once, with a last word to the server.
    pub(super) fn finish(mut self, reason: DisconnectReason, shared: &mut Shared) {
        let now = shared.now;
        self.endpoint.connection.abandon(
            now,
            &reason,
            shared.path(&mut *self.transport, Peer::Server),
        );
        self.transport.close(Peer::Server);
        if let Err(error) = self.transport.flush(now) {
            tracing::debug!(%error, "the last goodbye was not sent");
        }
        if !self.leaving {
            self.report_end(reason, shared);
        }
        shared.inbox.push_event(Event::Stopped(Side::Client));
    }

    fn report_end(&mut self, reason: DisconnectReason, shared: &mut Shared) {
        self.leaving = true;
        tracing::info!(?reason, "the connection to the server ended");
        shared.inbox.push_event(match self.session {
            Some(_) => Event::Disconnected(reason),
            None => Event::ConnectFailed(reason),
        });
    }

    fn take_datagram(&mut self, shared: &mut Shared, intake: &mut Intake) -> Step {
        let Intake { datagram, deliveries } = intake;
        let connection = &mut self.endpoint.connection;
        if let Some(dialer) = &mut self.dialer {
            match dialer.receive(datagram) {
                None => return Continue(()),
                Some(Err(reason)) => return Break(reason),
                Some(Ok(agreement)) => connection.establish(shared.now, agreement),
            }
            self.dialer = None;
            return Continue(());
        }
        let Some(receipt) = connection.receive(datagram, false, &mut shared.reading(deliveries))
        else {
            return self.take_answer(datagram, shared.now);
        };
        if receipt.woke {
            self.report_resumed(shared);
        }
        if let Err(error) = self.take_deliveries(shared, deliveries) {
            return Break(error.into());
        }
        if let (Some(session), Some(ClockReading { time, round_trip })) =
            (&mut self.session, receipt.clock)
        {
            let sent = TickTime::from_256ths_since(session.first_tick, time);
            session.clock.observe(shared.now, sent, round_trip);
        }
        receipt.end.map_or(Continue(()), Break)
    }

    fn take_deliveries(
        &mut self,
        shared: &mut Shared,
        deliveries: &Deliveries,
    ) -> Result<(), DecodeError> {
        for run in &deliveries.runs {
            let mut records = &deliveries.bytes[run.range.clone()];
            if run.channel == Channel::CONTROL {
                while !records.is_empty() {
                    if let Some(control) = Control::read(&mut records)? {
                        self.take_control(control, shared)?;
                    }
                }
                continue;
            }
            let session = self.session.as_mut().ok_or(OUT_OF_TURN)?;
            self.endpoint.count_received(&shared.protocol, Side::Client, run.channel, records)?;
            let tick = session.first_tick + run.tick;
            if session.last_tick.is_none_or(|last| tick.is_after(last)) {
                session.last_tick = Some(tick);
            }
            let envelope = Envelope { sender: Party::Server, channel: run.channel, tick };
            shared.inbox.push_records(envelope, run.range.clone());
        }
        Ok(())
    }

    fn take_control(
        &mut self,
        control: Control<'_>,
        shared: &mut Shared,
    ) -> Result<(), DecodeError> {
        match control {
            Control::Catalog(servers) if !self.sent_catalog && self.session.is_none() => {
                self.sent_catalog = true;
                self.endpoint.learn_catalog(&shared.protocol, &servers);
                let ours = Control::Catalog(Catalog::of(&shared.protocol));
                self.endpoint.connection.send_control(&ours.to_record());
            }
            Control::Welcome(welcome) if self.session.is_none() => self.enter(welcome, shared),
            Control::Redirect(redirect) if self.session.is_some() => {
                shared.redirection = Some(redirect);
            }
            _ => return Err(OUT_OF_TURN),
        }
        Ok(())
    }

    pub(super) fn enter(&mut self, welcome: Welcome, shared: &mut Shared) {
        let Welcome { client: id, features, tick_rate, first_tick, clock, resumption } = welcome;
        self.comeback = resumption.filter(|_| !self.is_local).map(|offer| {
            Box::new(Comeback::new(Pass::new(id.get(), offer.secret), offer.grace_period))
        });
        self.endpoint.features = features;
        let connection = &mut self.endpoint.connection;
        connection.send_control(&Control::Ready.to_record());
        connection.admit(tick_rate);
        connection.hurry_measurements();
        let sent = TickTime::from_256ths_since(first_tick, clock);
        let clock = ClockSync::new(tick_rate, shared.now, sent, connection.round_trip());
        self.session = Some(Session { id, tick_rate, clock, last_tick: None, first_tick });
        tracing::info!(client = id.get(), "connected to the server");
        shared.inbox.push_event(Event::Connected(id));
    }
}
