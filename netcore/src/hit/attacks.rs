//! Runs attacks, at once or from the queue, and turns what they touch into damage.

use super::search::{Environment, Exposure, Search};
use super::{Attack, Damage, DamageKind, HitError, HitWorld, Impact, Ray, Splash};
use crate::time::TickTime;

#[derive(Clone, Copy, Debug)]
pub(super) struct Queued {
    attack: Attack,
    path: Path,
}

#[derive(Clone, Copy, Debug)]
enum Path {
    Ray(Ray),
    Splash(Splash),
}

/// Attacks.
///
/// `environment` is the game's own cast against its level: it returns how far the ray gets before it
/// meets something, or `None` if nothing is in the way.
impl HitWorld {
    /// Casts against the environment, and then up to there against the entities as they were at the
    /// attack's view time. The first one that it meets takes the damage.
    pub fn shoot(
        &mut self,
        ray: Ray,
        attack: Attack,
        mut environment: impl FnMut(&Ray) -> Option<f32>,
    ) -> Result<Impact, HitError> {
        let ray = ray.checked()?;
        self.admit(&attack)?;
        self.run_shot(ray, attack, &mut environment)
    }

    /// Damages each entity that the splash reaches, once, and nearest first. Returns how many.
    ///
    /// The distance is that to the nearest hitbox which the environment does not hide, and multipliers
    /// do not count. Entities do not hide each other.
    pub fn explode(
        &mut self,
        splash: Splash,
        attack: Attack,
        mut environment: impl FnMut(&Ray) -> Option<f32>,
    ) -> Result<usize, HitError> {
        splash.check()?;
        self.admit(&attack)?;
        self.run_splash(splash, attack, &mut environment)
    }

    /// Keeps a shot for [`resolve`](Self::resolve).
    pub fn queue_shot(&mut self, ray: Ray, attack: Attack) -> Result<(), HitError> {
        self.queue(Path::Ray(ray.checked()?), attack)
    }

    /// Keeps a splash for [`resolve`](Self::resolve).
    pub fn queue_splash(&mut self, splash: Splash, attack: Attack) -> Result<(), HitError> {
        splash.check()?;
        self.queue(Path::Splash(splash), attack)
    }

    /// Runs the queued attacks in order, and tells `each_shot` where each shot ended.
    ///
    /// After an error the rest stay queued. An attack that found the damage events full stays too,
    /// and one for which the environment gave no valid distance is dropped.
    pub fn resolve(
        &mut self,
        mut environment: impl FnMut(&Ray) -> Option<f32>,
        mut each_shot: impl FnMut(&Ray, &Attack, &Impact),
    ) -> Result<(), HitError> {
        while let Some(&Queued { attack, path }) = self.queued.front() {
            self.admit(&attack)?;
            self.queued.pop_front();
            match path {
                Path::Ray(ray) => {
                    each_shot(&ray, &attack, &self.run_shot(ray, attack, &mut environment)?);
                }
                Path::Splash(splash) => _ = self.run_splash(splash, attack, &mut environment)?,
            }
        }
        Ok(())
    }

    /// Takes the oldest damage event. Its entity may have been removed since.
    pub fn poll(&mut self) -> Option<Damage> {
        self.damage.pop_front()
    }

    fn queue(&mut self, path: Path, attack: Attack) -> Result<(), HitError> {
        attack.check()?;
        if self.queued.len() == self.config.max_queued {
            return Err(HitError::Full("max_queued attacks wait to be resolved"));
        }
        self.queued.push_back(Queued { attack, path });
        Ok(())
    }

    fn admit(&self, attack: &Attack) -> Result<(), HitError> {
        attack.check()?;
        if attack.damage > 0.0 && self.damage.len() >= self.config.max_damage_events {
            return Err(HitError::Full("max_damage_events damage events wait to be polled"));
        }
        Ok(())
    }

    fn run_shot(
        &mut self,
        ray: Ray,
        attack: Attack,
        environment: &mut Environment<'_>,
    ) -> Result<Impact, HitError> {
        let impact = self.search(attack).0.cast(ray, environment)?;
        self.stats.shots += 1;
        self.stats.hits += u64::from(impact.hit.is_some());
        self.damage.extend(impact.hit.filter(|_| attack.damage > 0.0).map(|hit| Damage {
            entity: hit.entity,
            part: hit.part,
            amount: attack.damage * hit.multiplier,
            kind: DamageKind::Shot,
            attacker: attack.attacker,
            tag: attack.tag,
            point: hit.point,
            direction: ray.direction,
            distance_m: impact.distance_m,
        }));
        Ok(impact)
    }

    fn run_splash(
        &mut self,
        splash: Splash,
        attack: Attack,
        environment: &mut Environment<'_>,
    ) -> Result<usize, HitError> {
        let (mut search, exposures) = self.search(attack);
        exposures.clear();
        search.expose(&splash, environment, exposures)?;
        self.stats.splashes += 1;
        if attack.damage > 0.0 {
            self.damage.extend(self.exposures.iter().map(|&Exposure { entity, part, way }| {
                Damage {
                    entity,
                    part,
                    amount: attack.damage * splash.share_at(way.range_m),
                    kind: DamageKind::Splash,
                    attacker: attack.attacker,
                    tag: attack.tag,
                    point: way.point_at(way.range_m),
                    direction: way.direction,
                    distance_m: way.range_m,
                }
            }));
        }
        Ok(self.exposures.len())
    }

    fn search(&mut self, attack: Attack) -> (Search<'_>, &mut Vec<Exposure>) {
        let time = self.rewind(attack.view_time);
        let Self { bodies, config, stats, exposures, .. } = self;
        let exact_tests = &mut stats.exact_tests;
        (Search { bodies, attack, time, up: config.history.up, exact_tests }, exposures)
    }

    /// The time that an attack looks at. A view time comes from a client, so it may be anything.
    fn rewind(&mut self, view_time: Option<TickTime>) -> TickTime {
        let (Some(now), Some(view_time)) = (self.now, view_time) else {
            return self.now.unwrap_or_default().into();
        };
        let back_ticks = TickTime::from(now).since(view_time);
        if back_ticks < 0.0 {
            self.stats.clamped_to_present += 1;
            now.into()
        } else if back_ticks > f64::from(self.config.max_rewind_ticks) {
            self.stats.clamped_to_cap += 1;
            (now - self.config.max_rewind_ticks).into()
        } else {
            view_time
        }
    }
}
