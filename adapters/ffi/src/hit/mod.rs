//! Lag compensation: shots and splashes, tested against entities where the attacker saw them.

mod attacks;
mod bodies;

use std::mem::MaybeUninit;
use std::sync::Mutex;

use netcore::hit::{HitConfig, HitError, HitWorld, Hitbox};

pub use attacks::*;
pub use bodies::*;

use crate::arguments::{self, tagged_structs, write_defaults, write_tagged};
use crate::handle::{create, destroy, handle, with};
use crate::replication::axis;
use crate::status::statuses;
use crate::{NcAxis, NcStatus};

/// The entities that can be hit, with their recent past. Keep one for each room.
pub struct NcHitWorld(Mutex<Hits>);
handle!(NcHitWorld(Hits), "hits");

pub(crate) struct Hits {
    world: HitWorld,
    hitboxes: Vec<Hitbox>,
}

/// A hit world's limits. Start from `nc_hit_config_default`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcHitConfig {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// How many ticks' poses are kept, from 2 to 4,096. Default: 64.
    pub history_ticks: u32,
    /// How far a pose reaches into ticks that have none. Default: 4.
    pub reach_ticks: u32,
    /// How far back an attack may look: less than `history_ticks`. Default: 36.
    pub max_rewind_ticks: u32,
    /// How many entities there may be. Default: 65,536.
    pub max_entities: u32,
    /// While this many damage events wait, no attack that does damage is run. Default: 16,384.
    pub max_damage_events: u32,
    /// The axis that yaw turns about. It must be the world's. Default: y.
    pub up: MaybeUninit<NcAxis>,
}

/// What a hit world has done since it was made.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcHitStats {
    /// How much of it was filled.
    pub struct_size: u32,
    /// How many entities it has now.
    pub entities: u32,
    /// Shots that were run.
    pub shots: u64,
    /// Those that hit an entity.
    pub hits: u64,
    /// Splashes that were run.
    pub splashes: u64,
    /// Attacks whose view time was further back than the cap.
    pub clamped_to_cap: u64,
    /// Attacks whose view time was after the newest recorded tick.
    pub clamped_to_present: u64,
    /// Hitboxes that cost exact geometry.
    pub exact_tests: u64,
}

tagged_structs! {
    NcHitConfig..=up = {
        let core = HitConfig::default();
        Self {
            struct_size: 0,
            history_ticks: core.history.ticks,
            reach_ticks: core.history.reach_ticks,
            max_rewind_ticks: core.max_rewind_ticks,
            max_entities: core.max_entities as u32,
            max_damage_events: core.max_damage_events as u32,
            up: MaybeUninit::new(NcAxis::Y),
        }
    };
    NcHitStats..=exact_tests;
}

statuses! {
    HitError {
        HitError::NoEntity(_) => NotFound,
        HitError::Full(_) => Full,
        _ => InvalidArgument,
    }
}

/// Fills a struct of `size` bytes with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_hit_config_default(out: *mut NcHitConfig, size: usize) -> NcStatus {
    write_defaults(out, size)
}

/// Makes a hit world without entities. `config` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_hits_create(
    config: *const NcHitConfig,
    out: *mut *mut NcHitWorld,
) -> NcStatus {
    create(out, || {
        let (given, mut core) = (arguments::config(config)?, HitConfig::default());
        (core.history.ticks, core.history.reach_ticks) = (given.history_ticks, given.reach_ticks);
        (core.history.up, core.max_rewind_ticks) = (axis(given.up)?, given.max_rewind_ticks);
        core.max_entities = given.max_entities as usize;
        core.max_damage_events = given.max_damage_events as usize;
        Ok(Hits { world: HitWorld::new(core)?, hitboxes: Vec::new() })
    })
}

/// Frees a hit world, or with null nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_hits_destroy(hits: *mut NcHitWorld) -> NcStatus {
    destroy(hits)
}

/// Fills a struct of `size` bytes with what it has done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_hits_stats(
    hits: *mut NcHitWorld,
    out: *mut NcHitStats,
    size: usize,
) -> NcStatus {
    with(hits, |Hits { world, .. }| {
        let core = world.stats();
        let stats = NcHitStats {
            struct_size: 0,
            entities: world.entity_count() as u32,
            shots: core.shots,
            hits: core.hits,
            splashes: core.splashes,
            clamped_to_cap: core.clamped_to_cap,
            clamped_to_present: core.clamped_to_present,
            exact_tests: core.exact_tests,
        };
        write_tagged(stats, out, size)
    })
}
