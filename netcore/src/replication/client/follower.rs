//! A client without a connection or a display, which keeps up with a recorded stream.

use super::{DisplayConfig, ReplicationClient, Usage};
use crate::replication::column::Row;
use crate::replication::stream::messages::{EntityNotice, EntityStream, LargeRecord};
use crate::replication::{EntityId, PrefabId, Registry, Schema};
use crate::service::{Key, Message, MessageId};
use crate::time::Tick;
use crate::wire::{self, DecodeError};

/// Every change takes effect as it comes, so all that it knows fits in a baseline.
pub(crate) struct Follower(ReplicationClient);

/// One of a follower's entities.
pub(crate) struct Followed<'a> {
    pub(crate) id: EntityId,
    pub(crate) prefab: PrefabId,
    pub(crate) placement: Option<u64>,
    /// The newest segment's start, position, velocity and rotation.
    pub(crate) segment: Option<(Tick, [i32; 3], [i32; 3], u32)>,
    pub(crate) components: Vec<(&'a Schema, Row<'a>)>,
}

impl Follower {
    pub(crate) fn new(
        registry: &Registry,
        lacking: &[Key],
        baseline: Option<&[u8]>,
    ) -> Result<Self, DecodeError> {
        let config = DisplayConfig { max_entities: usize::MAX, ..DisplayConfig::default() };
        let mut client = ReplicationClient::unchecked(registry, config);
        client.shared_places = registry.shared_places(lacking);
        baseline.map_or(Ok(()), |bytes| client.restore(bytes))?;
        Ok(Self(client))
    }

    /// Whether a baseline stands for this message to a client, or has made it pointless.
    pub(crate) fn covers(id: MessageId) -> bool {
        [EntityStream::ID, LargeRecord::ID, EntityNotice::ID].contains(&id)
    }

    /// Takes any message to the client, and adds its bits to `usage` if it is a packet.
    pub(crate) fn take(
        &mut self,
        id: MessageId,
        tick: Tick,
        body: &[u8],
        usage: Option<&mut Usage>,
    ) {
        let Some(packet) = packet_in(id, body) else { return };
        let client = &mut self.0;
        let tick = client.clock.count(tick);
        client.spans = usage.is_some().then(|| client.spans.take().unwrap_or_default());
        let outcome = client.read_packet(packet, tick, id == LargeRecord::ID);
        if let Some(usage) = usage {
            usage.unusable_packets += u64::from(outcome.is_err());
            client.account(packet, tick, usage);
        }
        client.apply_changes(client.clock.anchor.map_or(tick, |(_, newest)| newest));
        client.events.clear();
        client.early_events.clear();
    }

    pub(crate) fn baseline(&self) -> Option<Vec<u8>> {
        self.0.baseline()
    }

    /// In the order of their handles.
    pub(crate) fn entities(&self) -> impl Iterator<Item = Followed<'_>> {
        let (store, clock) = (&self.0.store, &self.0.clock);
        let indices =
            store.slots().iter().filter_map(|slot| slot.index.map(|index| index as usize));
        indices.filter(|&index| store.figures[index].is_shown).map(move |index| {
            let (entity, newest) =
                (&store.entities[index], store.ring(index).oldest_first().last());
            let components = entity.components.iter().map(|(place, row)| {
                (&store.registry.components[place], store.columns[place].column.row(row))
            });
            Followed {
                id: store.figures[index].id,
                prefab: entity.prefab,
                placement: entity.placement,
                segment: newest.zip(clock.anchor).map(|(segment, (tick, count))| {
                    let start = tick - (count - segment.start) as u32;
                    (start, segment.position, segment.velocity, segment.rotation)
                }),
                components: components.collect(),
            }
        })
    }
}

/// The packet of entities that a message to a client holds, if it is of a type that does.
pub(super) fn packet_in(id: MessageId, body: &[u8]) -> Option<&[u8]> {
    match id {
        EntityStream::ID => Some(body),
        LargeRecord::ID => wire::decode(body).ok().map(|large: LargeRecord<'_>| large.packet),
        _ => None,
    }
}
