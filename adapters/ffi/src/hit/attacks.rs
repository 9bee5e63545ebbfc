use std::ffi::c_void;

use netcore::hit::{Attack, Damage, DamageKind, Impact, Ray, Splash};
use netcore::replication::EntityId;

use super::{Hits, NcHitWorld};
use crate::arguments::{drain, each, inputs, outputs};
use crate::handle::with;
use crate::replication::entity_number;
use crate::status::Result;
use crate::{NcStatus, NcTickTime};

/// The path of a shot: a ray, or with a radius a sphere cast.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcRay {
    /// Where it starts.
    pub origin: [f32; 3],
    /// Of any length but zero. In a ray that the environment is given, its length is 1.
    pub direction: [f32; 3],
    /// How far it goes.
    pub range_m: f32,
    /// The radius of the sphere that is swept along it.
    pub radius_m: f32,
}

/// Whose a shot or a splash is, when it looks, what it can hit, and how hard. Zero is each default.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcAttack {
    /// The time that the attacker had on display. Without one, the newest recorded tick.
    pub view_time: NcTickTime,
    /// Who is named in the damage events, and cannot be hit.
    pub attacker: u64,
    /// Another entity that cannot be hit, such as the attacker's vehicle.
    pub ignored: u64,
    /// The game's own number, which comes back with the damage.
    pub tag: u64,
    /// Before a multiplier or a falloff. With 0 it is only a query.
    pub damage: f32,
    /// A bit for each layer that it hits. 0 stands for all.
    pub layers: u32,
    /// Whether the attacker can be hit after all, as by their own grenade.
    pub hits_attacker: u8,
}

/// A shot.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcShot {
    /// Its path.
    pub ray: NcRay,
    /// Its terms.
    pub attack: NcAttack,
}

/// A blast, whose damage falls off in a straight line from its inner radius to its edge.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcSplash {
    /// Where it goes off.
    pub center: [f32; 3],
    /// How far it reaches.
    pub radius_m: f32,
    /// Within this distance the damage is whole.
    pub inner_radius_m: f32,
    /// The share of the damage that is left at the edge, from 0 to 1.
    pub edge_share: f32,
    /// Its terms.
    pub attack: NcAttack,
}

/// Where a shot ended, and on what.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct NcImpact {
    /// The entity that stopped it, or 0.
    pub entity: u64,
    /// How far it went.
    pub distance_m: f32,
    /// The point on the ray at that distance.
    pub end: [f32; 3],
    /// The point of contact with the entity.
    pub point: [f32; 3],
    /// Out of its surface, of length 1.
    pub normal: [f32; 3],
    /// The hitbox's multiplier.
    pub multiplier: f32,
    /// The hitbox's part number.
    pub part: u16,
    /// Whether the environment stopped it.
    pub is_blocked: u8,
}

/// Harm done to an entity, for the game to apply.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcDamage {
    /// Who was hit.
    pub entity: u64,
    /// The attack's attacker, or 0.
    pub attacker: u64,
    /// The attack's tag.
    pub tag: u64,
    /// After a shot's multiplier or a splash's falloff.
    pub amount: f32,
    /// The point of contact, in the world as it was at the view time.
    pub point: [f32; 3],
    /// The way that the blow travelled, of length 1.
    pub direction: [f32; 3],
    /// How far it travelled.
    pub distance_m: f32,
    /// The hitbox's part number.
    pub part: u16,
    /// Whether a splash did it, not a shot.
    pub is_splash: u8,
}

/// The game's cast against its level. It returns how far the ray gets, or less than 0 if nothing is
/// in the way. Null stands for an open field.
pub type NcEnvironment = Option<unsafe extern "C" fn(user: *mut c_void, ray: *const NcRay) -> f32>;

pub(crate) unsafe fn cast(environment: NcEnvironment, user: *mut c_void, ray: &Ray) -> Option<f32> {
    let &Ray { origin, direction, range_m, radius_m, .. } = ray;
    let distance_m = environment?(user, &NcRay { origin, direction, range_m, radius_m });
    // NaN is passed on, for the core to refuse.
    if distance_m < 0.0 { None } else { Some(distance_m) }
}

impl NcAttack {
    fn to_core(self) -> Result<Attack> {
        let mut core = Attack::new(self.damage).with_tag(self.tag);
        (core.view_time, core.hits_attacker) = (self.view_time.get()?, self.hits_attacker != 0);
        (core.attacker, core.ignored) =
            (EntityId::from_bits(self.attacker), EntityId::from_bits(self.ignored));
        Ok(if self.layers == 0 { core } else { core.with_layers(self.layers) })
    }
}

fn impact(Impact { distance_m, end, is_blocked, hit, .. }: Impact) -> NcImpact {
    let missed = NcImpact { distance_m, end, is_blocked: is_blocked.into(), ..NcImpact::default() };
    hit.map_or(missed, |hit| NcImpact {
        entity: hit.entity.to_bits(),
        point: hit.point,
        normal: hit.normal,
        multiplier: hit.multiplier,
        part: hit.part,
        ..missed
    })
}

fn damage(core: Damage) -> NcDamage {
    let Damage { tag, amount, point, direction, distance_m, part, .. } = core;
    let (entity, attacker) = (core.entity.to_bits(), entity_number(core.attacker));
    let is_splash = (core.kind == DamageKind::Splash).into();
    NcDamage { entity, attacker, tag, amount, point, direction, distance_m, part, is_splash }
}

/// Casts each shot against the environment, and up to there against the entities as they were at its
/// view time. `out` gets where each ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_hits_shoot(
    hits: *mut NcHitWorld,
    shots: *const NcShot,
    count: usize,
    environment: NcEnvironment,
    user: *mut c_void,
    out: *mut NcImpact,
) -> NcStatus {
    with(hits, |Hits { world, .. }| {
        each(
            inputs(shots, count, "shots")?.iter().zip(outputs(out, count, "out")?),
            |(shot, slot)| {
                let (slot, NcRay { origin, direction, range_m, radius_m }) =
                    (slot.write(NcImpact::default()), shot.ray);
                let ray = Ray::new(origin, direction, range_m).with_radius(radius_m);
                *slot = impact(
                    world.shoot(ray, shot.attack.to_core()?, |ray| cast(environment, user, ray))?,
                );
                Ok(())
            },
        )
    })
}

/// Damages each entity that a splash reaches and the environment does not hide, nearest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_hits_explode(
    hits: *mut NcHitWorld,
    splashes: *const NcSplash,
    count: usize,
    environment: NcEnvironment,
    user: *mut c_void,
) -> NcStatus {
    with(hits, |Hits { world, .. }| {
        each(inputs(splashes, count, "splashes")?, |given| {
            let splash = Splash::new(given.center, given.radius_m)
                .with_falloff(given.inner_radius_m, given.edge_share);
            Ok(world
                .explode(splash, given.attack.to_core()?, |ray| cast(environment, user, ray))
                .map(drop)?)
        })
    })
}

/// Takes up to `capacity` of the oldest damage events. Call it until `count` is less than that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_hits_take_damage(
    hits: *mut NcHitWorld,
    out: *mut NcDamage,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with(hits, |Hits { world, .. }| drain(|| world.poll().map(damage), out, capacity, count))
}
