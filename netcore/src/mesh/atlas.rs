//! The containers that a game divides its world into.

use super::{MeshError, RegionId};
use crate::replication::{Axis, PrefabId, RoomId};

pub(super) const MAX_REGIONS: usize = 4096;

/// A box along the axes. Any side may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: [f32; 3],
    /// The highest.
    pub max: [f32; 3],
}

impl Bounds {
    /// All of space.
    pub const EVERYWHERE: Self = Self::new([f32::NEG_INFINITY; 3], [f32::INFINITY; 3]);

    /// The box with these corners.
    pub const fn new(min: [f32; 3], max: [f32; 3]) -> Self {
        Self { min, max }
    }

    /// Whether the position is inside, once each side is moved out by the margin.
    #[inline]
    pub fn contains(&self, position: [f32; 3], margin_m: f32) -> bool {
        (0..3).all(|axis| {
            (self.min[axis] - margin_m..=self.max[axis] + margin_m).contains(&position[axis])
        })
    }

    /// The greatest gap along any axis, or zero if they touch.
    pub(super) fn gap_m(&self, other: &Self) -> f32 {
        let gaps = (0..3)
            .flat_map(|axis| [other.min[axis] - self.max[axis], self.min[axis] - other.max[axis]]);
        gaps.fold(0.0, f32::max)
    }

    fn is_valid(&self) -> bool {
        (0..3).all(|axis| self.min[axis] < self.max[axis])
    }
}

/// A fixed container, which is leased to one worker at a time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Region {
    /// Its number, which the directory remembers it by.
    pub id: RegionId,
    /// Where it is. A nested one is entered a handover's margin inside each side, the floor too.
    pub bounds: Bounds,
    /// The room that it is in. Default: the default room.
    pub room: RoomId,
    /// The region that it is carved out of, such as a stadium's district. Default: none.
    pub parent: Option<RegionId>,
}

impl Region {
    /// A region with the defaults.
    pub fn new(id: RegionId, bounds: Bounds) -> Self {
        Self { id, bounds, room: RoomId::default(), parent: None }
    }

    /// Sets [`parent`](Self::parent).
    #[must_use]
    pub fn inside(self, parent: RegionId) -> Self {
        Self { parent: Some(parent), ..self }
    }
}

/// A container that rides on every entity of one prefab, such as a bus or a ship.
///
/// A rider that comes into it becomes the carrier's child, and is freed again once it is outside.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cabin {
    /// The prefab that carries it.
    pub carrier: PrefabId,
    /// Where it is, in the carrier's space. It must be finite.
    pub bounds: Bounds,
    /// The prefabs that board by themselves. Any other entity needs `set_parent`, and so does one
    /// with a predicted component, since a step cannot move a child.
    pub riders: Vec<PrefabId>,
    /// How far outside a rider goes before it has left. Default: 0.5.
    pub margin_m: f32,
}

impl Cabin {
    /// A cabin with the defaults.
    pub fn new(carrier: PrefabId, bounds: Bounds, riders: impl Into<Vec<PrefabId>>) -> Self {
        Self { carrier, bounds, riders: riders.into(), margin_m: 0.5 }
    }

    /// How far from its carrier a rider can be.
    pub(super) fn reach_m(&self) -> f32 {
        let Bounds { min, max } = self.bounds;
        let extents = (0..3).map(|axis| min[axis].abs().max(max[axis].abs()) + self.margin_m);
        extents.map(|extent| extent * extent).sum::<f32>().sqrt()
    }
}

/// A world's containers. What is in no region belongs to the nearest.
///
/// Make several regions for each worker, so that there is something to balance with.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Atlas {
    regions: Vec<Region>,
    cabins: Vec<Cabin>,
}

impl Atlas {
    /// An atlas without containers.
    pub fn new() -> Self {
        Self::default()
    }

    /// A rectangle of the two level axes, cut into `cells`. They are numbered from 0, first along
    /// the second axis, and the outer ones have no outer side.
    pub fn grid(
        min: [f32; 2],
        max: [f32; 2],
        cells: [u32; 2],
        up: Axis,
    ) -> Result<Self, MeshError> {
        let mut atlas = Self::new();
        let edge = |side: usize, cell: u32| match cell {
            0 => f32::NEG_INFINITY,
            _ if cell == cells[side] => f32::INFINITY,
            _ => min[side] + (max[side] - min[side]) * cell as f32 / cells[side] as f32,
        };
        for number in 0..cells[0].saturating_mul(cells[1]) {
            let mut bounds = Bounds::EVERYWHERE;
            let level_axes = (0..3).filter(|&axis| axis != up as usize).enumerate();
            for ((side, axis), cell) in level_axes.zip([number / cells[1], number % cells[1]]) {
                (bounds.min[axis], bounds.max[axis]) = (edge(side, cell), edge(side, cell + 1));
            }
            atlas.add_region(Region::new(RegionId::new(number), bounds))?;
        }
        Ok(atlas)
    }

    /// Adds a region, after its parent. A new world's regions are dealt out in runs of this order.
    pub fn add_region(&mut self, region: Region) -> Result<&mut Self, MeshError> {
        let encloses = |parent: &Region| {
            let corners = [region.bounds.min, region.bounds.max];
            parent.room == region.room
                && corners.iter().all(|&corner| parent.bounds.contains(corner, 0.0))
        };
        MeshError::unless(region.bounds.is_valid(), "a region's min must be below its max")?;
        MeshError::unless(self.region(region.id).is_none(), "two regions have the same id")?;
        MeshError::unless(
            region.parent.is_none_or(|parent| self.region(parent).is_some_and(encloses)),
            "a region's parent must be added first, and must enclose it",
        )?;
        if self.regions.len() == MAX_REGIONS {
            return Err(MeshError::Full("an atlas has at most 4096 regions"));
        }
        self.regions.push(region);
        Ok(self)
    }

    /// Adds a cabin.
    pub fn add_cabin(&mut self, cabin: Cabin) -> Result<&mut Self, MeshError> {
        MeshError::unless(
            cabin.bounds.is_valid() && cabin.margin_m >= 0.0 && cabin.reach_m().is_finite(),
            "a cabin must be a finite box, with a margin of zero or more",
        )?;
        let is_first = self.cabin_of(cabin.carrier).is_none();
        MeshError::unless(is_first, "a prefab carries one cabin")?;
        self.cabins.push(cabin);
        Ok(self)
    }

    /// The regions, in the order of adding.
    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    /// The region with this id.
    pub fn region(&self, id: RegionId) -> Option<&Region> {
        self.regions.iter().find(|region| region.id == id)
    }

    pub(super) fn cabins(&self) -> &[Cabin] {
        &self.cabins
    }

    pub(super) fn cabin_of(&self, carrier: PrefabId) -> Option<&Cabin> {
        self.cabins.iter().find(|cabin| cabin.carrier == carrier)
    }

    /// All that it says, for hashing.
    pub(super) fn numbers(&self) -> impl Iterator<Item = u32> {
        let corners = |bounds: Bounds| bounds.min.into_iter().chain(bounds.max).map(f32::to_bits);
        let regions = self.regions.iter().flat_map(move |region| {
            let parent = region.parent.unwrap_or(region.id);
            [region.id.get(), region.room.get(), parent.get()]
                .into_iter()
                .chain(corners(region.bounds))
        });
        let cabins = self.cabins.iter().flat_map(move |cabin| {
            let prefabs =
                cabin.riders.iter().chain([&cabin.carrier]).map(|prefab| prefab.get().into());
            prefabs.chain(corners(cabin.bounds)).chain([cabin.margin_m.to_bits()])
        });
        regions.chain(cabins)
    }
}
