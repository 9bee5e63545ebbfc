//! The prefabs and components that both sides agree on.

use netcore::replication::{Motion, Prefab, PrefabId, Registry, Replicated};

use crate::Result;

pub(super) const VEHICLE: PrefabId = PrefabId::new(1);
pub(super) const PEDESTRIAN: PrefabId = PrefabId::new(2);
/// Part of the level, placed under the light's index.
pub(super) const TRAFFIC_LIGHT: PrefabId = PrefabId::new(3);

/// Never changes, so it is sent only with the spawn.
#[derive(Replicated, Clone, Copy, Debug)]
#[replicated(id = 1)]
pub(super) struct Identity {
    pub(super) id: u32,
    pub(super) is_pedestrian: bool,
    pub(super) model: u8,
}

/// Whether the brake lights are on. An entity without it is not braking.
#[derive(Replicated, Clone, Copy, Debug)]
#[replicated(id = 2)]
pub(super) struct Braking(pub(super) bool);

/// A [`Light`](netcore_city::Light), as its byte.
#[derive(Replicated, Clone, Copy, Debug)]
#[replicated(id = 3)]
pub(super) struct Signal(#[replicated(min = 0, max = 4)] pub(super) u8);

pub(super) fn registry() -> Result<Registry> {
    let mut registry = Registry::new();
    registry
        .add::<Identity>()?
        .add::<Braking>()?
        .add::<Signal>()?
        .add_prefab(Prefab::new(VEHICLE, "vehicle"))?
        .add_prefab(Prefab::new(PEDESTRIAN, "pedestrian"))?
        .add_prefab(Prefab::new(TRAFFIC_LIGHT, "traffic light").with_motion(Motion::None))?;
    Ok(registry)
}
