//! Who is the authority of each entity in a node's world, and at what epoch.

use std::collections::VecDeque;

use super::messages::Stamp;
use super::{Container, Epoch, NodeId};
use crate::replication::EntityId;
use crate::replication::entity_map::IdMap;
use crate::time::Tick;

const MAX_REMEMBERED: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub(super) struct Title {
    pub(super) stamp: Stamp,
    pub(super) authority: NodeId,
    /// The place of its region in the atlas; for a child, of its root's.
    pub(super) region: u16,
    pub(super) container: Container,
    pub(super) is_own: bool,
    pub(super) is_bot: bool,
    pub(super) is_client_driven: bool,
    /// Since when no worker has vouched for a copy: its own has handed it over, or is out of reach.
    pub(super) unclaimed_since: Option<Tick>,
    /// The epoch that this worker held last. What is addressed to that is forwarded.
    pub(super) held_epoch: Option<Epoch>,
}

#[derive(Debug, Default)]
pub(super) struct Titles {
    by_handle: Vec<Option<Title>>,
    /// Entities that have gone lately, so that a slower link's older word of them is known for stale.
    gone: IdMap<(Title, Tick)>,
    gone_in_order: VecDeque<(EntityId, Tick)>,
}

impl Titles {
    #[inline]
    pub(super) fn get(&self, handle: usize) -> Option<&Title> {
        self.by_handle.get(handle)?.as_ref()
    }

    #[inline]
    pub(super) fn get_mut(&mut self, handle: usize) -> Option<&mut Title> {
        self.by_handle.get_mut(handle)?.as_mut()
    }

    pub(super) fn set(&mut self, handle: usize, title: Title) {
        self.by_handle.resize(self.by_handle.len().max(handle + 1), None);
        self.by_handle[handle] = Some(title);
        self.gone.remove(&title.stamp.entity);
    }

    /// The title that an entity has under this handle, or had when it went.
    pub(super) fn last_known(&self, entity: EntityId, handle: Option<usize>) -> Option<&Title> {
        let present = handle.and_then(|handle| self.get(handle));
        present.or_else(|| self.gone.get(&entity).map(|(title, _)| title))
    }

    pub(super) fn retire(&mut self, handle: usize, tick: Tick) -> Option<Title> {
        let title = self.by_handle.get_mut(handle)?.take()?;
        self.gone.insert(title.stamp.entity, (title, tick));
        self.gone_in_order.push_back((title.stamp.entity, tick));
        Some(title)
    }

    pub(super) fn forget_before(&mut self, tick: Tick) {
        while let Some(&(entity, went_at)) = self.gone_in_order.front()
            && (tick.is_after(went_at) || self.gone_in_order.len() > MAX_REMEMBERED)
        {
            self.gone_in_order.pop_front();
            if self.gone.get(&entity).is_some_and(|&(_, latest)| latest == went_at) {
                self.gone.remove(&entity);
            }
        }
    }

    pub(super) fn unclaim_all_of(&mut self, node: NodeId, tick: Tick) {
        for title in self.by_handle.iter_mut().flatten().filter(|title| title.authority == node) {
            title.unclaimed_since.get_or_insert(tick);
        }
    }
}
