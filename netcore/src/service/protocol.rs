use super::catalog::Key;
use super::{Message, MessageId, MessageType, ProtocolError};
use crate::wire::Layout;

pub(super) const MAX_MESSAGE_TYPES: usize = 4096;

/// The message types that a game uses. Build it in one function that both sides call.
///
/// The order of adding does not matter. Two sides whose types differ cannot connect, unless each
/// difference is an [optional](Message::OPTIONAL) type that one of them lacks.
#[derive(Clone, Debug, Default)]
pub struct Protocol {
    version: u32,
    types: Vec<MessageType>,
    definitions: Vec<Definition>,
    /// For each wire id, its place in `types`, or a number beyond them.
    index_by_id: Vec<u16>,
    /// The components and prefabs, as the entries of a capture.
    #[cfg(feature = "capture")]
    pub(crate) registry_entries: std::collections::BTreeMap<Key, Vec<u8>>,
}

/// Something other than a message that both sides must agree on, such as a replicated component.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Definition {
    pub(crate) key: Key,
    pub(crate) name: String,
    pub(crate) layout: Layout,
    pub(crate) optional: bool,
}

impl Protocol {
    /// A protocol without messages, at version 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a message type. Adding the same one again does nothing.
    pub fn add<T: Message>(&mut self) -> Result<&mut Self, ProtocolError> {
        self.add_type(MessageType::of::<T>())
    }

    /// As [`add`](Self::add), for a type that is described at run time.
    ///
    /// Send it as a [`RawMessage`](super::RawMessage), and read it from [`Event::Message`](super::Event::Message).
    pub fn add_type(&mut self, added: MessageType) -> Result<&mut Self, ProtocolError> {
        if let Some((_, existing)) = self.find(added.id) {
            let taken =
                ProtocolError::IdTaken { id: added.id, added: added.name, existing: existing.name };
            return if *existing == added { Ok(self) } else { Err(taken) };
        }
        if self.is_full() {
            return Err(ProtocolError::TooManyMessages);
        }
        let slot = usize::from(added.id.to_wire());
        self.index_by_id.resize(self.index_by_id.len().max(slot + 1), u16::MAX);
        self.index_by_id[slot] = self.types.len() as u16;
        self.types.push(added);
        Ok(self)
    }

    /// Sets a number that both sides must share, for changes that the messages do not show.
    pub fn set_version(&mut self, version: u32) -> &mut Self {
        self.version = version;
        self
    }

    /// Adds a definition. A host's two sides add the same ones, and that is no error.
    #[cfg_attr(not(feature = "replication"), expect(dead_code))]
    pub(crate) fn define(&mut self, added: Definition) -> Result<(), ProtocolError> {
        match self.definitions.iter().find(|existing| existing.key == added.key) {
            Some(existing) if *existing == added => {}
            Some(_) => return Err(ProtocolError::RegistriesDiffer),
            None if self.is_full() => return Err(ProtocolError::TooManyMessages),
            None => self.definitions.push(added),
        }
        Ok(())
    }

    pub(crate) fn definitions(&self) -> &[Definition] {
        &self.definitions
    }

    fn is_full(&self) -> bool {
        self.types.len() + self.definitions.len() == MAX_MESSAGE_TYPES
    }

    pub(crate) fn version(&self) -> u32 {
        self.version
    }

    pub(crate) fn types(&self) -> &[MessageType] {
        &self.types
    }

    #[inline]
    pub(crate) fn find(&self, id: MessageId) -> Option<(usize, &MessageType)> {
        let index = usize::from(*self.index_by_id.get(usize::from(id.to_wire()))?);
        Some((index, self.types.get(index)?))
    }

    /// The type's place in the list, unless it is absent or another type has its id.
    #[inline]
    pub(super) fn index_of(&self, kind: &MessageType) -> Option<usize> {
        self.find(kind.id).filter(|(_, found)| found.layout == kind.layout).map(|(index, _)| index)
    }
}
