use super::Encode;
use super::shape::{Mirror, Shape};

/// A value of a fixed number of whole bytes, so that [`Records`](super::Records) can move
/// thousands at close to the speed of a copy. Derive it with [`#[derive(Record)]`](macro@super::Record).
///
/// Its bytes are those that [`Encode`] writes. Each method is given exactly [`SIZE`](Self::SIZE)
/// bytes, and may panic on any other number.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a fixed number of whole bytes",
    label = "cannot be part of a record",
    note = "a record holds integers, floats, arrays, `Half3`, angles, `PackedRotation` and other types with `#[derive(Record)]`"
)]
pub trait Record: Encode + Copy {
    /// The bytes that it takes on the wire: at least one.
    const SIZE: usize;

    /// Lets runs of records be moved with vector instructions.
    #[doc(hidden)]
    const SHAPE: Shape<Self> = Shape::OPAQUE;

    /// Fills `bytes`. Returns false if the value holds NaN or infinity, and must not be sent.
    #[must_use]
    fn store(&self, bytes: &mut [u8]) -> bool;

    /// Whether `bytes` from a peer stand for a value.
    fn is_valid(bytes: &[u8]) -> bool;

    /// The value of bytes that passed [`is_valid`](Self::is_valid).
    fn load(bytes: &[u8]) -> Self;
}

macro_rules! numbers {
    ($($number:ident)* => $is_valid:expr, top_byte & $mask:literal <= $limit:literal) => {$(
        impl Record for $number {
            const SIZE: usize = size_of::<Self>();

            #[allow(unsafe_code)]
            const SHAPE: Shape<Self> = {
                let mirror = Mirror::number(Self::SIZE, $mask, $limit);
                // SAFETY: a number is its little-endian bytes, and any bytes are a number.
                unsafe { Shape::new(Some(mirror)) }
            };

            #[inline]
            fn store(&self, bytes: &mut [u8]) -> bool {
                bytes.copy_from_slice(&self.to_le_bytes());
                Self::is_valid(bytes)
            }

            #[inline]
            fn is_valid(bytes: &[u8]) -> bool {
                ($is_valid as fn(Self) -> bool)(Self::load(bytes))
            }

            #[inline]
            fn load(bytes: &[u8]) -> Self {
                Self::from_le_bytes(bytes.try_into().expect("a record is given `SIZE` bytes"))
            }
        }
    )*};
}
numbers!(u8 u16 u32 u64 i8 i16 i32 i64 => |_| true, top_byte & 0 <= 0);
numbers!(f32 f64 => Self::is_finite, top_byte & 0x7f <= 0x7e);

// `&` in place of `&&` keeps these free of branches, so that they can be vectorised.
impl<T: Record, const N: usize> Record for [T; N] {
    const SIZE: usize = T::SIZE * N;

    #[allow(unsafe_code)]
    // SAFETY: an array is its items, and `repeat` gives no mirror if there is padding between them.
    const SHAPE: Shape<Self> =
        unsafe { Shape::new(Mirror::repeat(T::SHAPE.mirror, size_of::<T>(), N)) };

    #[inline]
    fn store(&self, bytes: &mut [u8]) -> bool {
        let pairs = self.iter().zip(bytes.chunks_exact_mut(T::SIZE));
        pairs.fold(true, |finite, (item, bytes)| finite & item.store(bytes))
    }

    #[inline]
    fn is_valid(bytes: &[u8]) -> bool {
        bytes.chunks_exact(T::SIZE).fold(true, |valid, bytes| valid & T::is_valid(bytes))
    }

    #[inline]
    fn load(bytes: &[u8]) -> Self {
        std::array::from_fn(|index| T::load(&bytes[index * T::SIZE..][..T::SIZE]))
    }
}
