//! A game's messages, components and prefabs, described once in terms of its own structs.

mod component;
mod field;
mod message;
mod prefab;
mod shape;
mod transfer;
mod values;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use bumpalo::Bump;
use netcore::replication::Registry;

pub(crate) use component::Component;
pub use component::*;
pub use field::*;
pub use message::*;
pub(crate) use message::{Codec, MessageDefinition};
pub use prefab::*;

use crate::NcStatus;
use crate::handle::{create, destroy, handle, with};
use crate::status::{Result, invalid};

/// Added to a number from the library's own range of messages or components.
pub const NC_LIBRARY_ID: u32 = 0x8000;

/// Holds what one call decodes. A peer's bit can stand for a large struct, hence the limit.
const ARENA_LIMIT_BYTES: usize = 64 << 20;

/// What both sides must agree on. Build it in one function that both call, in any order.
pub struct NcProtocol(Mutex<Builder>);
handle!(NcProtocol(Builder), "protocol");

pub(crate) struct Builder {
    pub(crate) definitions: Definitions,
    arena: Bump,
}

#[derive(Clone, Default)]
pub(crate) struct Definitions {
    pub(crate) protocol: netcore::Protocol,
    pub(crate) registry: Registry,
    messages: BTreeMap<u32, Arc<MessageDefinition>>,
    components: BTreeMap<u32, Arc<Component>>,
}

impl Definitions {
    #[inline]
    pub(crate) fn message(&self, id: u32) -> Result<&MessageDefinition> {
        let missing = || NcStatus::NotFound.because(format_args!("no message has id {id}"));
        self.messages.get(&id).map(Arc::as_ref).ok_or_else(missing)
    }

    #[inline]
    pub(crate) fn component(&self, id: u32) -> Result<&Component> {
        let missing = || NcStatus::NotFound.because(format_args!("no component has id {id}"));
        self.components.get(&id).map(Arc::as_ref).ok_or_else(missing)
    }
}

pub(crate) fn arena() -> Bump {
    let arena = Bump::new();
    arena.set_allocation_limit(Some(ARENA_LIMIT_BYTES));
    arena
}

fn game_number(id: u32) -> Result<u16> {
    (id < NC_LIBRARY_ID).then_some(id as u16).ok_or_else(|| invalid("an id is at most 32767"))
}

pub(crate) fn c_id(number: u16, is_library: bool) -> u32 {
    u32::from(number) | if is_library { NC_LIBRARY_ID } else { 0 }
}

/// Makes a protocol with nothing in it, at version 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_protocol_create(out: *mut *mut NcProtocol) -> NcStatus {
    create(out, || Ok(Builder { definitions: Definitions::default(), arena: arena() }))
}

/// Frees a protocol, or with null nothing. Services keep their own copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_protocol_destroy(protocol: *mut NcProtocol) -> NcStatus {
    destroy(protocol)
}

/// Sets a number that both sides must share, for changes that the types do not show.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_protocol_set_version(
    protocol: *mut NcProtocol,
    version: u32,
) -> NcStatus {
    with(protocol, |builder| {
        builder.definitions.protocol.set_version(version);
        Ok(())
    })
}
