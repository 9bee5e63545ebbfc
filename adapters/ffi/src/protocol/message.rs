use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::Arc;

use bumpalo::Bump;
use netcore::service::{MessageType, Sendable};
use netcore::wire::format::Format;
use netcore::wire::{self, BitWriter, DecodeError, Encode, EncodeError, Layout};
use netcore::{Channel, Delivery, Direction, MessageId};

use super::shape::Shape;
use super::transfer::{Place, zeroed};
use super::{Definitions, NcField, NcProtocol, NcType, c_id, game_number};
use crate::NcStatus;
use crate::arguments::{choose, fill, inputs, output, outputs, string, tagged, tagged_structs};
use crate::handle::{answer, with};
use crate::status::{Result, invalid, require};

const MAX_GAME_LANE: u8 = 15;
const MAX_ENCODED_BYTES: usize = 1 << 30;

/// What is promised about a message's arrival. None is ever delivered twice or in part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcDelivery {
    /// It always arrives, after all earlier messages of its lane.
    ReliableOrdered,
    /// It always arrives, and need not wait for earlier ones.
    ReliableUnordered,
    /// It may be lost, and is dropped if a later one of its lane has arrived.
    Sequenced,
    /// It may be lost or overtaken. Like a sequenced one, it must fit in a datagram.
    Unreliable,
}

const DELIVERIES: [(NcDelivery, Delivery); 4] = [
    (NcDelivery::ReliableOrdered, Delivery::ReliableOrdered),
    (NcDelivery::ReliableUnordered, Delivery::ReliableUnordered),
    (NcDelivery::Sequenced, Delivery::Sequenced),
    (NcDelivery::Unreliable, Delivery::Unreliable),
];

/// Which way a message may travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcDirection {
    /// Either side may send it.
    Both,
    /// Only the server may.
    ToClient,
    /// Only a client may.
    ToServer,
}

const DIRECTIONS: [(NcDirection, Direction); 3] = [
    (NcDirection::Both, Direction::Both),
    (NcDirection::ToClient, Direction::ToClient),
    (NcDirection::ToServer, Direction::ToServer),
];

/// One of the game's messages. Zero is the default of each setting.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcMessageType {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// From 0 to 32,767, and the same in every build. Under 64 it takes one byte.
    pub id: u32,
    /// For errors and statistics.
    pub name: *const c_char,
    /// The members of the game's struct, in the order of the wire.
    pub fields: *const NcField,
    /// Their number.
    pub field_count: usize,
    /// The `sizeof` of the game's struct.
    pub size: u32,
    /// How it travels.
    pub delivery: MaybeUninit<NcDelivery>,
    /// Who may send it.
    pub direction: MaybeUninit<NcDirection>,
    /// From 0 to 15. A loss on one lane never holds up another.
    pub lane: u8,
    /// Whether a peer that lacks it may still connect. Such a peer is never sent it.
    pub is_optional: u8,
    /// Whether it is an `NC_TYPE_ENUM` itself, whose variants are `fields`.
    pub is_enum: u8,
}

tagged_structs!(NcMessageType..=is_enum;);

pub(crate) struct MessageDefinition {
    pub(crate) kind: MessageType,
    size: usize,
    codec: Box<dyn Codec>,
}

/// Moves between the wire and a struct of the message's size.
pub(crate) trait Codec: Send + Sync {
    unsafe fn encode(
        &self,
        value: *const u8,
        scratch: &Bump,
        writer: &mut BitWriter<'_>,
    ) -> std::result::Result<(), EncodeError>;

    unsafe fn decode(
        &self,
        bytes: &[u8],
        arena: &Bump,
        out: *mut u8,
    ) -> std::result::Result<(), DecodeError>;
}

struct Described {
    /// What the type's name borrows.
    _name: String,
    shape: Shape,
    format: Format,
}

impl Codec for Described {
    unsafe fn encode(
        &self,
        value: *const u8,
        _: &Bump,
        writer: &mut BitWriter<'_>,
    ) -> std::result::Result<(), EncodeError> {
        Place::new(&self.shape, value).encode(&self.format, writer)
    }

    unsafe fn decode(
        &self,
        bytes: &[u8],
        arena: &Bump,
        out: *mut u8,
    ) -> std::result::Result<(), DecodeError> {
        Place::new(&self.shape, out).decode(&self.format, bytes, arena)
    }
}

impl MessageDefinition {
    /// The game's struct, as something that the core can send.
    #[inline]
    pub(crate) unsafe fn outgoing<'a>(
        &'a self,
        value: *const c_void,
        size: usize,
        scratch: &'a mut Bump,
    ) -> Result<impl Sendable + 'a> {
        if size != self.size {
            let Self { kind: MessageType { name, .. }, size: ours, .. } = self;
            return Err(invalid(format_args!("`{name}` takes {ours} bytes, not {size}")));
        }
        scratch.reset();
        let value = inputs(value.cast::<u8>(), size, "value")?.as_ptr();
        Ok(Outgoing { definition: self, value, scratch })
    }

    /// The game's struct, in `arena`, and its size.
    #[inline]
    pub(crate) fn decode(&self, bytes: &[u8], arena: &Bump) -> Result<(*const c_void, usize)> {
        let value = zeroed(self.size, arena)?;
        // SAFETY: the room has the message's size.
        unsafe { self.codec.decode(bytes, arena, value)? };
        Ok((value.cast(), self.size))
    }
}

struct Outgoing<'a> {
    definition: &'a MessageDefinition,
    value: *const u8,
    scratch: &'a Bump,
}

impl Encode for Outgoing<'_> {
    const LAYOUT: Layout = Layout::named("described");

    #[inline]
    fn encode(&self, writer: &mut BitWriter<'_>) -> std::result::Result<(), EncodeError> {
        // SAFETY: `outgoing` checked the pointer and the size.
        unsafe { self.definition.codec.encode(self.value, self.scratch, writer) }
    }
}

impl Sendable for Outgoing<'_> {
    #[inline]
    fn message_type(&self) -> MessageType {
        self.definition.kind
    }
}

impl Definitions {
    pub(crate) fn add_message(
        &mut self,
        kind: MessageType,
        size: usize,
        codec: impl Codec + 'static,
    ) -> Result {
        // The core would take the same type twice, but the two structs might differ.
        if let Some(existing) = self.messages.get(&message_id(kind.id)) {
            return Err(invalid(format_args!("`{}` already has {}", existing.kind.name, kind.id)));
        }
        self.protocol.add_type(kind)?;
        let definition = MessageDefinition { kind, size, codec: Box::new(codec) };
        self.messages.insert(message_id(kind.id), Arc::new(definition));
        Ok(())
    }
}

pub(crate) fn message_id(id: MessageId) -> u32 {
    c_id(id.number(), id.is_library())
}

pub(crate) unsafe fn channel(delivery: MaybeUninit<NcDelivery>, lane: u8) -> Result<Channel> {
    require(lane <= MAX_GAME_LANE, "a lane is from 0 to 15")?;
    Ok(Channel::new(choose(delivery, "delivery", &DELIVERIES)?, lane))
}

pub(crate) fn delivery_of(channel: Channel) -> NcDelivery {
    let found = DELIVERIES.iter().find(|(_, delivery)| *delivery == channel.delivery());
    found.map_or(NcDelivery::Unreliable, |&(delivery, _)| delivery)
}

/// Adds one of the game's messages. It talks to a Rust type with the same fields and attributes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_protocol_add_message(
    protocol: *mut NcProtocol,
    message: *const NcMessageType,
) -> NcStatus {
    with(protocol, |builder| {
        let message = tagged(message)?;
        let name = string(message.name, "name")?.to_owned();
        let whole = if message.is_enum == 0 { NcType::Struct } else { NcType::Enum };
        let (format, shape) =
            Shape::of_whole(whole, message.size, message.fields, message.field_count)
                .and_then(|shape| Ok((shape.format()?, shape)))
                .map_err(|error| error.within(format_args!("`{name}`")))?;
        // Whatever holds the type also holds its definition, and errors become text at once.
        let lasting_name: &'static str = &*std::ptr::from_ref(name.as_str());
        let id = MessageId::game(game_number(message.id)?);
        let mut kind = MessageType::new(id, lasting_name, format.layout());
        kind.channel = channel(message.delivery, message.lane)?;
        kind.direction = choose(message.direction, "direction", &DIRECTIONS)?;
        kind.optional = message.is_optional != 0;
        builder.definitions.add_message(kind, shape.size, Described { _name: name, shape, format })
    })
}

/// The hash of a message's format, which two peers compare: `Encode::LAYOUT` in Rust.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_message_layout(
    protocol: *mut NcProtocol,
    message: u32,
    out: *mut u64,
) -> NcStatus {
    answer(protocol, out, |builder| Ok(builder.definitions.message(message)?.kind.layout.to_bits()))
}

/// Writes the wire form of the struct at `value`, and its length to `count`. Sending needs no such step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_message_encode(
    protocol: *mut NcProtocol,
    message: u32,
    value: *const c_void,
    size: usize,
    out: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with(protocol, |builder| {
        let definition = builder.definitions.message(message)?;
        // The value may be what `nc_message_decode` left in the protocol's own arena.
        let mut scratch = Bump::new();
        let outgoing = definition.outgoing(value, size, &mut scratch)?;
        let (room, count) = (outputs(out, capacity, "out")?, output(count, "count")?.write(0));
        room.fill(MaybeUninit::new(0));
        match wire::encode(&outgoing, room.assume_init_mut()) {
            Err(EncodeError::BufferFull) => {}
            written => {
                *count = written?.len();
                return Ok(());
            }
        }
        fill(encode_whole(&outgoing, capacity)?.into_iter(), out, capacity, count)
    })
}

/// An encoder cannot say how much room it needs, so it gets more until that is enough.
fn encode_whole(value: &impl Encode, too_few_bytes: usize) -> Result<Vec<u8>> {
    let mut room_bytes = too_few_bytes;
    while room_bytes < MAX_ENCODED_BYTES {
        room_bytes = (2 * room_bytes).clamp(256, MAX_ENCODED_BYTES);
        match wire::encode(value, &mut vec![0; room_bytes]) {
            Err(EncodeError::BufferFull) => {}
            written => return Ok(written?.to_vec()),
        }
    }
    Err(NcStatus::InvalidValue.because(format_args!("it takes over {MAX_ENCODED_BYTES} bytes")))
}

/// Validates a message's wire form, and points `out` to its struct until the next such call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_message_decode(
    protocol: *mut NcProtocol,
    message: u32,
    bytes: *const u8,
    count: usize,
    out: *mut *const c_void,
) -> NcStatus {
    answer(protocol, out, |builder| {
        builder.arena.reset();
        let definition = builder.definitions.message(message)?;
        Ok(definition.decode(inputs(bytes, count, "bytes")?, &builder.arena)?.0)
    })
}
