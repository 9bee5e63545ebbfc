//! The city's client.

mod camera;
mod cast;
mod claims;
mod controls;
mod event;
mod module;
mod query;
mod shown;

use std::fmt;
use std::time::Duration;

use camera::Camera;
use cast::Cast;
use claims::Claims;
pub use controls::Controls;
pub use event::CityClientEvent;
pub use shown::{Fall, ShownPedestrian, ShownVehicle};

use super::physics::simulate;
use super::{CityError, CorrectionLimits, Physics, schema};
use crate::city::PlayerReady;
use crate::prediction::{PredictionClient, PredictionConfig};
use crate::replication::{DisplayConfig, Registry, ReplicationClient};
use crate::service::Network;
use crate::time::{Instant, TickTime};

/// How a city's client works. Start from [`default`](Self::default) and set fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CityClientConfig {
    /// How far behind the crowd is shown, and how long it moves on when the stream stops.
    pub display: DisplayConfig,
    /// How the player and its vehicle are predicted.
    pub prediction: PredictionConfig,
    /// For vehicles under the engine's own physics.
    pub correction: CorrectionLimits,
    /// How often the server is told of the camera. Default: 200 ms.
    pub camera_interval: Duration,
}

impl Default for CityClientConfig {
    fn default() -> Self {
        Self {
            display: DisplayConfig::default(),
            prediction: PredictionConfig::default(),
            correction: CorrectionLimits::default(),
            camera_interval: Duration::from_millis(200),
        }
    }
}

/// Gives an engine the city to draw, and takes its player's controls.
///
/// Each frame, set the controls, [`update`](Self::update), and read [`events`](Self::events) and
/// poses. The [module's page](crate::city) has an example.
pub struct CityClient {
    config: CityClientConfig,
    display: ReplicationClient,
    own: PredictionClient,
    cast: Cast,
    camera: Camera,
    /// As they were last taken to have changed.
    controls: Controls,
    claims: Option<Claims>,
    predicted_at: Instant,
    events: Vec<CityClientEvent>,
    /// Refusals that have come since the latest frame.
    refusals: Vec<CityClientEvent>,
}

impl CityClient {
    /// A client with an empty city. `registry` has the game's own components and prefabs, as on the server.
    pub fn new(registry: &Registry, config: CityClientConfig) -> Result<Self, CityError> {
        let registry = schema::extend(registry)?;
        Ok(Self {
            display: ReplicationClient::new(&registry, config.display.clone())?,
            own: PredictionClient::new(&registry, config.prediction.clone())?,
            config,
            cast: Cast::default(),
            camera: Camera::default(),
            controls: Controls::default(),
            claims: None,
            predicted_at: Instant::ZERO,
            events: Vec::with_capacity(256),
            refusals: Vec::with_capacity(module::MAX_REFUSALS),
        })
    }

    /// Tells the server that the level has loaded, so that it spawns this client's player.
    ///
    /// The client may still be connecting. While it has a player, another signal does nothing.
    pub fn ready(&mut self, network: &mut Network) -> Result<(), CityError> {
        Ok(network.send_to_server(&PlayerReady)?)
    }

    /// Asks for the whole city afresh, as after reloading a level. Everything is despawned and
    /// spawned anew, and [`Complete`](CityClientEvent::Complete) follows. On joining it comes unasked.
    pub fn request_initial_state(&mut self) {
        self.display.clear();
    }

    /// Runs a frame: sends the controls and the camera, predicts the player, and moves the display on.
    ///
    /// Call it after polling the service. If `physics` fails, the rest is still done.
    pub fn update(
        &mut self,
        network: &mut Network,
        physics: &mut (impl Physics + ?Sized),
    ) -> Result<(), CityError> {
        let outcome = self.predict(network, physics);
        self.display.update(network);
        self.take_events();
        outcome
    }

    /// The first half of [`update`](Self::update), for a game that chooses the moments to
    /// [`show`](Self::show).
    pub fn predict(
        &mut self,
        network: &mut Network,
        physics: &mut (impl Physics + ?Sized),
    ) -> Result<(), CityError> {
        self.set_claim(network);
        let mut outcome = Ok(());
        while let Some(mut step) = self.own.next_step(network, &self.display) {
            outcome = outcome.and(simulate(&mut step, physics));
        }
        self.send_camera(network);
        Ok(outcome?)
    }

    /// As [`ReplicationClient::steer`].
    pub fn steer(&mut self, network: &Network) -> Option<TickTime> {
        self.display.steer(network)
    }

    /// As [`ReplicationClient::show`].
    pub fn show(&mut self, time: TickTime) {
        self.display.show(time);
        self.take_events();
    }

    /// What the latest update passed, in order.
    pub fn events(&self) -> &[CityClientEvent] {
        &self.events
    }

    /// The replication beneath the city, with the game's own entities and their events.
    pub fn replication(&self) -> &ReplicationClient {
        &self.display
    }

    /// For the game's own calls and proposals. Only the city may move its display on.
    pub fn replication_mut(&mut self) -> &mut ReplicationClient {
        &mut self.display
    }

    /// The prediction beneath the city.
    pub fn prediction(&self) -> &PredictionClient {
        &self.own
    }

    /// For the game's own types of input. Only the city may run its steps.
    pub fn prediction_mut(&mut self) -> &mut PredictionClient {
        &mut self.own
    }

    fn take_events(&mut self) {
        self.events.clear();
        self.cast.take_events(&self.display, &mut self.events);
        self.events.append(&mut self.refusals);
    }
}

impl fmt::Debug for CityClient {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("CityClient").field("display", &self.display).finish_non_exhaustive()
    }
}
