use std::ffi::c_char;
use std::mem::MaybeUninit;

use netcore::replication::{Motion, OwnerLeaves, Prefab, PrefabId, Relevance};

use super::NcProtocol;
use crate::NcStatus;
use crate::arguments::{choose, string, tagged, tagged_structs};
use crate::handle::with;

/// What an entity's pose consists of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcMotion {
    /// A position, and an angle about the up axis.
    Yaw,
    /// A position and any rotation.
    Full,
    /// It has no pose, and so is near to everyone in its room.
    None,
}

const MOTIONS: [(NcMotion, Motion); 3] =
    [(NcMotion::Yaw, Motion::Yaw), (NcMotion::Full, Motion::Full), (NcMotion::None, Motion::None)];

/// Which clients in its room see an entity. Its owner always does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcRelevance {
    /// Those with a viewpoint that covers it.
    Nearby,
    /// All of them.
    Always,
    /// Only those that it is shown to.
    Private,
}

pub(crate) const RELEVANCES: [(NcRelevance, Relevance); 3] = [
    (NcRelevance::Nearby, Relevance::Nearby),
    (NcRelevance::Always, Relevance::Always),
    (NcRelevance::Private, Relevance::Private),
];

/// A kind of entity. Both sides must agree on its id, name and motion. Zero is each default.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcPrefab {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// Its number on the wire.
    pub id: u16,
    /// Its name.
    pub name: *const c_char,
    /// What its pose consists of.
    pub motion: MaybeUninit<NcMotion>,
    /// Who sees it.
    pub relevance: MaybeUninit<NcRelevance>,
    /// Its weight when the budget is short, 1 by default: at 2 it ranks with others half as far away.
    pub priority: f32,
    /// Whether each change of course is sent three times, for what can be shot at.
    pub repeats_motion: u8,
    /// Whether its owner may propose its pose.
    pub owner_moves: u8,
    /// Whether it stays when its owner disconnects.
    pub outlives_owner: u8,
    /// Whether every player who sees it predicts it, as for a moving platform.
    pub is_predicted_by_all: u8,
    /// Whether a peer that lacks it may still connect, and not see it.
    pub is_optional: u8,
}

tagged_structs!(NcPrefab..=is_optional;);

/// Adds a kind of entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_protocol_add_prefab(
    protocol: *mut NcProtocol,
    prefab: *const NcPrefab,
) -> NcStatus {
    with(protocol, |builder| {
        let given = tagged(prefab)?;
        let mut prefab = Prefab::new(PrefabId::new(given.id), string(given.name, "name")?);
        prefab.motion = choose(given.motion, "motion", &MOTIONS)?;
        prefab.relevance = choose(given.relevance, "relevance", &RELEVANCES)?;
        prefab.repeats_motion = given.repeats_motion != 0;
        prefab.owner_moves = given.owner_moves != 0;
        prefab.predicted_by_all = given.is_predicted_by_all != 0;
        prefab.optional = given.is_optional != 0;
        if given.priority != 0.0 {
            prefab.priority = given.priority;
        }
        if given.outlives_owner != 0 {
            prefab.owner_leaves = OwnerLeaves::Release;
        }
        builder.definitions.registry.add_prefab(prefab)?;
        Ok(())
    })
}
