use std::collections::BTreeMap;
use std::fmt;

use super::protocol::{Definition, MAX_MESSAGE_TYPES};
use super::{Direction, MessageId, Protocol};
use crate::connection::parse;
use crate::wire::{DecodeError, Layout, varint};

/// So that the longest catalog fits in the control channel, and two names in a goodbye.
const MAX_NAME_BYTES: usize = 40;
const OPTIONAL: u8 = 4;

/// What an entry stands for: its kind in the high half, and its id in the low.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(u32);

#[cfg(feature = "replication")]
impl Key {
    pub(crate) const fn component(id: u16) -> Self {
        Self(1 << 16 | id as u32)
    }

    pub(crate) const fn prefab(id: u16) -> Self {
        Self(2 << 16 | id as u32)
    }
}

#[cfg(feature = "capture")]
impl Key {
    pub(crate) const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    pub(crate) const fn to_bits(self) -> u32 {
        self.0
    }
}

impl From<MessageId> for Key {
    fn from(id: MessageId) -> Self {
        Self(id.to_wire().into())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Components are numbered as messages are, with a range for the library.
        let (id, ranged) = (self.0 as u16, MessageId::from_wire(self.0 as u16));
        match self.0 >> 16 {
            0 => ranged.fmt(formatter),
            1 => write!(formatter, "component {ranged}"),
            2 => write!(formatter, "prefab id {id}"),
            kind => write!(formatter, "id {id} of kind {kind}"),
        }
    }
}

/// One side's list of message types and other definitions, as it is compared with the other's.
#[derive(Debug)]
pub(super) struct Catalog<'a> {
    entries: BTreeMap<Key, Entry<'a>>,
}

#[derive(Clone, Copy, Debug)]
struct Entry<'a> {
    name: &'a str,
    layout: u64,
    /// The direction in the low two bits, and [`OPTIONAL`].
    flags: u8,
}

impl<'a> Catalog<'a> {
    pub(super) fn of(protocol: &'a Protocol) -> Self {
        let entries = protocol.types().iter().map(|kind| {
            let direction = match kind.direction {
                Direction::Both => 0,
                Direction::ToClient => 1,
                Direction::ToServer => 2,
            };
            let entry = Entry {
                name: &kind.name[..kind.name.floor_char_boundary(MAX_NAME_BYTES)],
                layout: kind.layout.to_bits(),
                flags: direction | if kind.optional { OPTIONAL } else { 0 },
            };
            (kind.id.into(), entry)
        });
        let definitions =
            protocol.definitions().iter().map(|Definition { key, name, layout, optional }| {
                let name = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
                (
                    *key,
                    Entry {
                        name,
                        layout: layout.to_bits(),
                        flags: if *optional { OPTIONAL } else { 0 },
                    },
                )
            });
        Self { entries: entries.chain(definitions).collect() }
    }

    /// Equal for two sides that need not compare their lists.
    pub(super) fn fingerprint(&self) -> u64 {
        let add = |hash: Layout, (id, entry): (&Key, &Entry<'_>)| {
            hash.with_number(id.0.into()).with_number(entry.layout).with_number(entry.flags.into())
        };
        self.entries.iter().fold(Layout::named("catalog"), add).to_bits()
    }

    pub(super) fn contains(&self, id: Key) -> bool {
        self.entries.contains_key(&id)
    }

    /// Describes the lowest id at which this server's list and a client's cannot work together.
    pub(super) fn first_difference(&self, client: &Catalog<'_>) -> Option<String> {
        let differs = |id: &Key| match (self.entries.get(id), client.entries.get(id)) {
            (Some(ours), Some(theirs)) => {
                ours.layout != theirs.layout || (ours.flags ^ theirs.flags) & !OPTIONAL != 0
            }
            (ours, theirs) => ours.or(theirs).is_some_and(|only| only.flags & OPTIONAL == 0),
        };
        let id = self.entries.keys().chain(client.entries.keys()).copied().filter(differs).min()?;
        let name =
            |catalog: &Catalog<'_>| catalog.entries.get(&id).map(|entry| entry.name.to_owned());
        Some(match (name(self), name(client)) {
            (Some(ours), Some(theirs)) if ours == theirs => {
                format!("`{ours}` ({id}) is defined differently on the server and the client")
            }
            (Some(ours), Some(theirs)) => {
                format!("{id} is `{ours}` on the server and `{theirs}` on the client")
            }
            (Some(ours), None) => format!("the client lacks `{ours}` ({id})"),
            (None, theirs) => format!("the server lacks `{}` ({id})", theirs?),
        })
    }

    pub(super) fn write(&self, out: &mut Vec<u8>) {
        varint::push(out, self.entries.len() as u64);
        for (id, entry) in &self.entries {
            varint::push(out, id.0.into());
            out.extend(entry.layout.to_le_bytes());
            out.push(entry.flags);
            parse::push_run(out, entry.name.as_bytes());
        }
    }

    pub(super) fn read(input: &mut &'a [u8]) -> Result<Self, DecodeError> {
        let count: usize = parse::number(input)?;
        if count > MAX_MESSAGE_TYPES {
            return Err(DecodeError::Invalid("catalog"));
        }
        let entries = (0..count).map(|_| {
            let id = Key(parse::number(input)?);
            let (layout, [flags]) =
                (u64::from_le_bytes(parse::array(input)?), parse::array(input)?);
            let name =
                str::from_utf8(parse::run(input)?).ok().filter(|name| name.len() <= MAX_NAME_BYTES);
            Ok((id, Entry { name: name.ok_or(DecodeError::Invalid("name"))?, layout, flags }))
        });
        Ok(Self { entries: entries.collect::<Result<_, _>>()? })
    }
}
