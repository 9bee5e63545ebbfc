//! Where a capture's bytes go.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use super::contents::field_name;
use super::entry::Entry;
use super::timeline::Timeline;
use super::{Capture, CaptureError, Flow, Interval};
use crate::connection::Traffic;
use crate::replication::{ComponentId, PrefabId, Usage};
use crate::service::{MessageId, Side};
use crate::wire::varint;

/// A capture's bytes by message, entity type and field, and its links over time.
///
/// Each list has its costliest first. Names come from the file: escape them before showing them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// All that went from the server.
    pub to_client: Flow,
    /// All that went from the clients.
    pub to_server: Flow,
    /// Each type of message, in each direction that it took.
    pub messages: Vec<MessageCost>,
    /// The records in the stream of entities, by type of entity.
    pub prefabs: Vec<PrefabCost>,
    /// The values in those records.
    pub fields: Vec<FieldCost>,
    /// The rest of the stream's packets: headers, handles, padding, and what could not be read.
    pub stream_overhead_bits: u64,
    /// Packets that a client could not use in full, as at the start of a capture that began late.
    pub unusable_packets: u64,
    /// The length of each interval but the last: whole seconds, so that there are at most 600.
    pub interval: Duration,
    /// The capture from its start to its end.
    pub intervals: Vec<Interval>,
}

/// What one type of message took in one direction.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MessageCost {
    /// Its id.
    pub id: MessageId,
    /// Its name.
    pub name: String,
    /// The side that they were for.
    pub to: Side,
    /// How many there were, and their bytes with ids and lengths.
    pub traffic: Traffic,
}

/// What the records of one type of entity took. Records that were sent again count again.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PrefabCost {
    /// Its id, or `None` for records of entities whose spawn is not in the capture, or that had gone.
    pub id: Option<PrefabId>,
    /// Its name.
    pub name: String,
    /// Records that spawn.
    pub spawns: u64,
    /// Records of motion or fields.
    pub updates: u64,
    /// Records that despawn.
    pub despawns: u64,
    /// Spawns with their first pose, and despawns.
    pub lifecycle_bits: u64,
    /// The changes of course in updates.
    pub motion_bits: u64,
    /// The values of fields, in spawns and updates.
    pub field_bits: u64,
    /// What says in an update which fields follow, and of which tick.
    pub framing_bits: u64,
}

impl PrefabCost {
    /// All four parts.
    pub fn bits(&self) -> u64 {
        self.lifecycle_bits + self.motion_bits + self.field_bits + self.framing_bits
    }
}

/// What one field took, in one type of entity.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldCost {
    /// The [type of entity](PrefabCost::id).
    pub prefab: Option<PrefabId>,
    /// That type's name.
    pub prefab_name: String,
    /// Its component.
    pub component: ComponentId,
    /// The component's name and its own, such as `Lights.brake`, cut to 512 bytes.
    pub name: String,
    /// How often it was sent.
    pub values: u64,
    /// The bits of those values.
    pub bits: u64,
}

impl Capture {
    /// Counts one connection, or with `None` all of them together.
    pub fn profile(&self, connection: Option<usize>) -> Result<Profile, CaptureError> {
        let tracks = match connection {
            Some(index) => std::slice::from_ref(self.track(index)?),
            None => &self.index.tracks,
        };
        let (mut timeline, mut usage) = (Timeline::new(self.duration()), Usage::default());
        let mut traffic = BTreeMap::<(MessageId, bool), Traffic>::new();
        for track in tracks {
            let (mut follower, mut samples) = (self.follower(track, None), Vec::new());
            for &mark in &track.marks {
                match self.entry(mark) {
                    Entry::Link(_, link) => samples.push((self.time_of(mark), link)),
                    Entry::Message(_, message) => {
                        let (id, length) = (message.id, message.payload.len());
                        let bytes =
                            varint::len(id.to_wire().into()) + varint::len(length as u64) + length;
                        traffic.entry((id, message.to == Side::Server)).or_default().add(bytes);
                        timeline.add_message(self.time_of(mark), message.to, bytes as u64);
                        if message.to == Side::Client {
                            follower.take(id, message.tick, message.payload, Some(&mut usage));
                        }
                    }
                    _ => {}
                }
            }
            timeline.add_links(track.terms.recorded_by, &mut samples);
        }
        let messages = traffic.into_iter().map(|((id, is_to_server), traffic)| MessageCost {
            id,
            name: self.message_name(id).map_or_else(|| id.to_string(), str::to_owned),
            to: if is_to_server { Side::Server } else { Side::Client },
            traffic,
        });
        Ok(Profile {
            to_client: timeline.totals[0],
            to_server: timeline.totals[1],
            messages: costliest_first(messages, |message| message.traffic.bytes),
            prefabs: costliest_first(self.prefab_costs(&usage), PrefabCost::bits),
            fields: costliest_first(self.field_costs(&usage), |field| field.bits),
            stream_overhead_bits: usage.other_bits,
            unusable_packets: usage.unusable_packets,
            interval: timeline.width,
            intervals: timeline.finish(),
        })
    }

    fn prefab_costs(&self, usage: &Usage) -> impl Iterator<Item = PrefabCost> {
        usage.prefabs.iter().map(|(&id, sum)| {
            let fields = usage.fields.range((id, 0, 0)..(id, usize::MAX, 0));
            PrefabCost {
                id,
                name: self.prefab_label(id),
                spawns: sum.spawns,
                updates: sum.updates,
                despawns: sum.despawns,
                lifecycle_bits: sum.lifecycle_bits,
                motion_bits: sum.motion_bits,
                field_bits: fields.map(|(_, (_, bits))| bits).sum(),
                framing_bits: sum.framing_bits,
            }
        })
    }

    fn field_costs(&self, usage: &Usage) -> impl Iterator<Item = FieldCost> {
        usage.fields.iter().map(|(&(prefab, place, field), &(values, bits))| {
            let schema = &self.index.schema.registry.components[place];
            FieldCost {
                prefab,
                prefab_name: self.prefab_label(prefab),
                component: schema.id,
                name: field_name(schema, field),
                values,
                bits,
            }
        })
    }

    fn prefab_label(&self, id: Option<PrefabId>) -> String {
        id.and_then(|id| self.prefab_name(id)).unwrap_or("(unknown)").to_owned()
    }
}

fn costliest_first<T>(items: impl Iterator<Item = T>, cost: impl Fn(&T) -> u64) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort_by_key(|item| Reverse(cost(item)));
    items
}
