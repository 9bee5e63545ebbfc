//! The first frame: all that a reader needs to know of the game.

use std::collections::BTreeMap;

use super::CaptureError;
use super::entry::{DEFINITION, FIRST_SKIPPABLE, HEADER, MESSAGE_TYPE, write_raw};
use crate::connection::{WIRE_VERSION, parse};
use crate::replication::Registry;
use crate::replication::schema::description::{Flaw, text};
use crate::service::{Key, MessageId, Protocol};
use crate::wire::{DecodeError, varint};

/// As in a protocol.
const MAX_DEFINITIONS: usize = 4096;

#[derive(Debug, Default)]
pub(super) struct FileSchema {
    pub(super) game_version: u32,
    pub(super) library_version: String,
    /// Each type's name and layout.
    pub(super) messages: BTreeMap<MessageId, (String, u64)>,
    pub(super) registry: Registry,
    /// The same for components and prefabs, of which a game without replication has none.
    definitions: BTreeMap<Key, u64>,
}

impl Flaw {
    /// Whether an entry of an unknown kind can be done without.
    pub(super) fn skip(kind: u16) -> Result<(), Self> {
        (kind >= FIRST_SKIPPABLE).then_some(()).ok_or(Self::TooNew("an entry of kind", kind.into()))
    }

    pub(super) fn in_frame(self, offset: usize) -> CaptureError {
        match self {
            Self::Invalid(error) => CaptureError::Damaged { offset, reason: error.to_string() },
            Self::TooNew(feature, number) => CaptureError::TooNew { feature, number },
        }
    }
}

impl FileSchema {
    /// The body of the first frame.
    pub(super) fn describe(protocol: &Protocol) -> Vec<u8> {
        let (mut out, mut body) = (Vec::new(), Vec::new());
        varint::push(&mut body, WIRE_VERSION.into());
        varint::push(&mut body, protocol.version().into());
        parse::push_run(&mut body, env!("CARGO_PKG_VERSION").as_bytes());
        write_raw(HEADER, &body, &mut out);
        let messages = protocol.types().iter().map(|kind| {
            (MESSAGE_TYPE, kind.id.to_wire().into(), kind.layout, kind.name.as_bytes())
        });
        let definitions = protocol.definitions().iter().map(|added| {
            (DEFINITION, added.key.to_bits(), added.layout, &*protocol.registry_entries[&added.key])
        });
        for (kind, key, layout, content) in messages.chain(definitions) {
            body.clear();
            varint::push(&mut body, key.into());
            body.extend(layout.to_bits().to_le_bytes());
            parse::push_run(&mut body, content);
            write_raw(kind, &body, &mut out);
        }
        out
    }

    pub(super) fn read(mut entries: &[u8]) -> Result<Self, Flaw> {
        let (HEADER, mut header) = parse::record(&mut entries)? else {
            return Err(DecodeError::Invalid("header").into());
        };
        let wire_version = varint::take(&mut header)?;
        if wire_version == 0 {
            return Err(DecodeError::Invalid("wire version").into());
        }
        // Earlier ones stay readable, which the stored captures test.
        if wire_version > WIRE_VERSION.into() {
            return Err(Flaw::TooNew("wire version", wire_version));
        }
        let mut schema = Self {
            game_version: parse::number(&mut header)?,
            library_version: text(&mut header)?.to_owned(),
            ..Self::default()
        };
        while !entries.is_empty() {
            match parse::record(&mut entries)? {
                (kind @ (MESSAGE_TYPE | DEFINITION), body) => schema.add(kind, body)?,
                (kind, _) => Flaw::skip(kind)?,
            }
        }
        Ok(schema)
    }

    fn add(&mut self, kind: u16, mut body: &[u8]) -> Result<(), Flaw> {
        let input = &mut body;
        let (key, layout): (u32, _) =
            (parse::number(input)?, u64::from_le_bytes(parse::array(input)?));
        let is_new = if kind == MESSAGE_TYPE {
            let id = MessageId::from_wire(key.try_into().or(Err(DecodeError::Invalid("id")))?);
            self.messages.insert(id, (text(input)?.to_owned(), layout)).is_none()
        } else {
            self.registry.add_described(key, parse::run(input)?)?;
            self.definitions.insert(Key::from_bits(key), layout).is_none()
        };
        let has_room = self.messages.len() + self.definitions.len() <= MAX_DEFINITIONS;
        (is_new && has_room).then_some(()).ok_or(DecodeError::Invalid("schema").into())
    }

    /// The definitions of `protocol` that a connection did without, if it can read that connection.
    ///
    /// A build may have gained anything, and lost messages. It must have every component and
    /// prefab, because the stream cannot be parsed past one that is unknown.
    pub(super) fn fit(&self, protocol: &Protocol, lacking: &[Key]) -> Result<Vec<Key>, String> {
        let (recorded, own) = (self.game_version, protocol.version());
        if recorded != own {
            return Err(format!("it has version {recorded} of the game, and this is {own}"));
        }
        for kind in protocol.types() {
            if self
                .messages
                .get(&kind.id)
                .is_some_and(|(_, layout)| *layout != kind.layout.to_bits())
            {
                return Err(format!("`{}` ({}) is defined differently", kind.name, kind.id));
            }
        }
        let mut used = self.definitions.clone();
        used.retain(|key, _| !lacking.contains(key));
        let mut unused = Vec::new();
        for own in protocol.definitions() {
            match used.remove(&own.key) {
                None => unused.push(own.key),
                Some(layout) if layout == own.layout.to_bits() => {}
                Some(_) => {
                    return Err(format!("`{}` ({}) is defined differently", own.name, own.key));
                }
            }
        }
        // A game without replication passes over the whole stream.
        let missing = used.keys().next().filter(|_| !protocol.definitions().is_empty());
        missing.map_or(Ok(unused), |key| Err(format!("this one lacks {key}")))
    }
}
