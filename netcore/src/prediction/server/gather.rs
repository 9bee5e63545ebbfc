//! Chooses what one client predicts in a tick, and copies as much of it as that client may know.

use super::stage::{Spawn, find_spawn};
use crate::prediction::format::Format;
use crate::prediction::packets::state;
use crate::prediction::snapshot::{MAX_MEMBERS, Member, Snapshot};
use crate::replication::{EntityId, FieldKind, ReplicationServer};
use crate::service::{ClientId, Key};

pub(super) struct Gathering<'a> {
    pub(super) client: ClientId,
    pub(super) controlled: Option<EntityId>,
    pub(super) format: &'a Format,
    pub(super) world: &'a ReplicationServer,
    pub(super) lacking: &'a [Key],
    pub(super) spawns: &'a mut [Spawn],
}

impl Gathering<'_> {
    /// Moves as many of `wanted` to `next` as are sure to fit, and returns how many are left out.
    pub(super) fn gather(
        &mut self,
        wanted: &mut Vec<EntityId>,
        last: &Snapshot,
        limit_bytes: usize,
        next: &mut Snapshot,
    ) -> usize {
        // What has a place keeps it, or each newcomer would switch another back to interpolation.
        wanted.sort_unstable_by_key(|&entity| {
            let id = self.member(entity).id;
            let is_new = last.member(id).is_none_or(|member| member.server_id != entity);
            (Some(entity) != self.controlled, is_new, id.is_local(), id)
        });
        next.clear_entities();
        let mut left_bits = (limit_bytes * 8).saturating_sub(state::max_header_bits(self.format));
        let mut left_out = 0;
        for entity in wanted.drain(..) {
            let member = self.member(entity);
            if self.lacking.contains(&Key::prefab(member.prefab.get())) {
                continue;
            }
            let schemas = self.rows(entity).map(|row| &self.format.registry.components[row.0]);
            let bits = state::max_member_bits(&member, schemas);
            if bits > left_bits || next.members.len() == MAX_MEMBERS {
                left_out += 1;
                continue;
            }
            left_bits -= bits;
            self.spawn_index(entity).inspect(|&index| self.spawns[index].was_sent = true);
            next.insert_member(member);
        }
        next.controlled = self.controlled.map(|entity| self.known_id(entity));
        (0..next.members.len()).for_each(|index| self.copy_rows(next.members[index], next));
        left_out
    }

    fn member(&self, entity: EntityId) -> Member {
        Member {
            id: self.spawn_index(entity).map_or(entity, |index| self.spawns[index].local_id),
            server_id: entity,
            prefab: self.world.prefab_of(entity).id,
            is_owned: self.world.owner(entity) == Some(self.client),
        }
    }

    fn copy_rows(&self, member: Member, snapshot: &mut Snapshot) {
        for (place, codes) in self.rows(member.server_id) {
            let schema = &self.format.registry.components[place];
            let exact_fields = schema.exact_fields(member.is_owned);
            let row = snapshot.row_mut(member.id, place, codes.len());
            for (field, (&code, kind)) in codes.iter().zip(&schema.fields).enumerate() {
                row[field] = match kind {
                    _ if exact_fields >> field & 1 == 0 => kind.blank(),
                    FieldKind::Entity => EntityId::from_bits(code)
                        .filter(|&entity| self.world.is_spawned(entity))
                        .map_or(0, |entity| self.known_id(entity).to_bits()),
                    _ => code,
                };
            }
        }
    }

    fn rows(&self, entity: EntityId) -> impl Iterator<Item = (usize, &[u64])> {
        self.world.predicted_rows(entity).filter(|&(place, _)| {
            !self.lacking.contains(&Key::component(self.format.registry.components[place].id.0))
        })
    }

    /// Where the entity is among the spawns, if this client made it and still owns it.
    fn spawn_index(&self, entity: EntityId) -> Option<usize> {
        find_spawn(self.spawns, entity).ok().filter(|&index| {
            self.spawns[index].owner == self.client && self.world.owner(entity) == Some(self.client)
        })
    }

    fn known_id(&self, entity: EntityId) -> EntityId {
        let spawn = self.spawn_index(entity).map(|index| &self.spawns[index]);
        spawn.filter(|spawn| spawn.was_sent).map_or(entity, |spawn| spawn.local_id)
    }
}
