//! An atlas's regions by their places in it, with what a tick asks of them worked out.

use super::{Bounds, Cabin, MeshConfig, Region};
use crate::replication::RoomId;
use crate::replication::server::meshed::Origin;

/// A ghost stays this many times the margin away, so that it does not come and go.
pub(super) const GHOST_HYSTERESIS: f32 = 1.25;

#[derive(Debug)]
pub(super) struct Chart {
    pub(super) regions: Vec<Region>,
    pub(super) origins: Vec<Origin>,
    /// For each region, those in which one of its entities may have a ghost. It is one of them.
    pub(super) neighbours: Vec<Vec<u16>>,
    children: Vec<Vec<u16>>,
    handover_margin_m: f32,
}

impl Chart {
    pub(super) fn new(config: &MeshConfig) -> Self {
        let regions = config.atlas.regions();
        let those_that = |relates: &dyn Fn(&Region, &Region) -> bool| {
            let of = |own| {
                (0..)
                    .zip(regions)
                    .filter(|(_, other)| relates(own, other))
                    .map(|pair| pair.0)
                    .collect()
            };
            regions.iter().map(of).collect()
        };
        let cabin_m = config.atlas.cabins().iter().map(Cabin::reach_m).fold(0.0, f32::max);
        let reach_m =
            (config.ghost_margin_m + cabin_m) * GHOST_HYSTERESIS + config.handover_margin_m;
        // The point nearest to zero, so that subtracting it from a position inside rounds nothing.
        let origin = |Region { bounds, .. }: &Region| {
            std::array::from_fn(|axis| 0f32.clamp(bounds.min[axis], bounds.max[axis]) as i32)
        };
        Self {
            regions: regions.to_vec(),
            origins: regions.iter().map(origin).collect(),
            neighbours: those_that(&|own, other| {
                own.room == other.room && own.bounds.gap_m(&other.bounds) <= reach_m
            }),
            children: those_that(&|own, other| other.parent == Some(own.id)),
            handover_margin_m: config.handover_margin_m,
        }
    }

    /// Whether some point within the margin is the region's own, and not a nested one's.
    #[inline]
    pub(super) fn reaches(&self, place: u16, position: [f32; 3], margin_m: f32) -> bool {
        let bounds = |place: u16| &self.regions[usize::from(place)].bounds;
        let mut children = self.children[usize::from(place)].iter();
        bounds(place).contains(position, margin_m)
            && !children.any(|&child| bounds(child).contains(position, -margin_m))
    }

    /// The innermost region at a position, or else the nearest.
    pub(super) fn locate(&self, room: RoomId, position: [f32; 3]) -> u16 {
        let distances = (0..).zip(&self.regions).map(|(place, region)| {
            // A child comes after its parent, so the last of equals is the innermost.
            (region.room != room, distance_m(region, position).to_bits(), std::cmp::Reverse(place))
        });
        distances.min().map_or(0, |nearest| nearest.2.0)
    }

    /// The region of an entity that was in `current`. It changes only a margin past the border.
    #[inline]
    pub(super) fn follow(&self, current: u16, room: RoomId, position: [f32; 3]) -> u16 {
        let old = &self.regions[usize::from(current)];
        if old.room == room && self.reaches(current, position, self.handover_margin_m) {
            return current;
        }
        let found = self.locate(room, position);
        let new = &self.regions[usize::from(found)];
        let outside_m = distance_m(new, position);
        let is_hardly_nearer =
            outside_m > 0.0 && distance_m(old, position) <= outside_m + self.handover_margin_m;
        if old.room == new.room && is_hardly_nearer { current } else { found }
    }
}

fn distance_m(region: &Region, position: [f32; 3]) -> f32 {
    region.bounds.gap_m(&Bounds::new(position, position)).abs()
}
