//! What only the server decides: who is hit, and how hard.

use netcore::Tick;
use netcore::character::EyeRay;
use netcore::character::shooter::{Ballistics, Effect, Effects, Grenades, Item, Projectile};
use netcore::hit::{Attack, HitConfig, HitWorld, Ray, Splash};
use netcore::replication::{EntityId, ReplicationServer};
use netcore::time::TickTime;

use crate::rules::{self, Referee};
use crate::{Result, level};

const BLAST_RADIUS_M: f32 = 4.0;

/// Something that a character has done in a step.
pub(crate) enum Deed {
    Shot { eye: EyeRay, seen_at: TickTime, key: u16 },
    Throw { eye: EyeRay },
    Burst { position: [f32; 3] },
}

pub(crate) struct Combat {
    pub(crate) hits: HitWorld,
    grenades: Grenades,
    deeds: Vec<(EntityId, Deed)>,
}

impl Referee for Combat {
    fn note(&mut self, by: EntityId, deed: Deed) {
        self.deeds.push((by, deed));
    }

    /// A sphere cast without damage. A rocket is slow enough to dodge, so nothing is rewound.
    fn intercept(&mut self, rocket: &Projectile, range_m: f32) -> Option<f32> {
        let ray = Ray::new(rocket.position, rocket.velocity, range_m).with_radius(0.15);
        let impact = self.hits.shoot(ray, Attack::new(0.0).by(rocket.shooter?), |_| None).ok()?;
        impact.hit.map(|_| impact.distance_m)
    }
}

impl Combat {
    pub(crate) fn new(compensates: bool) -> Result<Self> {
        let mut config = HitConfig::default();
        if !compensates {
            config.max_rewind_ticks = 0;
        }
        Ok(Self { hits: HitWorld::new(config)?, grenades: Grenades::new(), deeds: Vec::new() })
    }

    /// Follows up a tick's step. The damage then waits in `hits`.
    pub(crate) fn resolve(
        &mut self,
        tick: Tick,
        world: &mut ReplicationServer,
        effects: &mut Effects,
    ) -> Result {
        let Self { hits, grenades, deeds } = self;
        hits.record_all(tick, world)?;
        for blast in grenades.advance(world, tick, 1.0 / rules::HERTZ as f32, level::cast) {
            effects.announce(blast.entity, 0, Effect::at(rules::BLAST, blast.position))?;
            deeds.push((blast.thrower, Deed::Burst { position: blast.position }));
        }
        for (by, deed) in deeds.drain(..) {
            match deed {
                Deed::Shot { eye, seen_at, key } => {
                    let ray = Ray::new(eye.origin, eye.direction(), rules::RIFLE_RANGE_M);
                    let attack = Attack::new(20.0).by(by).seen_at(seen_at).with_tag(key.into());
                    hits.queue_shot(ray, attack)?;
                    spend_round(world, by)?;
                }
                Deed::Throw { eye } => {
                    let [east, up, north] = eye.direction().map(|part| part * 8.0);
                    let (ballistics, velocity) =
                        (Ballistics::new(rules::GRENADE, 100), [east, up + 4.0, north]);
                    grenades.throw(world, tick, by, &ballistics, eye.origin, velocity)?;
                }
                Deed::Burst { position } => {
                    let splash = Splash::new(position, BLAST_RADIUS_M).with_falloff(0.5, 0.1);
                    hits.queue_splash(splash, Attack::new(60.0).by(by).hitting_attacker())?;
                }
            }
        }
        let mut sparked = Ok(());
        hits.resolve(level::blocks, |_, attack, impact| {
            if let (Some(hit), Some(shooter)) = (impact.hit, attack.attacker) {
                let spark = Effect::at(rules::SPARK, hit.point);
                sparked = effects.announce(shooter, attack.tag as u16, spark);
            }
        })?;
        Ok(sparked?)
    }
}

/// A magazine reloads itself here.
fn spend_round(world: &mut ReplicationServer, shooter: EntityId) -> Result {
    let Some((rifle, mut item)) = Item::equipped(world, shooter) else { return Ok(()) };
    item.count = item.count.checked_sub(1).unwrap_or(29);
    Ok(world.set(rifle, &item)?)
}
