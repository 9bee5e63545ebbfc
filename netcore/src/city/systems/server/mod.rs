//! The city's server.

mod config;
mod driving;
mod event;
mod guests;
mod lights;
mod module;
mod pedestrians;
mod players;
mod requests;
mod rules;
mod sight;
mod traffic;

use std::fmt;

pub use config::CityServerConfig;
pub use driving::Obstacle;
pub use event::CityServerEvent;
use guests::Guests;
use pedestrians::Walker;
use requests::Request;
pub use rules::{DrivingAuthority, Rules};
pub use sight::Sight;
use traffic::Car;

use super::physics::simulate;
use super::{CityError, schema};
use crate::city::VehicleId;
use crate::city::roster::Roster;
use crate::prediction::PredictionServer;
use crate::replication::{EntityId, Job, Registry, ReplicationServer};
use crate::service::{ClientId, Network};
use crate::time::TickRate;

/// Turns an engine's traffic, pedestrians and lights into a city that players walk and drive in.
///
/// In each tick, tell it the crowd, [`step`](Self::step), read its [`events`](Self::events), and
/// [`send`](Self::send). The city is in the default room. The [module's page](crate::city) has an example.
pub struct CityServer {
    config: CityServerConfig,
    world: ReplicationServer,
    inputs: PredictionServer,
    /// Ticks that have been sent, and their rate.
    sent_ticks: u64,
    rate: TickRate,

    cars: Roster<Car>,
    /// The vehicles that traffic does not move, in order.
    taken: Vec<VehicleId>,
    /// Vehicles that are gone, but whose entities stay until their occupants are out.
    wrecks: Vec<Car>,
    walkers: Roster<Walker>,
    next_pedestrian: u32,
    /// The pedestrians that have stood up in this tick.
    risers: Vec<EntityId>,
    lights: Roster<(EntityId, u8)>,

    guests: Guests,
    next_player: u32,
    next_spawn_point: usize,
    requests: Vec<(ClientId, Request)>,
    /// What has happened up to the end of the latest step, and since.
    events: Vec<CityServerEvent>,
    later_events: Vec<CityServerEvent>,
}

impl CityServer {
    /// An empty city. `registry` has the game's own components and prefabs, if any, as on the client.
    pub fn new(registry: &Registry, mut config: CityServerConfig) -> Result<Self, CityError> {
        config.prepare()?;
        let registry = schema::extend(registry)?;
        Ok(Self {
            world: ReplicationServer::new(&registry, config.replication.clone())?,
            inputs: PredictionServer::new(&registry, config.input.clone())?,
            config,
            sent_ticks: 0,
            rate: TickRate::default(),
            cars: Roster::default(),
            taken: Vec::with_capacity(64),
            wrecks: Vec::with_capacity(8),
            walkers: Roster::default(),
            next_pedestrian: 0,
            risers: Vec::with_capacity(64),
            lights: Roster::default(),
            guests: Guests::default(),
            next_player: 0,
            next_spawn_point: 0,
            requests: Vec::with_capacity(64),
            events: Vec::with_capacity(64),
            later_events: Vec::with_capacity(64),
        })
    }

    /// Moves the players and their vehicles by one tick, and then answers the clients' requests in the
    /// order of their arrival. Call it once in each tick.
    ///
    /// If something fails for one player, the rest is still done, and the first error is returned.
    pub fn step(
        &mut self,
        network: &mut Network,
        rules: &mut (impl Rules + ?Sized),
    ) -> Result<(), CityError> {
        let tidied = self.drop_lost_players().and(self.clear_wrecks(rules));
        let moved = self
            .inputs
            .step(network, &mut self.world)
            .and_then(|mut step| simulate(&mut step, rules));
        let followed = self.follow_drivers(network);
        // Last, or a vehicle that traffic has moved in this tick would move again under its driver.
        let answered = self.answer_requests(network, rules);
        self.events.clear();
        self.events.append(&mut self.later_events);
        tidied.and(moved.map_err(CityError::from)).and(followed).and(answered)
    }

    /// What happened in the latest step, and between that and the one before.
    pub fn events(&self) -> &[CityServerEvent] {
        &self.events
    }

    /// Sends the tick. Call it after the game's own messages, since it may use all the budget that is left.
    pub fn send(&mut self, network: &mut Network) {
        self.send_in_jobs(network, 1, |_| {});
    }

    /// As [`send`](Self::send), on the caller's threads as in [`ReplicationServer::send_in_jobs`].
    pub fn send_in_jobs(
        &mut self,
        network: &mut Network,
        count: usize,
        spread: impl for<'a> FnOnce(&mut dyn Iterator<Item = Job<'a>>),
    ) {
        self.sent_ticks += 1;
        self.announce_risers(network);
        self.set_viewpoints();
        self.inputs.send(network, &mut self.world);
        self.world.send_in_jobs(network, count, spread);
    }

    /// The replication beneath the city.
    pub fn replication(&self) -> &ReplicationServer {
        &self.world
    }

    /// For the game's own entities, and its own components on the city's.
    ///
    /// Despawn, attach and give away the city's entities only through the city, which also sets viewpoints.
    pub fn replication_mut(&mut self) -> &mut ReplicationServer {
        &mut self.world
    }

    /// The prediction beneath the city.
    pub fn prediction(&self) -> &PredictionServer {
        &self.inputs
    }

    /// For a validator of input, and for characters that the server drives.
    pub fn prediction_mut(&mut self) -> &mut PredictionServer {
        &mut self.inputs
    }

    /// The seconds since `sent_ticks` had this value, and at least those of one tick.
    fn seconds_since(&self, sent_ticks: u64) -> f32 {
        (self.sent_ticks - sent_ticks).max(1) as f32 / self.rate.hertz() as f32
    }
}

impl fmt::Debug for CityServer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("CityServer")
            .field("vehicles", &self.cars.len())
            .field("pedestrians", &self.walkers.len())
            .finish_non_exhaustive()
    }
}
