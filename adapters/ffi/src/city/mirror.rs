//! Converts between the city's types and their plain twins, which may hold any bits.

use std::marker::PhantomData;

use bumpalo::Bump;
use netcore::city::*;
use netcore::service::MessageType;
use netcore::wire::{
    self, Angle16, BitWriter, DecodeError, Encode, EncodeError, Half3, PackedRotation, PackedYaw,
    Record, Records,
};
use netcore::{Message, Tick};

use super::payloads::*;
use crate::arguments::inputs;
use crate::protocol::{Codec, Definitions};

/// A type of the core whose plain twin is `C`.
pub(crate) trait Mirror<C>: Sized {
    fn from_c(plain: C) -> Result<Self, EncodeError>;

    fn to_c(self) -> C;
}

macro_rules! mirrors {
    ($($plain:ty = $core:ident { $($field:ident)* })*) => {$(
        impl $crate::city::mirror::Mirror<$plain> for $core {
            #[inline]
            fn from_c(_plain: $plain) -> std::result::Result<Self, netcore::wire::EncodeError> {
                Ok(Self { $($field: $crate::city::mirror::Mirror::from_c(_plain.$field)?),* })
            }

            #[inline]
            fn to_c(self) -> $plain {
                type Plain = $plain;
                Plain { $($field: $crate::city::mirror::Mirror::to_c(self.$field)),* }
            }
        }
    )*};
}
pub(super) use mirrors;

macro_rules! leaves {
    ($($plain:ty = $core:ty: $from:expr, $to:expr;)*) => {$(
        impl Mirror<$plain> for $core {
            #[inline]
            fn from_c(plain: $plain) -> Result<Self, EncodeError> {
                ($from as fn($plain) -> Option<Self>)(plain).ok_or(EncodeError::OutOfRange)
            }

            #[inline]
            fn to_c(self) -> $plain {
                ($to as fn(Self) -> $plain)(self)
            }
        }
    )*};
}
leaves! {
    u8 = u8: Some, |same| same;
    i8 = i8: Some, |same| same;
    u16 = u16: Some, |same| same;
    f32 = f32: Some, |same| same;
    [f32; 3] = [f32; 3]: Some, |same| same;
    u8 = bool: |byte| Some(byte != 0), u8::from;
    u32 = Tick: |number| Some(Self::new(number)), Self::get;
    u32 = VehicleId: |id| Some(Self(id)), |id| id.0;
    u32 = PedestrianId: |id| Some(Self(id)), |id| id.0;
    u32 = TrafficLightId: |id| Some(Self(id)), |id| id.0;
    u32 = PlayerId: |id| Some(Self(id)), |id| id.0;
    u8 = RefusalReason: |reason| Some(Self(reason)), |reason| reason.0;
    u8 = Seat: |seat| Some(Self(seat)), |seat| seat.0;
    f32 = Angle16: |degrees| Some(Self::from_degrees(degrees)), Self::to_degrees;
    u8 = VehicleStateFlags: Self::from_bits, Self::to_bits;
    u8 = PackedYaw: |bits| Some(Self::from_bits(bits)), Self::to_bits;
    u32 = PackedRotation: |bits| Some(Self::from_bits(bits)), Self::to_bits;
    [u16; 3] = Half3: Self::from_bits, Self::to_bits;
    [f32; 16] = [[f32; 4]; 4]:
        |flat| flat.as_chunks().0.try_into().ok(),
        |columns| std::array::from_fn(|index| columns[index / 4][index % 4]);
    () = PlayerReady: |()| Some(Self), drop;
    () = PedestrianInitialStateRequest: |()| Some(Self), drop;
}

/// A message whose plain twin is `C`, which may point to records.
pub(super) trait Payload<C>: Message {
    unsafe fn write(
        plain: C,
        scratch: &Bump,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), EncodeError>;

    fn read(bytes: &[u8], arena: &Bump) -> Result<C, DecodeError>;
}

impl<C, T: Mirror<C> + for<'a> Message<View<'a> = T> + for<'a> wire::Decode<'a>> Payload<C> for T {
    unsafe fn write(plain: C, _: &Bump, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        T::from_c(plain)?.encode(writer)
    }

    fn read(bytes: &[u8], _: &Bump) -> Result<C, DecodeError> {
        wire::decode(bytes).map(T::to_c)
    }
}

/// The game's array as the core's types, in `scratch`.
pub(crate) unsafe fn records_from<C: Copy, T: Mirror<C> + Default>(
    first: *const C,
    count: usize,
    scratch: &Bump,
) -> Result<&[T], EncodeError> {
    let plain = inputs(first, count, "records").map_err(|_| EncodeError::Mismatch)?;
    let records =
        scratch.try_alloc_slice_fill_default(count).map_err(|_| EncodeError::BufferFull)?;
    for (record, &plain) in records.iter_mut().zip(plain) {
        *record = T::from_c(plain)?;
    }
    Ok(records)
}

fn records_to<C, T: Mirror<C> + Record>(
    records: Records<'_, T>,
    arena: &Bump,
) -> Result<*const C, DecodeError> {
    let plain = arena.try_alloc_slice_fill_iter(records.iter().map(T::to_c));
    Ok(plain.map_err(|_| DecodeError::Invalid("size"))?.as_ptr())
}

macro_rules! batches {
    ($($plain:ident = $core:ident { $($field:ident)* ; $records:ident })*) => {$(
        impl Payload<$plain> for $core<'_> {
            unsafe fn write(plain: $plain, scratch: &Bump, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
                let $records = Records::new(records_from(plain.$records, plain.count, scratch)?);
                $core { $($field: Mirror::from_c(plain.$field)?,)* $records }.encode(writer)
            }

            fn read(bytes: &[u8], arena: &Bump) -> Result<$plain, DecodeError> {
                let batch: $core<'_> = wire::decode(bytes)?;
                let (count, $records) = (batch.$records.len(), records_to(batch.$records, arena)?);
                Ok($plain { $($field: batch.$field.to_c(),)* $records, count })
            }
        }
    )*};
}
batches! {
    NcTrafficBatch = TrafficBatch { tick; vehicles }
    NcPedestrianTransformBatch = PedestrianTransformBatch { tick; transforms }
    NcPedestrianInitialStateSnapshot = PedestrianInitialStateSnapshot { first last; pedestrians }
    NcTrafficLightBatch = TrafficLightBatch { ; lights }
}

struct Typed<T, C>(PhantomData<fn(T, C)>);

impl<T: Payload<C>, C> Codec for Typed<T, C> {
    unsafe fn encode(
        &self,
        value: *const u8,
        scratch: &Bump,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), EncodeError> {
        T::write(value.cast::<C>().read_unaligned(), scratch, writer)
    }

    unsafe fn decode(&self, bytes: &[u8], arena: &Bump, out: *mut u8) -> Result<(), DecodeError> {
        T::read(bytes, arena).map(|plain| out.cast::<C>().write_unaligned(plain))
    }
}

pub(super) fn add<T: Payload<C> + 'static, C: 'static>(
    definitions: &mut Definitions,
) -> crate::status::Result {
    definitions.add_message(MessageType::of::<T>(), size_of::<C>(), Typed::<T, C>(PhantomData))
}
