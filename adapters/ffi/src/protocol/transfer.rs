//! Reads and writes the game's structs, which need not be aligned.

use std::alloc::Layout;
use std::ffi::CStr;
use std::marker::PhantomData;

use bumpalo::Bump;
use netcore::wire::format::{Format, Item, Sink, Source};
use netcore::wire::{BitReader, BitWriter, DecodeError, EncodeError};

use super::shape::Shape;
use super::{NcSlice, NcType};

/// The most that a C type asks for.
const ALIGNMENT: usize = 16;

/// Where a member lies. Its memory has the shape, for as long as this is used.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    shape: &'a Shape,
    at: *mut u8,
}

impl<'a> Place<'a> {
    /// The member with this shape, of the struct at `whole`.
    #[inline]
    pub(super) unsafe fn new(shape: &'a Shape, whole: *const u8) -> Self {
        Self { shape, at: whole.wrapping_add(shape.offset).cast_mut() }
    }

    #[inline]
    fn load<T>(self) -> T {
        debug_assert!(size_of::<T>() <= self.shape.size);
        // SAFETY: each caller reads the plain type that the shape stands for.
        unsafe { self.at.cast::<T>().read_unaligned() }
    }

    #[inline]
    fn store<T>(self, value: T) {
        debug_assert!(size_of::<T>() <= self.shape.size);
        // SAFETY: as in `load`, and only outputs are stored to.
        unsafe { self.at.cast::<T>().write_unaligned(value) }
    }

    #[inline]
    fn unsigned(self, bytes: usize) -> u64 {
        match bytes {
            1 => self.load::<u8>().into(),
            2 => self.load::<u16>().into(),
            4 => self.load::<u32>().into(),
            _ => self.load(),
        }
    }

    #[inline]
    fn set_unsigned(self, bytes: usize, number: u64) {
        match bytes {
            1 => self.store(number as u8),
            2 => self.store(number as u16),
            4 => self.store(number as u32),
            _ => self.store(number),
        }
    }

    fn slice(self) -> Result<NcSlice, EncodeError> {
        let slice: NcSlice = self.load();
        let is_sound =
            slice.count == 0 || !slice.items.is_null() && slice.count <= i32::MAX as usize;
        is_sound.then_some(slice).ok_or(EncodeError::Mismatch)
    }

    fn bytes(self) -> Result<&'a [u8], EncodeError> {
        let (first, count) = match self.shape.kind {
            NcType::Chars => (self.at.cast_const(), self.shape.size),
            _ => self.slice().map(|slice| (slice.items.cast(), slice.count))?,
        };
        // SAFETY: the game lends these bytes for the call.
        Ok(if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count) } })
    }

    #[inline]
    pub(super) fn get(self) -> Result<Item<'a>, EncodeError> {
        use NcType::*;
        let text =
            |text: std::option::Option<&'a str>| text.map(Item::Text).ok_or(EncodeError::Mismatch);
        Ok(match self.shape.kind {
            Bool | Option => Item::Bool(self.load::<u8>() != 0),
            U8 | U16 | U32 | U64 | Flags | Tick | Client | Entity => {
                Item::Integer(self.unsigned(self.shape.size).into())
            }
            I8 => Item::Integer(self.load::<i8>().into()),
            I16 => Item::Integer(self.load::<i16>().into()),
            I32 => Item::Integer(self.load::<i32>().into()),
            I64 => Item::Integer(self.load::<i64>().into()),
            F32 | PackedYaw | Angle => Item::Float(self.load::<f32>().into()),
            F64 => Item::Float(self.load()),
            Half3 => Item::Vector(self.load()),
            Rotation => Item::Rotation(self.load()),
            Text => text(str::from_utf8(self.bytes()?).ok())?,
            Chars => text(
                CStr::from_bytes_until_nul(self.bytes()?)
                    .ok()
                    .and_then(|chars| chars.to_str().ok()),
            )?,
            Bytes => Item::Bytes(self.bytes()?),
            Enum => Item::Variant(self.unsigned(self.shape.tag_bytes()) as usize),
            List | Records => Item::Count(self.slice()?.count),
            Struct => return Err(EncodeError::Mismatch),
        })
    }

    /// Stores an item that the shape's own format gave. What it points to goes in `arena`.
    #[inline]
    pub(super) fn put(self, item: Item<'_>, arena: &Bump) -> Result<(), DecodeError> {
        let Shape { kind, size, .. } = *self.shape;
        match item {
            Item::Bool(flag) => self.store(u8::from(flag)),
            Item::Integer(number) => self.set_unsigned(size, number as u64),
            Item::Float(number) if kind == NcType::F64 => self.store(number),
            Item::Float(number) => self.store(number as f32),
            Item::Vector(vector) => self.store(vector),
            Item::Rotation(parts) => self.store(parts),
            Item::Variant(index) => self.set_unsigned(self.shape.tag_bytes(), index as u64),
            Item::Text(text) if kind == NcType::Chars => {
                if text.len() >= size || text.contains('\0') {
                    return Err(DecodeError::Invalid("text for a C string"));
                }
                // SAFETY: the member has `size` bytes.
                unsafe {
                    self.at.write_bytes(0, size);
                    self.at.copy_from_nonoverlapping(text.as_ptr(), text.len());
                }
            }
            Item::Text(text) => self.store(copy(text.as_bytes(), arena)?),
            Item::Bytes(bytes) => self.store(copy(bytes, arena)?),
            Item::Count(count) => {
                let items = zeroed(count.saturating_mul(self.shape.parts[0].end()), arena)?;
                self.store(NcSlice { items: items.cast(), count });
            }
            _ => return Err(DecodeError::Invalid("item")),
        }
        Ok(())
    }

    pub(super) fn clear(self) {
        // SAFETY: these are the member's own bytes.
        unsafe { self.at.write_bytes(0, self.shape.end() - self.shape.offset) }
    }

    fn part(self, format: &Format, index: usize) -> Self {
        let Self { shape, at } = self;
        let (part, whole) = match format {
            Format::Array(..) => return Self { shape, at: at.wrapping_add(index * shape.size) },
            Format::List(..) | Format::Records(_) => {
                let (item, first) = (&shape.parts[0], self.load::<NcSlice>().items.cast::<u8>());
                (item, first.wrapping_add(index * item.end()).cast_mut())
            }
            Format::Enum(_) => {
                (&shape.parts[self.unsigned(shape.tag_bytes()) as usize].parts[index], at)
            }
            _ => (&shape.parts[index], at),
        };
        Self { shape: part, at: whole.wrapping_add(part.offset) }
    }

    pub(super) fn encode(
        self,
        format: &Format,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), EncodeError> {
        format.write(&mut Reading(PhantomData), &self, writer)
    }

    pub(super) fn decode(
        self,
        format: &Format,
        bytes: &[u8],
        arena: &'a Bump,
    ) -> Result<(), DecodeError> {
        let mut reader = BitReader::new(bytes);
        format.read(&mut Writing(arena), &self, &mut reader)?;
        reader.finish()
    }
}

pub(crate) fn zeroed(bytes: usize, arena: &Bump) -> Result<*mut u8, DecodeError> {
    let layout = Layout::from_size_align(bytes, ALIGNMENT).ok();
    let room = layout.and_then(|layout| arena.try_alloc_layout(layout).ok());
    let room = room.ok_or(DecodeError::Invalid("size: it decodes to more than 64 MiB"))?.as_ptr();
    // SAFETY: that much was just allocated.
    unsafe { room.write_bytes(0, bytes) };
    Ok(room)
}

/// A copy that is followed by a zero.
fn copy(bytes: &[u8], arena: &Bump) -> Result<NcSlice, DecodeError> {
    let items = zeroed(bytes.len() + 1, arena)?;
    // SAFETY: the room is new, and a byte longer.
    unsafe { items.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    Ok(NcSlice { items: items.cast(), count: bytes.len() })
}

struct Reading<'a>(PhantomData<Place<'a>>);

impl<'a> Source for Reading<'a> {
    type Place = Place<'a>;

    fn part(&mut self, whole: &Place<'a>, format: &Format, index: usize) -> Place<'a> {
        whole.part(format, index)
    }

    fn get(&mut self, place: &Place<'a>, _: &Format) -> Result<Item<'_>, EncodeError> {
        place.get()
    }
}

struct Writing<'a>(&'a Bump);

impl<'a> Sink<'_> for Writing<'a> {
    type Place = Place<'a>;

    fn part(&mut self, whole: &Place<'a>, format: &Format, index: usize) -> Place<'a> {
        whole.part(format, index)
    }

    fn put(&mut self, place: &Place<'a>, _: &Format, item: Item<'_>) -> Result<(), DecodeError> {
        place.put(item, self.0)
    }
}
