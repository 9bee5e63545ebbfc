use std::sync::{Mutex, TryLockError};

use crate::NcStatus;
use crate::arguments::{Tagged, check_size, input, output, pointer, write_tagged};
use crate::status::{Result, guard};

/// What an opaque pointer leads to.
///
/// Its lock is never waited for. It turns a race or a call from a callback into an error, and keeps
/// what a panic left half changed out of use.
pub(crate) trait Handle: Sized {
    const NAME: &'static str;
    type State;

    fn new(state: Self::State) -> Self;

    fn lock(&self) -> &Mutex<Self::State>;
}

macro_rules! handle {
    ($handle:ident($state:ty), $name:literal) => {
        impl $crate::handle::Handle for $handle {
            const NAME: &'static str = $name;
            type State = $state;

            fn new(state: $state) -> Self {
                Self(state.into())
            }

            fn lock(&self) -> &std::sync::Mutex<$state> {
                &self.0
            }
        }

        impl std::fmt::Debug for $handle {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.debug_struct(stringify!($handle)).finish_non_exhaustive()
            }
        }
    };
}
pub(crate) use handle;

/// Leaves null in `out` if `make` fails.
pub(crate) unsafe fn create<H: Handle>(
    out: *mut *mut H,
    make: impl FnOnce() -> Result<H::State>,
) -> NcStatus {
    guard(|| {
        let out = output(out, H::NAME)?.write(std::ptr::null_mut());
        *out = Box::into_raw(Box::new(H::new(make()?)));
        Ok(())
    })
}

pub(crate) unsafe fn destroy<H: Handle>(handle: *mut H) -> NcStatus {
    guard(|| {
        if handle.is_null() {
            return Ok(());
        }
        if let Err(TryLockError::WouldBlock) = pointer(handle, H::NAME)?.as_ref().lock().try_lock()
        {
            return Err(NcStatus::Busy.because(format_args!("`{}` is in use", H::NAME)));
        }
        drop(Box::from_raw(handle));
        Ok(())
    })
}

#[inline]
pub(crate) unsafe fn borrow<H: Handle, T>(
    handle: *mut H,
    body: impl FnOnce(&mut H::State) -> Result<T>,
) -> Result<T> {
    let (status, what) = match input(handle, H::NAME)?.lock().try_lock() {
        Ok(mut state) => return body(&mut state),
        Err(TryLockError::WouldBlock) => (NcStatus::Busy, "is in use"),
        Err(TryLockError::Poisoned(_)) => (NcStatus::Panic, "was broken by an earlier panic"),
    };
    Err(status.because(format_args!("`{}` {what}", H::NAME)))
}

/// Runs the body of an exported function on a handle.
#[inline]
pub(crate) unsafe fn with<H: Handle>(
    handle: *mut H,
    body: impl FnOnce(&mut H::State) -> Result,
) -> NcStatus {
    guard(|| borrow(handle, body))
}

/// As [`answer`], where that is a struct which may grow. A bad size costs no event.
#[inline]
pub(crate) unsafe fn answer_tagged<H: Handle, T: Tagged>(
    handle: *mut H,
    out: *mut T,
    size: usize,
    body: impl FnOnce(&mut H::State) -> Result<T>,
) -> NcStatus {
    with(handle, |state| {
        pointer(out, T::NAME).and(check_size::<T>(size))?;
        write_tagged(body(state)?, out, size)
    })
}

/// As [`with`], for a function that has one answer.
#[inline]
pub(crate) unsafe fn answer<H: Handle, T>(
    handle: *mut H,
    out: *mut T,
    body: impl FnOnce(&mut H::State) -> Result<T>,
) -> NcStatus {
    with(handle, |state| {
        let out = output(out, "out")?;
        out.write(body(state)?);
        Ok(())
    })
}
