//! One tick's sending: the shared work, each client's, and the hand-over to the network.

use std::fmt;

use super::ReplicationServer;
use super::observer::{Observer, Packet, Scratch};
use super::world::World;
use crate::replication::stream::Header;
use crate::replication::stream::messages::{Addressed, EntityNotice, EntityStream, LargeRecord};
use crate::replication::{EntityId, Payload, ReplicationError};
use crate::service::{Message, MessageType, Network, SendError, Sendable, Side};

const MAX_EVENTS_PER_TICK: usize = 1 << 16;

pub(super) struct PendingEvent {
    entity: EntityId,
    payload: Payload,
    kind: MessageType,
}

/// The work for some of a tick's clients. It only reads what it shares with other jobs.
pub struct Job<'a> {
    world: &'a World,
    observers: &'a mut [Observer],
    scratch: &'a mut Scratch,
}

impl Job<'_> {
    /// Does the work, on whichever thread calls this.
    pub fn run(self) {
        self.observers.iter_mut().for_each(|observer| observer.write(self.world, self.scratch));
    }
}

impl fmt::Debug for Job<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Job")
            .field("clients", &self.observers.len())
            .finish_non_exhaustive()
    }
}

/// Sending.
impl ReplicationServer {
    /// Tells the clients that know the entity of a one-off event, which they show at this tick.
    ///
    /// It is reliable, and is not kept for a client that sees the entity only later. `T` must be in
    /// the service's protocol.
    pub fn emit<T: Sendable>(
        &mut self,
        network: &Network,
        entity: EntityId,
        event: &T,
    ) -> Result<(), ReplicationError> {
        self.world.find(entity)?;
        let kind = event.message_type();
        network.check_sendable(&kind, Side::Client)?;
        if self.events.len() == MAX_EVENTS_PER_TICK {
            return Err(ReplicationError::Full("a tick has at most 65536 events"));
        }
        let payload = Payload::encode(event, &mut self.buffer)?;
        self.events.push(PendingEvent { entity, payload, kind });
        Ok(())
    }

    /// Makes all changes since the last call those of the network's current tick, and queues each
    /// client's packets.
    ///
    /// Call it once a tick, after the game's own messages, because it may use all the budget that is
    /// left. A second call in one tick does nothing.
    pub fn send(&mut self, network: &mut Network) {
        self.send_in_jobs(network, 1, |_| {});
    }

    /// As [`send`](Self::send), with the clients split into at most `count` jobs for the caller's
    /// threads. A job that `spread` does not run is run afterwards.
    ///
    /// ```
    /// # fn tick(server: &mut netcore::replication::ReplicationServer, network: &mut netcore::Network) {
    /// server.send_in_jobs(network, 4, |jobs| {
    ///     std::thread::scope(|scope| jobs.for_each(|job| drop(scope.spawn(|| job.run()))));
    /// });
    /// # }
    /// ```
    pub fn send_in_jobs(
        &mut self,
        network: &mut Network,
        count: usize,
        spread: impl for<'a> FnOnce(&mut dyn Iterator<Item = Job<'a>>),
    ) {
        if !self.begin_tick(network) {
            return;
        }
        let Self { world, observers, scratches, .. } = self;
        let count = count.clamp(1, observers.len().max(1));
        scratches.resize_with(scratches.len().max(count), Scratch::default);
        let clients_per_job = observers.len().div_ceil(count).max(1);
        let shares = observers.chunks_mut(clients_per_job).zip(scratches.iter_mut());
        spread(&mut shares.map(|(observers, scratch)| Job { world, observers, scratch }));

        for observer in observers {
            if observer.packets.is_empty() {
                observer.write(world, &mut scratches[0]);
            }
            if let Err(error) = observer.hand_over(&self.events, world, network) {
                // It would be wrong for ever. If it has gone already, there is nobody to tell.
                network.kick(observer.client, &error.to_string()).ok();
            }
        }
        self.events.clear();
        world.end_tick();
    }

    fn begin_tick(&mut self, network: &mut Network) -> bool {
        let (Some(tick), Some(rate)) = (network.tick(), network.tick_rate()) else { return false };
        let elapsed_ticks = match self.sent_tick.replace(tick) {
            Some(last) => tick.since(last) as u32,
            None => {
                self.world.restart(rate);
                1
            }
        };
        if elapsed_ticks == 0 {
            return false;
        }
        self.world.commit(elapsed_ticks);
        if self.observers.iter().any(|observer| observer.interest.needs_grid()) {
            let mut grid = std::mem::take(&mut self.world.grid);
            grid.rebuild(&self.world);
            self.world.grid = grid;
        }
        for observer in &mut self.observers {
            let client = observer.client;
            observer.outcomes.extend(network.take_outcomes(client));
            let budget_bytes = network.send_budget_bytes(client).unwrap_or(0);
            observer.budget_bytes = budget_bytes.min(self.world.config.max_bytes_per_tick);
            observer.packet_bytes = network
                .max_message_bytes(EntityStream::CHANNEL, client.into())
                .unwrap_or(2 * Header::MAX_BYTES);
            // Large records leave most of the reliable queue to events and to the game's messages.
            observer.large_budget_bytes = network.stats(client).map_or(0, |stats| {
                (stats.reliable_limit_bytes / 8).saturating_sub(stats.reliable_queued_bytes)
            });
        }
        true
    }
}

impl Observer {
    fn hand_over(
        &mut self,
        events: &[PendingEvent],
        world: &World,
        network: &mut Network,
    ) -> Result<(), SendError> {
        let (client, mut outcome) = (self.client, Ok(()));
        for Packet { bytes, token, is_large } in self.packets.drain(..) {
            let packet = &self.outbox[bytes];
            if !is_large {
                if network.send_tracked(client, &EntityStream(packet), token).is_err() {
                    self.ledger.settle(token, false, world);
                }
                continue;
            }
            match network.send_to_client(client, &LargeRecord { token, packet }) {
                Err(SendError::QueueFull { .. }) => self.ledger.settle_large(token, false, world),
                other => outcome = outcome.and(other),
            }
        }
        for PendingEvent { entity, payload, kind } in events {
            let handle = entity.index();
            // An entity's last event may come in the tick of its despawn.
            let is_last =
                !world.presences[handle].is_alive && self.ledger.knew_until(handle, world.tick);
            if (self.ledger.knows(handle) || is_last)
                && network.shares_type(kind, client) == Some(true)
            {
                let event =
                    Addressed { entity: *entity, id: payload.id.to_wire(), bytes: &payload.bytes };
                network.send_to_client(client, &EntityNotice::Event(event))?;
            }
        }
        outcome
    }
}
