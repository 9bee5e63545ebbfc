//! Checks what a caller passes, as far as that can be checked.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::time::Duration;

use crate::NcStatus;
use crate::status::{Result, guard, invalid};

#[inline]
pub(crate) fn pointer<T>(pointer: *const T, name: &str) -> Result<NonNull<T>> {
    match NonNull::new(pointer.cast_mut()) {
        Some(pointer) if pointer.is_aligned() => Ok(pointer),
        Some(_) => Err(invalid(format_args!("`{name}` is misaligned"))),
        None => Err(invalid(format_args!("`{name}` is null"))),
    }
}

#[inline]
pub(crate) unsafe fn input<'a, T>(value: *const T, name: &str) -> Result<&'a T> {
    Ok(pointer(value, name)?.as_ref())
}

#[inline]
pub(crate) unsafe fn output<'a, T>(value: *mut T, name: &str) -> Result<&'a mut MaybeUninit<T>> {
    Ok(pointer(value, name)?.cast().as_mut())
}

fn array<T>(items: *const T, count: usize, name: &str) -> Result<NonNull<[T]>> {
    if count.saturating_mul(size_of::<T>()) > isize::MAX as usize {
        return Err(invalid(format_args!("`{name}` cannot have {count} items")));
    }
    let first = if count == 0 { NonNull::dangling() } else { pointer(items, name)? };
    Ok(NonNull::slice_from_raw_parts(first, count))
}

pub(crate) unsafe fn inputs<'a, T>(items: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    Ok(array(items, count, name)?.as_ref())
}

pub(crate) unsafe fn outputs<'a, T>(
    items: *mut T,
    count: usize,
    name: &str,
) -> Result<&'a mut [MaybeUninit<T>]> {
    Ok(array(items.cast::<MaybeUninit<T>>(), count, name)?.as_mut())
}

pub(crate) unsafe fn string<'a>(text: *const c_char, name: &str) -> Result<&'a str> {
    let text = CStr::from_ptr(pointer(text, name)?.as_ptr());
    text.to_str().map_err(|_| invalid(format_args!("`{name}` is not UTF-8")))
}

/// Writes `items` to the caller's array, and their number to `count`.
#[inline]
pub(crate) unsafe fn fill<T>(
    items: impl Iterator<Item = T>,
    out: *mut T,
    capacity: usize,
    count: *mut usize,
) -> Result {
    fill_with(out, capacity, count, |room| items.fold(0, |index, item| put(room, index, item)))
}

/// Writes an item if it fits, and returns the next index.
#[inline]
pub(crate) fn put<T>(room: &mut [MaybeUninit<T>], index: usize, item: T) -> usize {
    if let Some(slot) = room.get_mut(index) {
        slot.write(item);
    }
    index + 1
}

/// As [`fill`], where `write` fills what fits and returns how many items there are.
#[inline]
pub(crate) unsafe fn fill_with<T>(
    out: *mut T,
    capacity: usize,
    count: *mut usize,
    write: impl FnOnce(&mut [MaybeUninit<T>]) -> usize,
) -> Result {
    let (out, count) = (outputs(out, capacity, "out")?, output(count, "count")?);
    let total = write(out);
    count.write(total);
    if total <= capacity {
        return Ok(());
    }
    Err(NcStatus::BufferTooSmall.because(format_args!("{total} items, and room for {capacity}")))
}

/// Takes items for as long as the caller's array has room, and writes their number to `count`.
pub(crate) unsafe fn drain<T>(
    next: impl FnMut() -> Option<T>,
    out: *mut T,
    capacity: usize,
    count: *mut usize,
) -> Result {
    fill(std::iter::from_fn(next).take(capacity), out, capacity, count)
}

/// Writes what `convert` makes of each item to the same place in `out`.
pub(crate) unsafe fn map<T: Copy, U>(
    items: *const T,
    count: usize,
    out: *mut U,
    mut convert: impl FnMut(T) -> U,
) -> Result {
    for (&item, slot) in inputs(items, count, "input")?.iter().zip(outputs(out, count, "out")?) {
        slot.write(convert(item));
    }
    Ok(())
}

/// Does every item, and reports the first failure.
#[inline]
pub(crate) fn each<T>(
    items: impl IntoIterator<Item = T>,
    mut apply: impl FnMut(T) -> Result,
) -> Result {
    let mut outcome = Ok(());
    for (index, item) in items.into_iter().enumerate() {
        if let Err(error) = apply(item)
            && outcome.is_ok()
        {
            outcome = Err(error.within(format_args!("item {index}")));
        }
    }
    outcome
}

/// Searches the game's array from its last find, so that asking in its own order costs one pass.
pub(crate) struct Cursor<'a, T> {
    items: &'a [T],
    next: usize,
}

impl<'a, T> Cursor<'a, T> {
    pub(crate) fn new(items: &'a [T]) -> Self {
        Self { items, next: 0 }
    }

    pub(crate) fn find(&mut self, is_it: impl Fn(&T) -> bool) -> Option<(usize, &'a T)> {
        let mut indices = (self.next..self.items.len()).chain(0..self.next);
        self.next = indices.find(|&index| is_it(&self.items[index]))?;
        Some((self.next, &self.items[self.next]))
    }
}

/// The meaning of an enum from C, which may hold any number.
pub(crate) unsafe fn choose<E: Copy, T: Copy>(
    raw: MaybeUninit<E>,
    name: &str,
    choices: &[(E, T)],
) -> Result<T> {
    const { assert!(size_of::<E>() == size_of::<u32>()) };
    let number_at = |value: *const E| value.cast::<u32>().read();
    let number = number_at(raw.as_ptr());
    let found = choices.iter().find(|(choice, _)| number_at(choice) == number);
    found.map(|&(_, meaning)| meaning).ok_or_else(|| invalid(format_args!("`{name}` is {number}")))
}

/// A `#[repr(C)]` struct that begins with its size as a `u32`, and may grow at its end.
///
/// A new member must lie beyond the old size: an older caller's padding holds anything.
///
/// # Safety
/// If it is an input, any bytes must be a value of it.
pub(crate) unsafe trait Tagged: Copy {
    const NAME: &'static str;
    /// Where its members ended when it was first released. No caller has fewer.
    const LEAST_BYTES: usize;

    /// Stands in for what an older caller does not have. Its tag is not read.
    fn defaults() -> Self;
}

pub(crate) const fn size_of_member<T, M>(_: fn(&T) -> &M) -> usize {
    size_of::<M>()
}

pub(crate) fn check_size<T: Tagged>(size: usize) -> Result {
    if (T::LEAST_BYTES..=size_of::<T>()).contains(&size) {
        return Ok(());
    }
    let (name, ours) = (T::NAME, size_of::<T>());
    Err(invalid(format_args!("the size of `{name}` is given as {size}, and should be {ours}")))
}

pub(crate) unsafe fn tagged<T: Tagged>(given: *const T) -> Result<T> {
    let given = pointer(given, T::NAME)?;
    let (size, mut value) = (given.cast::<u32>().read() as usize, T::defaults());
    check_size::<T>(size)?;
    given.cast::<u8>().as_ptr().copy_to_nonoverlapping((&raw mut value).cast(), size);
    Ok(value)
}

pub(crate) unsafe fn config<T: Tagged>(given: *const T) -> Result<T> {
    if given.is_null() { Ok(T::defaults()) } else { tagged(given) }
}

/// Writes as much of `value` as the caller's struct has.
pub(crate) unsafe fn write_tagged<T: Tagged>(value: T, out: *mut T, size: usize) -> Result {
    let out = pointer(out, T::NAME)?;
    check_size::<T>(size)?;
    out.cast::<u8>().as_ptr().copy_from_nonoverlapping((&raw const value).cast(), size);
    out.cast::<u32>().write(size as u32);
    Ok(())
}

pub(crate) unsafe fn write_defaults<T: Tagged>(out: *mut T, size: usize) -> NcStatus {
    guard(|| write_tagged(T::defaults(), out, size))
}

/// Implements [`Tagged`] for structs that hold only numbers, pointers and enums, which in an
/// input are unchecked. Their defaults are zeros, or the expression given.
///
/// `..=member` names the last member that a struct had when it was first released. It never changes.
macro_rules! tagged_structs {
    (@defaults) => {
        // SAFETY: zero is a value of each of those.
        unsafe { std::mem::zeroed() }
    };
    (@defaults $defaults:expr) => { $defaults };
    ($($name:ident ..= $last:ident $(= $defaults:expr)?;)*) => {$(
        // SAFETY: as the macro's description says.
        unsafe impl $crate::arguments::Tagged for $name {
            const NAME: &'static str = stringify!($name);
            const LEAST_BYTES: usize = std::mem::offset_of!(Self, $last)
                + $crate::arguments::size_of_member(|whole: &Self| &whole.$last);

            fn defaults() -> Self {
                const { assert!(std::mem::offset_of!(Self, struct_size) == 0) };
                tagged_structs!(@defaults $($defaults)?)
            }
        }
    )*};
}
pub(crate) use tagged_structs;

pub(crate) fn milliseconds(count: u32) -> Duration {
    Duration::from_millis(count.into())
}

pub(crate) fn to_milliseconds(duration: Duration) -> u32 {
    duration.as_millis() as u32
}
