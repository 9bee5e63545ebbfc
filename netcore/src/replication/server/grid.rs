//! Finds the entities near a point.

use super::world::World;
use crate::replication::bitset::BitSet;
use crate::replication::{Axis, Motion, Relevance};

const ENTITIES_PER_BUCKET: usize = 2;

/// Entities sorted by the cell that they are in. Cells share buckets, so the world has no edge.
///
/// It is rebuilt each tick: that is as cheap as following each entity from cell to cell, and leaves
/// a cell's entities side by side for the many clients that then read them.
#[derive(Debug, Default)]
pub(super) struct Grid {
    cells: Cells,
    /// Where each bucket ends in `entries`.
    ends: Vec<u32>,
    entries: Vec<GridEntry>,
    unsorted: Vec<(u32, GridEntry)>,
    /// By handle, and closer together than the world has them.
    pub(super) positions: Vec<[f32; 3]>,
    /// Entities that need no viewpoint to be seen, as a list and as a set.
    pub(super) everywhere: Vec<u32>,
    pub(super) is_everywhere: BitSet,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct GridEntry {
    pub(super) handle: u32,
    pub(super) position: [f32; 3],
}

#[derive(Clone, Copy, Debug, Default)]
struct Cells {
    per_m: f32,
    axes: [usize; 2],
    bucket_mask: u32,
}

impl Cells {
    #[inline]
    fn cell(&self, coordinate: f32) -> i32 {
        // Cutting towards zero makes the middle cell twice as wide, which does no harm.
        (coordinate * self.per_m) as i32
    }

    /// Cells along a row are neighbours in memory.
    #[inline]
    fn bucket(&self, column: i32, row: i32) -> u32 {
        ((row as u32).wrapping_mul(0x9e37_79b1) >> 11).wrapping_add(column as u32)
            & self.bucket_mask
    }
}

impl Grid {
    pub(super) fn rebuild(&mut self, world: &World) {
        let capacity = world.entities.len();
        let buckets = (capacity / ENTITIES_PER_BUCKET).next_power_of_two();
        let axes = match world.config.up {
            Axis::X => [1, 2],
            Axis::Y => [0, 2],
            Axis::Z => [0, 1],
        };
        let cells =
            Cells { per_m: 1.0 / world.config.cell_m, axes, bucket_mask: buckets as u32 - 1 };
        self.cells = cells;
        self.ends.clear();
        self.ends.resize(buckets, 0);
        self.everywhere.clear();
        self.unsorted.clear();
        self.unsorted.reserve(capacity);
        self.entries.resize(capacity, GridEntry::default());
        self.positions.resize(capacity, [0.0; 3]);
        self.is_everywhere.grow(capacity);
        self.is_everywhere.clear();

        for (handle, presence) in (0..).zip(&world.presences[..world.used]) {
            let root = &world.movers[presence.root as usize];
            self.positions[handle as usize] = root.position;
            match presence.relevance {
                _ if !presence.is_alive => {}
                Relevance::Private => {}
                Relevance::Nearby if root.motion != Motion::None => {
                    let [column, row] = axes.map(|axis| cells.cell(root.position[axis]));
                    let bucket = cells.bucket(column, row);
                    self.ends[bucket as usize] += 1;
                    self.unsorted.push((bucket, GridEntry { handle, position: root.position }));
                }
                Relevance::Nearby | Relevance::Always => {
                    self.everywhere.push(handle);
                    self.is_everywhere.insert(handle as usize);
                }
            }
        }
        // Each count becomes its bucket's start, and filling the bucket moves that to its end.
        self.ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &(bucket, entry) in &self.unsorted {
            let next = &mut self.ends[bucket as usize];
            self.entries[*next as usize] = entry;
            *next += 1;
        }
    }

    /// Visits runs of entities that hold all within the radius, and some others, some more than once.
    #[inline]
    pub(super) fn visit_near(
        &self,
        centre: [f32; 3],
        radius_m: f32,
        mut visit: impl FnMut(&[GridEntry]),
    ) {
        let (cells, buckets) = (&self.cells, self.ends.len());
        let [columns, rows] = cells
            .axes
            .map(|axis| cells.cell(centre[axis] - radius_m)..=cells.cell(centre[axis] + radius_m));
        let width = columns.size_hint().0;
        if width.saturating_mul(rows.size_hint().0) >= buckets {
            return visit(&self.entries[..self.unsorted.len()]);
        }
        let start =
            |bucket: usize| bucket.checked_sub(1).map_or(0, |before| self.ends[before] as usize);
        for row in rows {
            let first = cells.bucket(*columns.start(), row) as usize;
            visit(&self.entries[start(first)..start((first + width).min(buckets))]);
            if let Some(wrapped) = (first + width).checked_sub(buckets) {
                visit(&self.entries[..start(wrapped)]);
            }
        }
    }
}
