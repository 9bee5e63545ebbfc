//! Reads the transports, and gives each datagram to its connection or to the handshake.

use super::address::Address;
use super::guest::{Guest, Papers, Phase};
use super::rate_limit::Allowance;
use super::{Route, Server};
use crate::connection::{
    Attempt, Channel, Connection, Deliveries, DisconnectReason, Knock, is_sealed,
};
use crate::prefetch::prefetch;
use crate::service::control::Control;
use crate::service::endpoint::Endpoint;
use crate::service::event::Envelope;
use crate::service::shared::{Input, Intake, Shared};
use crate::service::{ClientId, ClientInfo, Party, Side, status};
use crate::time::Instant;
use crate::wire::DecodeError;

impl Server {
    pub(in crate::service) fn receive(&mut self, shared: &mut Shared, intake: &mut Intake) {
        self.schedule.start(shared.now);
        self.noticeboard.clients = None;
        // Nobody is timed out for datagrams that we did not read.
        if shared.can_read(intake) {
            (0..self.doors.len()).for_each(|door| self.read_door(door, shared, intake));
            self.serve_lobby(shared);
            self.expire(shared);
        }
        self.stop_if_drained(shared);
    }

    fn read_door(&mut self, door: usize, shared: &mut Shared, intake: &mut Intake) {
        let mut count = 0;
        while let Some(open) = &mut self.doors[door] {
            match shared.read(&mut *open.transport, &mut count, intake) {
                Ok(None) => return,
                Ok(Some(Input::Datagram(peer))) if is_sealed(&intake.datagram) => {
                    self.route_packet(Address { door, peer }, shared, intake);
                }
                Ok(Some(Input::Datagram(peer))) => {
                    self.answer_knock(Address { door, peer }, &intake.datagram, shared)
                }
                Ok(Some(Input::Closed(peer))) => {
                    self.lose_address(Address { door, peer }, "", shared)
                }
                Err(error) => self.lose_door(door, error, shared),
            }
        }
    }

    pub(super) fn route(&self, address: Address) -> Route {
        self.routes.get(&address).copied().unwrap_or_default()
    }

    /// Has a transport with connections of its own let go of a peer that is nothing to us.
    pub(super) fn turn_away_stranger(&mut self, address: Address) {
        if let Some(door) = &mut self.doors[address.door]
            && !self.routes.contains_key(&address)
            && !self.returns.contains_key(&address)
        {
            door.transport.close(address.peer);
        }
    }

    fn answer_knock(&mut self, address: Address, datagram: &[u8], shared: &mut Shared) {
        let Some(door) = self.doors[address.door].as_mut().filter(|_| !self.stopping) else {
            return;
        };
        if let Some(nonce) = status::read_query(datagram) {
            return self.answer_query(address, nonce, shared);
        }
        match door.gate.knock(shared.now, address.peer, datagram) {
            Knock::Answer(answer) => door.transport.send(shared.now, address.peer, answer),
            Knock::Attempt(attempt) => {
                let is_owed_keys = match attempt.claim() {
                    Some(claim) => self.check_claim(address, &attempt, claim, shared.now),
                    None => self.check_attempt(address, &attempt, shared.now),
                };
                if is_owed_keys {
                    self.lobby.enter(address, attempt, self.config.handshakes_per_receive);
                }
            }
            Knock::Stale => {}
            Knock::Garbage => self.turn_away_stranger(address),
        }
    }

    /// Answers a repeated request, or returns true if it is a new one.
    fn check_attempt(&mut self, address: Address, attempt: &Attempt, now: Instant) -> bool {
        let Route { current, candidate } = self.route(address);
        for guest in current.iter().chain(&candidate).filter_map(|&id| self.guests.get(id)) {
            let is_repeat = guest.papers.attempt.is_same_as(attempt);
            if let (true, Phase::Keyed(accept), Some(door)) =
                (is_repeat, &guest.phase, &mut self.doors[address.door])
            {
                door.transport.send(now, address.peer, accept);
            }
            // A late copy of an older attempt must not push a newer one out.
            if is_repeat || attempt.began_at < guest.papers.attempt.began_at {
                return false;
            }
        }
        true
    }

    pub(super) fn accept_newcomer(
        &mut self,
        address: Address,
        attempt: Attempt,
        shared: &mut Shared,
    ) {
        if let Some(guest) = self.exchange_keys(address, attempt, shared) {
            let superseded = self.routes.entry(address).or_default().candidate.replace(guest.id);
            superseded.and_then(|id| self.guests.remove(id));
            self.guests.push(guest);
        }
    }

    fn exchange_keys(
        &mut self,
        address: Address,
        attempt: Attempt,
        shared: &mut Shared,
    ) -> Option<Guest> {
        let now = shared.now;
        let door = self.doors[address.door].as_mut()?;
        let (agreement, accept) = door.gate.accept(&attempt, &self.key, &mut shared.entropy)?;
        door.transport.send(now, address.peer, &accept);

        let mut connection =
            Connection::new(&self.config.connection, door.description, !door.is_local);
        connection.establish(now, agreement);
        connection.set_loading(now, shared.is_loading);
        let rate_limit = self.config.rate_limit.filter(|_| !door.is_local);
        Some(Guest {
            id: shared.new_client_id(),
            endpoint: Endpoint::new(connection, &shared.protocol),
            info: Box::new(ClientInfo {
                peer: address.peer,
                transport: door.description.name,
                is_local: door.is_local,
                ticket: None,
                join_data: Vec::new(),
            }),
            address,
            papers: Box::new(Papers {
                attempt,
                pass: None,
                next_return_at: now,
                had_last_chance: false,
            }),
            phase: Phase::Keyed(accept),
            join_deadline: now + self.config.connection.connect_timeout,
            game_was_asked: false,
            first_tick: None,
            #[cfg(feature = "replication")]
            transport_capacity_bytes: 0,
            allowance: rate_limit.map(|limit| Allowance::new(limit, now)),
        })
    }

    fn route_packet(&mut self, address: Address, shared: &mut Shared, intake: &mut Intake) {
        let Route { current, candidate } = self.route(address);
        if current.into_iter().chain(candidate).any(|id| self.offer_packet(id, shared, intake)) {
            return;
        }
        match self.complete_return(address, shared, intake) {
            Some(id) => _ = self.offer_packet(id, shared, intake),
            None => self.turn_away_stranger(address),
        }
    }

    /// Returns whether the packet was this connection's.
    fn offer_packet(&mut self, id: ClientId, shared: &mut Shared, intake: &mut Intake) -> bool {
        let Intake { datagram, deliveries } = intake;
        let Some(guest) = self.guests.get_mut(id) else { return false };
        prefetch(guest);
        guest.endpoint.connection.prefetch_queues();
        let spent =
            guest.allowance.as_mut().is_some_and(|allowance| allowance.is_spent(shared.now));
        let Some(receipt) =
            guest.endpoint.connection.receive(datagram, spent, &mut shared.reading(deliveries))
        else {
            return false;
        };
        // Charged only now that it is genuine, or a forger could use up a client's allowance.
        if let Some(allowance) = guest.allowance.as_mut().filter(|_| receipt.took_messages) {
            allowance.spend(datagram.len(), 0);
        }
        if receipt.woke {
            guest.report_resumed(shared);
        }
        if !guest.has_proved_its_keys() {
            guest.phase = Phase::AwaitingJoin;
            let address = guest.address;
            let route = Route { current: Some(id), candidate: None };
            if let Some(replaced) = self.routes.insert(address, route).and_then(|old| old.current) {
                self.end(replaced, DisconnectReason::Replaced, shared);
            }
        }
        let violation =
            self.take_deliveries(id, deliveries, shared).err().map(DisconnectReason::from);
        if let Some(reason) = violation.or(receipt.end.map(DisconnectReason::given_by_client)) {
            self.end(id, reason, shared);
        }
        true
    }

    fn take_deliveries(
        &mut self,
        id: ClientId,
        deliveries: &Deliveries,
        shared: &mut Shared,
    ) -> Result<(), DecodeError> {
        for run in &deliveries.runs {
            let mut records = &deliveries.bytes[run.range.clone()];
            if run.channel == Channel::CONTROL {
                while !records.is_empty() {
                    if let Some(control) = Control::read(&mut records)? {
                        self.take_control(id, control, shared)?;
                    }
                }
                continue;
            }
            let Some(guest) = self.guests.get_mut(id).filter(|guest| !guest.is_leaving()) else {
                break;
            };
            // A client sends messages only after the welcome, so one that overtakes `Ready` says as much.
            guest.confirm_welcome(shared);
            let count = guest.endpoint.count_received(
                &shared.protocol,
                Side::Server,
                run.channel,
                records,
            )?;
            if let Some(allowance) = &mut guest.allowance {
                allowance.spend(0, count);
            }
            let envelope = Envelope {
                sender: Party::Client(id),
                channel: run.channel,
                tick: self.schedule.tick(),
            };
            shared.inbox.push_records(envelope, run.range.clone());
        }
        Ok(())
    }
}
