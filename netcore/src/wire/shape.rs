//! Describes records that lie in memory as they do on the wire, which can be moved without
//! looking at their fields. The derive builds the description at compile time.

use std::marker::PhantomData;

/// The bytes that one vector instruction moves; no longer record has a [`Mirror`].
pub(super) const WINDOW_BYTES: usize = 32;

/// What is known of how `T` lies in memory. It is not part of the stable API.
#[derive(Debug)]
pub struct Shape<T> {
    pub(super) mirror: Option<Mirror>,
    of: PhantomData<T>,
}

/// Promises that, on a little-endian machine, a type's first `size` bytes are its wire form, that
/// any after them are padding, and that no bit pattern is undefined behaviour for it.
///
/// It also holds a screen: a record is surely valid if `byte & mask <= limit` for all of its bytes.
/// One that fails the screen may be valid too, such as a float of 2¹²⁷, and gets the exact check.
#[derive(Clone, Copy, Debug)]
pub struct Mirror {
    pub(super) size: usize,
    pub(super) masks: [u8; WINDOW_BYTES],
    pub(super) limits: [u8; WINDOW_BYTES],
}

impl Mirror {
    const EMPTY: Self = Self { size: 0, masks: [0; WINDOW_BYTES], limits: [0; WINDOW_BYTES] };

    /// A number of `size` bytes, screened by its top byte.
    pub(super) const fn number(size: usize, mask: u8, limit: u8) -> Self {
        let mut mirror = Self { size, ..Self::EMPTY };
        (mirror.masks[size - 1], mirror.limits[size - 1]) = (mask, limit);
        mirror
    }

    /// `count` items that lie `stride` bytes apart in memory.
    pub(super) const fn repeat(item: Option<Self>, stride: usize, count: usize) -> Option<Self> {
        let (mut whole, mut index) = (Some(Self::EMPTY), 0);
        while index < count && whole.is_some() {
            whole = Self::join(whole, index * stride, item);
            index += 1;
        }
        whole
    }

    /// Appends a part that lies at `offset` in memory, which must be where it lies on the wire.
    const fn join(whole: Option<Self>, offset: usize, part: Option<Self>) -> Option<Self> {
        let (Some(mut whole), Some(part)) = (whole, part) else { return None };
        if offset != whole.size || offset + part.size > WINDOW_BYTES {
            return None;
        }
        while whole.size < offset + part.size {
            whole.masks[whole.size] = part.masks[whole.size - offset];
            whole.limits[whole.size] = part.limits[whole.size - offset];
            whole.size += 1;
        }
        Some(whole)
    }
}

#[allow(unsafe_code)]
impl<T> Shape<T> {
    /// Promises nothing, so the type is moved field by field.
    pub const OPAQUE: Self = Self { mirror: None, of: PhantomData };

    /// # Safety
    /// What `mirror` promises must hold for `T`.
    pub(super) const unsafe fn new(mirror: Option<Mirror>) -> Self {
        Self { mirror, of: PhantomData }
    }

    /// The shape of a struct.
    ///
    /// # Safety
    /// `fields` must hold the offset and the mirror of every field of `T`, in wire order.
    pub const unsafe fn of_struct(mut fields: &[(usize, Option<Mirror>)]) -> Self {
        let mut mirror = Some(Mirror::EMPTY);
        while let [(offset, field), rest @ ..] = fields {
            mirror = Mirror::join(mirror, *offset, *field);
            fields = rest;
        }
        Self { mirror, of: PhantomData }
    }

    /// For [`of_struct`](Self::of_struct).
    pub const fn mirror(self) -> Option<Mirror> {
        self.mirror
    }
}
