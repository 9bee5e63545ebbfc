use std::collections::BTreeMap;

use super::protocol::MAX_MESSAGE_TYPES;
use super::{Direction, MessageId, Protocol};
use crate::connection::parse;
use crate::wire::{DecodeError, Layout, varint};

/// So that the longest catalog fits in the control channel, and two names in a goodbye.
const MAX_NAME_BYTES: usize = 40;
const OPTIONAL: u8 = 4;

/// One side's list of message types, as it is compared with the other's.
#[derive(Debug)]
pub(super) struct Catalog<'a> {
    entries: BTreeMap<MessageId, Entry<'a>>,
}

#[derive(Clone, Copy, Debug)]
struct Entry<'a> {
    name: &'a str,
    layout: u64,
    /// The direction in the low two bits, and [`OPTIONAL`].
    flags: u8,
}

impl<'a> Catalog<'a> {
    pub(super) fn of(protocol: &Protocol) -> Self {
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
            (kind.id, entry)
        });
        Self { entries: entries.collect() }
    }

    /// Equal for two sides that need not compare their lists.
    pub(super) fn fingerprint(&self) -> u64 {
        let add = |hash: Layout, (id, entry): (&MessageId, &Entry<'_>)| {
            hash.with_number(id.to_wire().into())
                .with_number(entry.layout)
                .with_number(entry.flags.into())
        };
        self.entries.iter().fold(Layout::named("catalog"), add).to_bits()
    }

    pub(super) fn contains(&self, id: MessageId) -> bool {
        self.entries.contains_key(&id)
    }

    /// Describes the lowest id at which this server's list and a client's cannot work together.
    pub(super) fn first_difference(&self, client: &Catalog<'_>) -> Option<String> {
        let differs = |id: &MessageId| match (self.entries.get(id), client.entries.get(id)) {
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
            varint::push(out, id.to_wire().into());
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
            let id = MessageId::from_wire(parse::number(input)?);
            let (layout, [flags]) =
                (u64::from_le_bytes(parse::array(input)?), parse::array(input)?);
            let name =
                str::from_utf8(parse::run(input)?).ok().filter(|name| name.len() <= MAX_NAME_BYTES);
            Ok((id, Entry { name: name.ok_or(DecodeError::Invalid("name"))?, layout, flags }))
        });
        Ok(Self { entries: entries.collect::<Result<_, _>>()? })
    }
}
