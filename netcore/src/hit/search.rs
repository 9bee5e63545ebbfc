//! Finds what one attack touches, in the world as it was at one time.

use super::bodies::Bodies;
use super::body::Body;
use super::bounds::Bound;
use super::error::require;
use super::geometry::{Solid, frame};
use super::{Attack, Hit, HitError, Impact, Ray, Splash};
use crate::replication::pose::{difference, length_squared};
use crate::replication::{Axis, EntityId};
use crate::time::TickTime;

/// The environment may come this near to a point without hiding it, as a floor does to a foot.
const GRAZE_M: f32 = 1e-3;

pub(super) type Environment<'a> = dyn FnMut(&Ray) -> Option<f32> + 'a;

pub(super) struct Search<'a> {
    pub(super) bodies: &'a Bodies,
    pub(super) attack: Attack,
    pub(super) time: TickTime,
    pub(super) up: Axis,
    pub(super) exact_tests: &'a mut u64,
}

/// The way from a splash's centre to the nearest open point of an entity.
#[derive(Clone, Copy, Debug)]
pub(super) struct Exposure {
    pub(super) entity: EntityId,
    pub(super) part: u16,
    pub(super) way: Ray,
}

impl<'a> Search<'a> {
    pub(super) fn cast(
        &mut self,
        mut ray: Ray,
        environment: &mut Environment<'_>,
    ) -> Result<Impact, HitError> {
        let wall_m = obstacle_m(&ray, environment)?;
        ray.range_m = wall_m.unwrap_or(ray.range_m);
        let mut nearest: Option<Hit> = None;
        for body in self.bodies.near(ray) {
            for solid in self.solids(body, ray) {
                *self.exact_tests += 1;
                let Some(contact) = solid.cast(&ray) else { continue };
                // A tie goes to the wall, or else to the lowest id, so that storage order has no say.
                let wins_tie = nearest.map_or(wall_m.is_none(), |hit| body.entity < hit.entity);
                if contact.distance_m < ray.range_m || wins_tie {
                    ray.range_m = contact.distance_m;
                    nearest = Some(Hit {
                        entity: body.entity,
                        part: solid.part,
                        multiplier: solid.multiplier,
                        point: contact.point,
                        normal: contact.normal,
                    });
                }
            }
        }
        Ok(Impact {
            distance_m: ray.range_m,
            end: ray.point_at(ray.range_m),
            is_blocked: wall_m.is_some() && nearest.is_none(),
            hit: nearest,
        })
    }

    /// Adds each entity that the splash reaches to `found`, nearest first.
    pub(super) fn expose(
        &mut self,
        splash: &Splash,
        environment: &mut Environment<'_>,
        found: &mut Vec<Exposure>,
    ) -> Result<(), HitError> {
        let ball = self.way(splash.center, splash.center).with_radius(splash.radius_m);
        for body in self.bodies.near(ball) {
            let mut nearest: Option<Exposure> = None;
            for solid in self.solids(body, ball) {
                *self.exact_tests += 1;
                let limit_m =
                    nearest.map_or(splash.radius_m, |so_far| so_far.way.range_m.next_down());
                for way in self.ways(splash.center, solid).take_while(|way| way.range_m <= limit_m)
                {
                    if is_open(way, environment)? {
                        nearest = Some(Exposure { entity: body.entity, part: solid.part, way });
                        break;
                    }
                }
            }
            found.extend(nearest);
        }
        found.sort_unstable_by(|a, b| {
            a.way.range_m.total_cmp(&b.way.range_m).then(a.entity.cmp(&b.entity))
        });
        Ok(())
    }

    /// The body's solids that the attack may touch along `ray`, where they were.
    fn solids(&self, body: &'a Body, ray: Ray) -> impl Iterator<Item = Solid> + use<'a> {
        let (tick, layers, up) = (self.time.tick(), self.attack.layers, self.up);
        let pose = body.history.at(self.time).filter(|pose| {
            let bound = Bound { center: pose.position, radius_m: body.reach_m };
            !self.attack.spares(body.entity) && bound.may_meet(&ray)
        });
        pose.into_iter().flat_map(move |pose| {
            let frame = frame(pose, up);
            let solids = body.solids_at(tick).filter(move |solid| solid.layers & layers != 0);
            solids.map(move |solid| solid.placed(&frame))
        })
    }

    /// To the solid's nearest point and then towards its middle, so that a kerb is no shelter.
    fn ways(&self, from: [f32; 3], solid: Solid) -> impl Iterator<Item = Ray> {
        let towards_middle = std::iter::once_with(move || {
            let way = self.way(from, solid.middle());
            Some(Ray { range_m: solid.cast(&way)?.distance_m, ..way })
        });
        std::iter::once(self.way(from, solid.nearest(from))).chain(towards_middle.flatten())
    }

    /// One that has no length points up.
    fn way(&self, from: [f32; 3], to: [f32; 3]) -> Ray {
        let offset = difference(to, from);
        let range_m = length_squared(offset).sqrt();
        let direction = std::array::from_fn(|axis| match range_m > 0.0 {
            true => offset[axis] / range_m,
            false => f32::from(axis == self.up as usize),
        });
        Ray::new(from, direction, range_m)
    }
}

fn is_open(way: Ray, environment: &mut Environment<'_>) -> Result<bool, HitError> {
    let range_m = way.range_m - GRAZE_M;
    Ok(range_m <= 0.0 || obstacle_m(&Ray { range_m, ..way }, environment)?.is_none())
}

fn obstacle_m(ray: &Ray, environment: &mut Environment<'_>) -> Result<Option<f32>, HitError> {
    let answer_m = environment(ray);
    require(
        answer_m.is_none_or(|distance_m| distance_m >= 0.0),
        "the environment's distance must be a number, and not negative",
    )?;
    Ok(answer_m.filter(|&distance_m| distance_m <= ray.range_m))
}
