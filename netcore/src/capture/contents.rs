//! What a capture says, for a reader that lacks the game.

use std::time::Duration;

use super::entry::{Carried, Entry};
use super::{Capture, CaptureError};
use crate::connection::{Channel, DisconnectReason};
use crate::replication::{ComponentId, EntityId, FieldKind, PrefabId, Registry, Schema, Value};
use crate::service::{ClientId, MessageId, Side};
use crate::time::{Tick, TickRate};

/// A name is copied for every entity and field that bears it, so a file's own length will not do.
const MAX_NAME_BYTES: usize = 512;

/// One connection in a capture.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecordedConnection {
    /// The side that recorded it. That side's messages are as it queued them, lost ones included.
    pub recorded_by: Side,
    /// Its client.
    pub client: ClientId,
    /// The server's tick rate.
    pub tick_rate: TickRate,
    /// When its recording begins.
    pub start: Duration,
    /// When it ends, or the capture does.
    pub end: Duration,
    /// Why it ended, if it did so within the capture.
    pub reason: Option<DisconnectReason>,
}

/// One message in a capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecordedMessage<'a> {
    /// When the recording side got it, or sent it.
    pub time: Duration,
    /// The side that it was for.
    pub to: Side,
    /// The channel that it took.
    pub channel: Channel,
    /// The tick in which the server sent it or got it; for what a client sent, its estimate.
    pub tick: Tick,
    /// Its type's id.
    pub id: MessageId,
    /// Its bytes, which nothing has validated.
    pub payload: &'a [u8],
}

/// All that a client had been told of one entity, in the stream's own whole numbers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RecordedEntity {
    /// Its id.
    pub id: EntityId,
    /// Its kind.
    pub prefab: PrefabId,
    /// The object of the level that it is bound to.
    pub placement: Option<u64>,
    /// The line that it follows, unless its prefab has no motion.
    pub segment: Option<RecordedSegment>,
    /// Its components, in the order of their ids, each with its fields.
    pub components: Vec<(ComponentId, Vec<RecordedField>)>,
}

/// A straight stretch of motion, in the units of the protocol's segments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecordedSegment {
    /// When it starts.
    pub start: Tick,
    /// Where, in steps of a third of the server's tolerance.
    pub position: [i32; 3],
    /// In fractions of a step a tick.
    pub velocity: [i32; 3],
    /// The code of its yaw, or of its quaternion.
    pub rotation: u32,
}

/// One field of a recorded component.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RecordedField {
    /// The component's name and its own, such as `Lights.brake`, cut to 512 bytes.
    pub name: String,
    /// The number that travels for it; 0 for text and bytes.
    pub code: u64,
    kind: FieldKind,
    bytes: Vec<u8>,
}

impl RecordedField {
    /// What it stands for.
    pub fn value(&self) -> Value<'_> {
        self.kind.value(self.code, &self.bytes)
    }
}

/// Reading without the game. Names come from the file: escape them before showing them.
impl Capture {
    /// The game's components and prefabs, with which a client that lacks the game can play it.
    pub fn registry(&self) -> &Registry {
        &self.index.schema.registry
    }

    /// The name of a type of message.
    pub fn message_name(&self, id: MessageId) -> Option<&str> {
        self.index.schema.messages.get(&id).map(|(name, _)| name.as_str())
    }

    /// The name of a prefab, cut to 512 bytes.
    pub fn prefab_name(&self, id: PrefabId) -> Option<&str> {
        let registry = &self.index.schema.registry;
        Some(cut(&registry.prefabs[registry.prefab_place(id).ok()?].name))
    }

    /// One connection's messages, both ways, in the order of their recording.
    pub fn messages(
        &self,
        connection: usize,
    ) -> Result<impl Iterator<Item = RecordedMessage<'_>>, CaptureError> {
        Ok(self.track(connection)?.marks.iter().filter_map(|&mark| {
            let Entry::Message(_, Carried { to, channel, tick, id, payload }) = self.entry(mark)
            else {
                return None;
            };
            Some(RecordedMessage { time: self.time_of(mark), to, channel, tick, id, payload })
        }))
    }

    /// The entities of a connection's client, with every message up to `time` in effect.
    ///
    /// It reads the connection from its start.
    pub fn entities(
        &self,
        connection: usize,
        time: Duration,
    ) -> Result<Vec<RecordedEntity>, CaptureError> {
        let track = self.track(connection)?;
        let mut follower = self.follower(track, None);
        let marks = &track.marks[..self.count_until(track, time)];
        marks.iter().for_each(|&mark| self.follow(&mut follower, mark));
        let entities = follower.entities().map(|entity| {
            let components = entity.components.iter().map(|(schema, row)| {
                let fields = schema.fields.iter().enumerate().map(|(field, &kind)| RecordedField {
                    name: field_name(schema, field),
                    code: row.codes[field],
                    kind,
                    bytes: row.blob(field).to_vec(),
                });
                (schema.id, fields.collect())
            });
            RecordedEntity {
                id: entity.id,
                prefab: entity.prefab,
                placement: entity.placement,
                segment: entity.segment.map(|(start, position, velocity, rotation)| {
                    RecordedSegment { start, position, velocity, rotation }
                }),
                components: components.collect(),
            }
        });
        Ok(entities.collect())
    }
}

pub(super) fn field_name(schema: &Schema, field: usize) -> String {
    cut(&schema.labels[field].0).trim_end_matches('.').to_owned()
}

fn cut(name: &str) -> &str {
    &name[..name.floor_char_boundary(MAX_NAME_BYTES)]
}
