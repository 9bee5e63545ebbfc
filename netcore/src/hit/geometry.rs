//! Exact tests against one hitbox. Every one has a closed form, so none iterates or allocates.

use parry3d::math::{Pose as Frame, Rotation, Vector};
use parry3d::query::{self, PointQuery, RayCast, RayIntersection};
use parry3d::shape::{Capsule, Cuboid};

use super::{Hitbox, Ray, Shape};
use crate::replication::{Axis, Pose};

/// A hitbox, made ready for tests.
#[derive(Clone, Copy, Debug)]
pub(super) struct Solid {
    form: Form,
    /// In the entity's space, until the solid is [`placed`](Self::placed).
    frame: Frame,
    pub(super) part: u16,
    pub(super) multiplier: f32,
    pub(super) layers: u32,
}

#[derive(Clone, Copy, Debug)]
enum Form {
    /// A sphere is one without length, because parry's test for a ball loses precision with distance.
    Capsule(Capsule),
    Box(Cuboid),
}

/// Where a ray meets a solid.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub(super) distance_m: f32,
    pub(super) point: [f32; 3],
    pub(super) normal: [f32; 3],
}

pub(super) fn frame(pose: Pose, up: Axis) -> Frame {
    Frame::from_parts(pose.position.into(), Rotation::from_array(pose.rotation.to_quaternion(up)))
}

impl Solid {
    pub(super) fn new(hitbox: &Hitbox, up: Axis) -> Self {
        let capsule = |from: [f32; 3], to: [f32; 3], radius_m| {
            Form::Capsule(Capsule::new(from.into(), to.into(), radius_m))
        };
        let Hitbox { shape, offset, part, multiplier, layers } = *hitbox;
        let form = match shape {
            Shape::Sphere { radius_m } => capsule([0.0; 3], [0.0; 3], radius_m),
            Shape::Capsule { from, to, radius_m } => capsule(from, to, radius_m),
            Shape::Cuboid { half_extents_m } => Form::Box(Cuboid::new(half_extents_m.into())),
        };
        Self { form, frame: frame(offset, up), part, multiplier, layers }
    }

    /// How far from the entity's origin it reaches, at most.
    pub(super) fn reach_m(&self) -> f32 {
        let own_m = match self.form {
            Form::Capsule(Capsule { segment, radius }) => {
                segment.a.length().max(segment.b.length()) + radius
            }
            Form::Box(cuboid) => cuboid.half_extents.length(),
        };
        self.frame.translation.length() + own_m
    }

    /// The solid in the world, on an entity with this frame.
    pub(super) fn placed(&self, entity: &Frame) -> Self {
        Self { frame: *entity * self.frame, ..*self }
    }

    pub(super) fn middle(&self) -> [f32; 3] {
        let local = match self.form {
            Form::Capsule(capsule) => capsule.center(),
            Form::Box(_) => Vector::ZERO,
        };
        self.frame.transform_point(local).into()
    }

    /// Its point that is nearest to `point`, which is that very point if it is inside.
    pub(super) fn nearest(&self, point: [f32; 3]) -> [f32; 3] {
        let local = self.frame.inverse_transform_point(point.into());
        let nearest = match self.form {
            Form::Capsule(capsule) => capsule.project_local_point(local, true),
            Form::Box(cuboid) => cuboid.project_local_point(local, true),
        };
        if nearest.is_inside { point } else { self.frame.transform_point(nearest.point).into() }
    }

    /// A sphere cast is a ray against the solid grown by the sphere's radius.
    pub(super) fn cast(&self, ray: &Ray) -> Option<Contact> {
        let local = query::Ray::new(ray.origin.into(), ray.direction.into())
            .inverse_transform_by(&self.frame);
        let met = match self.form {
            Form::Capsule(capsule) => {
                meet(Capsule { radius: capsule.radius + ray.radius_m, ..capsule }, &local)
            }
            Form::Box(cuboid) => meet_rounded_box(cuboid.half_extents, ray.radius_m, &local),
        };
        let met = met.filter(|met| met.time_of_impact <= ray.range_m)?;
        let (distance_m, back) = (met.time_of_impact, -Vector::from(ray.direction));
        if distance_m <= 0.0 {
            let point = self.nearest(ray.origin);
            return Some(Contact { distance_m: 0.0, point, normal: back.into() });
        }
        let normal = (self.frame.rotation * met.normal).normalize_or(back);
        let point = Vector::from(ray.point_at(distance_m)) - normal * ray.radius_m;
        Some(Contact { distance_m, point: point.into(), normal: normal.into() })
    }
}

fn meet(shape: impl RayCast, ray: &query::Ray) -> Option<RayIntersection> {
    shape.cast_local_ray_and_get_normal(ray, f32::MAX, true)
}

/// A box with rounded edges is three boxes, each grown along one axis, and a capsule on each edge.
fn meet_rounded_box(half: Vector, radius_m: f32, ray: &query::Ray) -> Option<RayIntersection> {
    let around = meet(Cuboid::new(half + radius_m), ray)?;
    if radius_m == 0.0 {
        return Some(around);
    }
    let slabs = Vector::AXES.map(|axis| meet(Cuboid::new(half + axis * radius_m), ray));
    // Each edge touches exactly one of these four corners.
    let corners = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];
    let edges = corners.into_iter().flat_map(|signs| {
        let corner = half * Vector::from(signs);
        Vector::AXES
            .map(|axis| meet(Capsule::new(corner, corner - 2.0 * corner * axis, radius_m), ray))
    });
    slabs
        .into_iter()
        .chain(edges)
        .flatten()
        .min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact))
}
