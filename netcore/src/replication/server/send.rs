//! One tick's sending: the shared work, and then each client's.

use std::fmt;

use super::ReplicationServer;
use super::observer::{Observer, Scratch};
use super::world::World;
use crate::prefetch::take_first;
use crate::replication::stream::messages::{Addressed, EntityNotice};
use crate::replication::{EntityId, Payload, ReplicationError};
use crate::service::{ClientId, Encoder, Line, Lines, Network, SendError, Sendable, Side};

const MAX_EVENTS_PER_TICK: usize = 1 << 16;

pub(super) struct PendingEvent {
    entity: EntityId,
    handle: usize,
    payload: Payload,
    /// Its type's place in the protocol.
    type_index: usize,
}

/// What one job keeps from tick to tick.
#[derive(Default)]
pub(super) struct Desk {
    scratch: Scratch,
    encoder: Encoder,
    is_done: bool,
    /// Clients that missed something reliable.
    failures: Vec<(ClientId, SendError)>,
}

/// The work for some of a tick's clients. It only reads what it shares with other jobs.
pub struct Job<'a> {
    world: &'a World,
    events: &'a [PendingEvent],
    observers: &'a mut [Observer],
    lines: Lines<'a>,
    desk: &'a mut Desk,
}

impl Job<'_> {
    /// Does the work, on whichever thread calls this.
    pub fn run(self) {
        let Self { world, events, mut observers, mut lines, desk } = self;
        while let Some(observer) = take_first(&mut observers) {
            let Some(mut line) = lines.take(observer.client, &mut desk.encoder) else { continue };
            let sent = observer
                .write(world, &mut line, &mut desk.scratch)
                .and_then(|()| observer.send_events(events, world, &mut line));
            desk.failures.extend(sent.err().map(|error| (observer.client, error)));
        }
        desk.is_done = true;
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
        let handle = self.world.find(entity)?;
        let type_index = network.check_sendable(&event.message_type(), Side::Client)?;
        if self.events.len() == MAX_EVENTS_PER_TICK {
            return Err(ReplicationError::Full("a tick has at most 65536 events"));
        }
        let payload = Payload::encode(event, &mut self.buffer)?;
        self.events.push(PendingEvent { entity, handle, payload, type_index });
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
        let count = count.clamp(1, self.observers.len().max(1));
        let clients_per_job = self.observers.len().div_ceil(count).max(1);
        let count = self.observers.len().div_ceil(clients_per_job);
        self.desks.resize_with(self.desks.len().max(count), Desk::default);
        spread(&mut self.jobs(network, clients_per_job));
        if self.desks[..count].iter().any(|desk| !desk.is_done) {
            self.jobs(network, clients_per_job).filter(|job| !job.desk.is_done).for_each(Job::run);
        }
        for desk in &mut self.desks {
            desk.is_done = false;
            for (client, error) in desk.failures.drain(..) {
                // It would be wrong for ever.
                network.kick(client, &error.to_string()).ok();
            }
        }
        self.events.clear();
        self.world.end_tick();
        #[cfg(feature = "metrics")]
        self.publish_metrics();
    }

    fn jobs<'a>(
        &'a mut self,
        network: &'a mut Network,
        clients_per_job: usize,
    ) -> impl Iterator<Item = Job<'a>> {
        let Self { world, events, observers, desks, .. } = self;
        let (world, events, mut rest) = (&*world, &**events, network.lines());
        observers.chunks_mut(clients_per_job).zip(desks).map_while(move |(observers, desk)| {
            let lines = rest.as_mut()?.split_through(observers.last()?.client);
            Some(Job { world, events, observers, lines, desk })
        })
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
        true
    }
}

impl Observer {
    fn send_events(
        &self,
        events: &[PendingEvent],
        world: &World,
        line: &mut Line<'_>,
    ) -> Result<(), SendError> {
        for &PendingEvent { entity, handle, ref payload, type_index } in events {
            // An entity's last event may come in the tick of its despawn.
            let is_last =
                !world.presences[handle].is_alive && self.ledger.knew_until(handle, world.tick);
            if (self.ledger.knows(handle) || is_last) && line.shares(type_index) {
                let event = Addressed { entity, id: payload.id.to_wire(), bytes: &payload.bytes };
                line.send(&EntityNotice::Event(event), None)?;
            }
        }
        Ok(())
    }
}
