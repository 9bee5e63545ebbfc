//! Moves between the game's structs and a value for each field of a schema.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use bumpalo::Bump;
use netcore::replication::{EntityId, ReplicationError, Value};
use netcore::wire::BitWriter;
use netcore::wire::format::{Format, Item};

use super::NcType;
use super::component::{Component, Member};
use super::transfer::{Place, zeroed};
use crate::NcStatus;
use crate::arguments::inputs;
use crate::status::{Result, invalid};

const MAX_FIELDS: usize = 64;

type Values = MaybeUninit<[Value<'static>; MAX_FIELDS]>;

impl Component {
    /// The address of each of the game's `count` structs, whose size it gave as `size`.
    pub(crate) unsafe fn structs(
        &self,
        first: *const c_void,
        size: usize,
        count: usize,
    ) -> Result<impl Iterator<Item = *mut u8> + use<>> {
        if size != self.size {
            return Err(invalid(format_args!(
                "`{}` takes {} bytes, not {size}",
                self.name, self.size
            )));
        }
        inputs(first.cast::<MaybeUninit<u8>>(), size.saturating_mul(count), "values")?;
        Ok((0..count).map(move |index| first.cast::<u8>().cast_mut().wrapping_add(index * size)))
    }

    /// Hands `apply` the values of the game's one struct.
    #[inline]
    pub(crate) unsafe fn with_values(
        &self,
        value: *const c_void,
        size: usize,
        scratch: &mut Bump,
        apply: impl FnOnce(&[Value<'_>]) -> std::result::Result<(), ReplicationError>,
    ) -> Result {
        self.structs(value, size, 1).map(drop)?;
        Ok(apply(self.load(value.cast(), scratch, &mut MaybeUninit::uninit())?)?)
    }

    /// The values of the struct at `whole`.
    #[inline]
    unsafe fn load<'a>(
        &'a self,
        whole: *const u8,
        scratch: &'a mut Bump,
        room: &'a mut Values,
    ) -> Result<&'a [Value<'a>]> {
        scratch.reset();
        let values = &mut *room.as_mut_ptr().cast::<[MaybeUninit<Value<'a>>; MAX_FIELDS]>();
        for (Member { shape, encoded }, value) in self.members.iter().zip(values.iter_mut()) {
            let place = Place::new(shape, whole);
            if let Some((format, max_bytes)) = encoded {
                value.write(Value::Bytes(encode(place, format, *max_bytes, scratch)?));
                continue;
            }
            value.write(match place.get()? {
                Item::Bool(flag) => Value::Bool(flag),
                Item::Integer(id) if shape.kind == NcType::Entity => {
                    Value::Entity(EntityId::from_bits(id as u64))
                }
                Item::Integer(number) => Value::Integer(number),
                Item::Variant(index) => Value::Integer(index as i128),
                Item::Float(number) => Value::Float(number),
                Item::Rotation(parts) => Value::Rotation(parts),
                Item::Text(text) => Value::Text(text),
                _ => unreachable!("every other kind is encoded"),
            });
        }
        Ok(values[..self.members.len()].assume_init_ref())
    }

    /// Writes the described members of the struct at `whole`. What they point to goes in `arena`.
    #[inline]
    pub(crate) unsafe fn store<'a>(
        &self,
        values: impl Iterator<Item = Value<'a>>,
        whole: *mut u8,
        arena: &Bump,
    ) -> Result {
        for (Member { shape, encoded }, value) in self.members.iter().zip(values) {
            let place = Place::new(shape, whole);
            let item = match (value, encoded) {
                (Value::Bytes(bytes), Some((format, _))) => {
                    place.clear();
                    if !bytes.is_empty() {
                        place.decode(format, bytes, arena)?;
                    }
                    continue;
                }
                (Value::Bool(flag), _) => Item::Bool(flag),
                (Value::Integer(index), _) if shape.kind == NcType::Enum => {
                    Item::Variant(index as usize)
                }
                (Value::Integer(number), _) => Item::Integer(number),
                (Value::Entity(id), _) => Item::Integer(id.map_or(0, EntityId::to_bits).into()),
                (Value::Float(number), _) => Item::Float(number),
                (Value::Rotation(parts), _) => Item::Rotation(parts),
                (Value::Text(text), _) => Item::Text(text),
                _ => unreachable!("the schema was made from these members"),
            };
            place.put(item, arena)?;
        }
        Ok(())
    }

    /// As [`store`](Self::store), into a new struct in `arena`.
    pub(crate) fn store_new<'a>(
        &self,
        values: impl Iterator<Item = Value<'a>>,
        arena: &Bump,
    ) -> Result<*const c_void> {
        let whole = zeroed(self.size, arena)?;
        // SAFETY: the room has the component's size.
        unsafe { self.store(values, whole, arena)? };
        Ok(whole.cast())
    }
}

fn encode<'a>(
    place: Place<'_>,
    format: &Format,
    max_bytes: usize,
    scratch: &'a Bump,
) -> Result<&'a [u8]> {
    let room = scratch
        .try_alloc_slice_fill_copy(max_bytes, 0)
        .map_err(|error| NcStatus::Full.because(error))?;
    let mut writer = BitWriter::new(room);
    place.encode(format, &mut writer).map_err(|error| NcStatus::InvalidValue.because(error))?;
    Ok(writer.finish())
}
