//! What the workers, the gateway and the clients agree on.

use netcore::mesh::{Atlas, MeshConfig, MeshKey};
use netcore::prediction::Step;
use netcore::replication::{
    Axis, ComponentId, Pose, Prefab, PrefabId, Registry, Replicated, ReplicationError,
};
use netcore_city::{City, CityConfig, ground_height_m};

use super::options::Shape;
use crate::Result;

pub(super) const CAR: PrefabId = PrefabId::new(1);
pub(super) const WALKER: PrefabId = PrefabId::new(2);
pub(super) const PLAYER: PrefabId = PrefabId::new(3);
/// The private data of a car or a walker, which is a `Resident`.
pub(super) const RESIDENT: ComponentId = ComponentId::game(100);

const REGIONS_PER_WORKER: u32 = 4;
/// As far ahead as the fastest car looks.
const GHOST_MARGIN_M: f32 = 65.0;
const RUNNING_M_S: f32 = 6.0;

/// Counts the city's own from 0, and then the players. The census goes by this, and not by the
/// entity's id, so that it also catches one that is spawned twice.
#[derive(Replicated, Clone, Copy, Debug, PartialEq)]
#[replicated(id = 1)]
pub(super) struct Number(pub(super) u32);

#[derive(Replicated, Clone, Copy, Debug, PartialEq)]
#[replicated(id = 2)]
pub(super) struct Looks {
    pub(super) model: u8,
    pub(super) braking: bool,
}

#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq)]
#[replicated(id = 3, input)]
pub(super) struct Stick {
    #[replicated(min = -1, max = 1)]
    pub(super) east: i8,
}

#[derive(Replicated, Clone, Copy, Debug, PartialEq)]
#[replicated(id = 4, predicted)]
pub(super) struct Runner {
    /// Metres east and north, on a border.
    pub(super) home: [f32; 2],
    #[replicated(predictors_only)]
    pub(super) east_of_home_m: f32,
}

/// The city, in one strip from south to north for each worker.
#[derive(Clone, Copy, Debug)]
pub(super) struct Strips {
    workers: u32,
    half_side_m: f32,
}

impl Strips {
    pub(super) fn new(city: &City, shape: Shape) -> Self {
        let streets = city.street_plan().streets.into_iter().flatten();
        let half_side_m = streets.fold(0.0, |most: f32, street| most.max(street.abs()));
        Self { workers: shape.workers, half_side_m }
    }

    pub(super) fn config(self, shape: Shape, secret: [u8; 32]) -> Result<MeshConfig> {
        let cells = [self.workers, REGIONS_PER_WORKER];
        let atlas = Atlas::grid([-self.half_side_m; 2], [self.half_side_m; 2], cells, Axis::Y)?;
        let mut config = MeshConfig::new(MeshKey::from_bytes(secret), atlas, registry()?);
        (config.min_workers, config.lease) = (self.workers as usize, shape.lease());
        config.ghost_margin_m = GHOST_MARGIN_M;
        Ok(config)
    }

    /// The players take the borders in turn, and spread along them.
    pub(super) fn home_of(self, player: u32) -> [f32; 2] {
        let border = 1 + player % (self.workers - 1).max(1);
        let shares = [border as f32 / self.workers.max(2) as f32, (player as f32 * 0.618).fract()];
        shares.map(|share| (2.0 * share - 1.0) * self.half_side_m)
    }
}

pub(super) fn city(shape: Shape) -> Result<City> {
    Ok(City::new(CityConfig::default().with_entities(shape.entities))?)
}

pub(super) fn registry() -> Result<Registry> {
    let mut registry = Registry::new();
    registry.add::<Number>()?.add::<Looks>()?.add::<Stick>()?.add::<Runner>()?;
    for (id, name) in [(CAR, "car"), (WALKER, "walker"), (PLAYER, "player")] {
        registry.add_prefab(Prefab::new(id, name))?;
    }
    Ok(registry)
}

/// The step that workers and clients share.
pub(super) fn move_players(step: &mut Step<'_>) -> std::result::Result<(), ReplicationError> {
    step.each(|step, player, runner: &mut Runner| {
        let stick: Stick = step.input(player).unwrap_or_default();
        runner.east_of_home_m += f32::from(stick.east) * RUNNING_M_S * step.seconds();
        let [east, north] = [runner.home[0] + runner.east_of_home_m, runner.home[1]];
        let position = [east, ground_height_m(east, north), north];
        step.set_pose(player, Pose::with_yaw(position, 90.0 * f32::from(stick.east)))
    })
}
