//! Hands what the library logs to the game.

use std::ffi::{c_char, c_void};
use std::fmt::{self, Write};
use std::mem::MaybeUninit;
use std::sync::{OnceLock, PoisonError, RwLock};

use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::Interest;
use tracing::{Event, Level, Metadata, Subscriber};

use crate::NcStatus;
use crate::arguments::choose;
use crate::status::guard;

/// How much a line of the log matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcLogLevel {
    /// Something has failed.
    Error,
    /// Something needs a look.
    Warning,
    /// The course of a session.
    Info,
    /// Details, such as why a message was dropped.
    Debug,
    /// Everything.
    Trace,
}

const LEVELS: [(NcLogLevel, Level); 5] = [
    (NcLogLevel::Error, Level::ERROR),
    (NcLogLevel::Warning, Level::WARN),
    (NcLogLevel::Info, Level::INFO),
    (NcLogLevel::Debug, Level::DEBUG),
    (NcLogLevel::Trace, Level::TRACE),
];

/// Gets one line, on the thread whose call logs it. It must not call `nc_set_log_callback`.
pub type NcLogCallback =
    Option<unsafe extern "C" fn(user: *mut c_void, level: NcLogLevel, line: *const c_char)>;

struct Listener {
    callback: NcLogCallback,
    /// The address of the game's pointer, which only the game follows.
    user: usize,
    level: Level,
}

static LISTENER: RwLock<Listener> =
    RwLock::new(Listener { callback: None, user: 0, level: Level::ERROR });

/// Sends the whole process's lines of `level` and above to `callback`, or with null nowhere.
///
/// Once it returns, the earlier callback is no longer running and is never called again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_set_log_callback(
    callback: NcLogCallback,
    user: *mut c_void,
    level: MaybeUninit<NcLogLevel>,
) -> NcStatus {
    static IS_INSTALLED: OnceLock<bool> = OnceLock::new();
    guard(|| {
        let (user, level) = (user.expose_provenance(), choose(level, "level", &LEVELS)?);
        if !IS_INSTALLED.get_or_init(|| tracing::subscriber::set_global_default(Relay).is_ok()) {
            return Err(NcStatus::InvalidState.because("the program has a subscriber of its own"));
        }
        *LISTENER.write().unwrap_or_else(PoisonError::into_inner) =
            Listener { callback, user, level };
        Ok(())
    })
}

struct Relay;

impl Subscriber for Relay {
    fn register_callsite(&self, _: &'static Metadata<'static>) -> Interest {
        Interest::sometimes()
    }

    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        let wants = |listener: &Listener| {
            listener.callback.is_some() && *metadata.level() <= listener.level
        };
        metadata.is_event() && LISTENER.try_read().is_ok_and(|listener| wants(&listener))
    }

    fn event(&self, event: &Event<'_>) {
        let mut line = String::new();
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            // Writing to a string cannot fail.
            let _ = match field.name() {
                "message" => write!(line, "{value:?}"),
                name => write!(line, " {name}={value:?}"),
            };
        });
        line.push('\0');
        let level = LEVELS.iter().find(|(_, level)| level == event.metadata().level());
        if let (Ok(listener), Some(&(level, _))) = (LISTENER.try_read(), level)
            && let Some(callback) = listener.callback
        {
            let user = std::ptr::with_exposed_provenance_mut(listener.user);
            // SAFETY: the game gave the two together, and the lock keeps it from taking them back.
            unsafe { callback(user, level, line.as_ptr().cast()) };
        }
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}
