//! All that one client predicts, at one tick.

use std::ops::Range;

use crate::replication::{EntityId, PrefabId};

/// The most entities that one client predicts.
pub(super) const MAX_MEMBERS: usize = 256;

#[derive(Debug)]
pub(super) struct Snapshot {
    /// Counts the changes of control, so that input for one entity never reaches the next.
    pub(super) control: u8,
    pub(super) controlled: Option<EntityId>,
    /// For each button, how many presses have been applied under this control.
    pub(super) applied: Vec<u8>,
    /// In the order of their ids.
    pub(super) members: Vec<Member>,
    /// In the order of their keys.
    pub(super) rows: Vec<RowAt>,
    pub(super) codes: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Member {
    /// The id that the client knows it by.
    pub(super) id: EntityId,
    /// Differs from that only for a predicted spawn that the server has made too.
    pub(super) server_id: EntityId,
    pub(super) prefab: PrefabId,
    pub(super) is_owned: bool,
}

/// Where one component's codes lie.
#[derive(Clone, Copy, Debug)]
pub(super) struct RowAt {
    pub(super) entity: EntityId,
    pub(super) place: usize,
    start: u32,
    width: u32,
}

impl RowAt {
    pub(super) fn key(&self) -> (EntityId, usize) {
        (self.entity, self.place)
    }

    pub(super) fn span(&self) -> Range<usize> {
        self.start as usize..(self.start + self.width) as usize
    }
}

impl Snapshot {
    pub(super) fn new(press_count: usize) -> Self {
        Self {
            control: 0,
            controlled: None,
            applied: vec![0; press_count],
            members: Vec::new(),
            rows: Vec::new(),
            codes: Vec::new(),
        }
    }

    /// Whether there is nothing to control or to predict.
    pub(super) fn is_idle(&self) -> bool {
        self.controlled.is_none() && self.members.is_empty()
    }

    pub(super) fn clear_entities(&mut self) {
        self.members.clear();
        self.rows.clear();
        self.codes.clear();
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        (self.control, self.controlled) = (other.control, other.controlled);
        self.applied.clone_from(&other.applied);
        self.members.clone_from(&other.members);
        self.rows.clone_from(&other.rows);
        self.codes.clone_from(&other.codes);
    }

    pub(super) fn has_room_for(&self, other: &Self) -> bool {
        self.members.capacity() >= other.members.len()
            && self.rows.capacity() >= other.rows.len()
            && self.codes.capacity() >= other.codes.len()
    }

    /// Makes room for twice as much as `other` holds.
    pub(super) fn make_room_for(&mut self, other: &Self) {
        self.members.reserve((2 * other.members.len()).saturating_sub(self.members.len()));
        self.rows.reserve((2 * other.rows.len()).saturating_sub(self.rows.len()));
        self.codes.reserve((2 * other.codes.len()).saturating_sub(self.codes.len()));
    }

    pub(super) fn member(&self, entity: EntityId) -> Option<&Member> {
        self.find_member(entity).ok().map(|index| &self.members[index])
    }

    /// Returns whether its id was free.
    pub(super) fn insert_member(&mut self, member: Member) -> bool {
        self.find_member(member.id).map_err(|index| self.members.insert(index, member)).is_err()
    }

    pub(super) fn remove_member(&mut self, entity: EntityId) {
        self.members.retain(|member| member.id != entity);
        while let Some(&RowAt { place, .. }) = self.rows_of(entity).first() {
            self.remove_row(entity, place);
        }
    }

    pub(super) fn rows_of(&self, entity: EntityId) -> &[RowAt] {
        let rows = &self.rows[self.rows.partition_point(|row| row.entity < entity)..];
        &rows[..rows.partition_point(|row| row.entity == entity)]
    }

    pub(super) fn find_row(&self, entity: EntityId, place: usize) -> Result<usize, usize> {
        self.rows.binary_search_by_key(&(entity, place), RowAt::key)
    }

    pub(super) fn row(&self, entity: EntityId, place: usize) -> Option<&[u64]> {
        self.find_row(entity, place).ok().map(|index| &self.codes[self.rows[index].span()])
    }

    /// A component's codes, which the caller must set whole if the entity did not have it.
    pub(super) fn row_mut(&mut self, entity: EntityId, place: usize, width: usize) -> &mut [u64] {
        let index = self.find_row(entity, place).unwrap_or_else(|index| {
            let (start, width) = (self.codes.len() as u32, width as u32);
            self.rows.insert(index, RowAt { entity, place, start, width });
            self.codes.resize((start + width) as usize, 0);
            index
        });
        &mut self.codes[self.rows[index].span()]
    }

    /// Returns whether the entity had the component.
    pub(super) fn remove_row(&mut self, entity: EntityId, place: usize) -> bool {
        let Ok(index) = self.find_row(entity, place) else { return false };
        let removed = self.rows.remove(index);
        self.codes.drain(removed.span());
        let later = self.rows.iter_mut().filter(|row| row.start > removed.start);
        later.for_each(|row| row.start -= removed.width);
        true
    }

    fn find_member(&self, entity: EntityId) -> Result<usize, usize> {
        self.members.binary_search_by_key(&entity, |member| member.id)
    }
}
