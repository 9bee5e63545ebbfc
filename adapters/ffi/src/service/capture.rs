//! Recording a service's stream, and playing it back.

use std::time::Duration;

use netcore::Network;
use netcore::capture::{Capture, CaptureConfig, CaptureError, Replay};

use super::{NcService, Service, client_or_none};
use crate::NcStatus;
use crate::arguments::{
    self, inputs, milliseconds, output, tagged_structs, write_defaults, write_tagged,
};
use crate::handle::with;
use crate::status::{Result, statuses};

statuses! {
    CaptureError {
        CaptureError::Overflow { .. } => Full,
        CaptureError::NotACapture | CaptureError::Empty | CaptureError::Damaged { .. } => Malformed,
        CaptureError::TooNew { .. } => Unsupported,
        CaptureError::NoConnection { .. } => NotFound,
        CaptureError::Mismatch(_) | CaptureError::InvalidSpeed => InvalidArgument,
        _ => InvalidState,
    }
}

/// What a capture records. Start from `nc_capture_config_default`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcCaptureConfig {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// If not 0, it is a rolling capture that keeps this much.
    pub window_ms: u32,
    /// The one client that a server records, or 0 for all.
    pub client: u64,
    /// The most to hold in memory. Default: 64 MiB.
    pub max_bytes: u64,
}

/// Where a replay stands, in the capture's time.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcReplayInfo {
    /// How much of it was filled.
    pub struct_size: u32,
    /// Whether it is paused.
    pub is_paused: u8,
    /// Whether everything has been played.
    pub is_at_end: u8,
    /// When the recorded connection began.
    pub start_ns: u64,
    /// When it ended.
    pub end_ns: u64,
    /// How far it has got.
    pub position_ns: u64,
    /// The recorded seconds that pass in one of the game's.
    pub speed: f64,
}

tagged_structs! {
    NcCaptureConfig..=max_bytes = Self { struct_size: 0, window_ms: 0, client: 0, max_bytes: CaptureConfig::default().max_bytes as u64 };
    NcReplayInfo..=speed;
}

/// Fills a struct of `size` bytes with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_capture_config_default(
    out: *mut NcCaptureConfig,
    size: usize,
) -> NcStatus {
    write_defaults(out, size)
}

/// Starts recording. Call it after enabling every system. `config` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_capture_start(
    service: *mut NcService,
    config: *const NcCaptureConfig,
) -> NcStatus {
    with(service, |service| {
        let (given, mut core) = (arguments::config(config)?, CaptureConfig::default());
        core.window = (given.window_ms != 0).then(|| milliseconds(given.window_ms));
        (core.client, core.max_bytes) =
            (client_or_none(given.client), given.max_bytes.try_into().unwrap_or(usize::MAX));
        Ok(service.network.start_capture(core)?)
    })
}

unsafe fn hand_out(
    service: *mut NcService,
    (bytes, count): (*mut *const u8, *mut usize),
    write: impl FnOnce(&mut Network, &mut Vec<u8>) -> std::result::Result<(), CaptureError>,
) -> NcStatus {
    with(service, |Service { network, captured, .. }| {
        let (bytes, count) = (output(bytes, "bytes")?, output(count, "count")?);
        captured.clear();
        let outcome = write(network, captured);
        bytes.write(captured.as_ptr());
        count.write(captured.len());
        Ok(outcome?)
    })
}

/// Gives the bytes to append to the file, of which a rolling capture has none until it stops. Call it after `nc_flush`.
///
/// They last until the next such call. With `NC_STATUS_FULL` they are the capture's last, and still to be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_capture_take(
    service: *mut NcService,
    bytes: *mut *const u8,
    count: *mut usize,
) -> NcStatus {
    hand_out(service, (bytes, count), |network, out| network.write_capture(out))
}

/// Gives a whole file of what a rolling capture holds, and rolls on. The bytes last as those of `nc_capture_take` do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_capture_dump(
    service: *mut NcService,
    bytes: *mut *const u8,
    count: *mut usize,
) -> NcStatus {
    hand_out(service, (bytes, count), |network, out| network.dump_capture(out))
}

/// Stops recording, and gives the last bytes as `nc_capture_take` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_capture_stop(
    service: *mut NcService,
    bytes: *mut *const u8,
    count: *mut usize,
) -> NcStatus {
    hand_out(service, (bytes, count), |network, out| network.stop_capture(out))
}

/// Starts a client that gets what one of a capture's connections got, counted from 0. It copies the file's bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_replay_start(
    service: *mut NcService,
    bytes: *const u8,
    count: usize,
    connection: u32,
) -> NcStatus {
    with(service, |service| {
        let capture = Capture::from_bytes(inputs(bytes, count, "bytes")?.to_vec())?;
        Ok(service.network.start_replay(&capture, connection as usize)?)
    })
}

unsafe fn with_replay(
    service: *mut NcService,
    body: impl FnOnce(&mut Replay) -> Result,
) -> NcStatus {
    with(service, |service| {
        body(
            service
                .network
                .replay_mut()
                .ok_or_else(|| NcStatus::InvalidState.because("no replay is running"))?,
        )
    })
}

/// Stops the server's time and the messages, or lets them go on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_replay_set_paused(service: *mut NcService, is_paused: u8) -> NcStatus {
    with_replay(service, |replay| {
        replay.set_paused(is_paused != 0);
        Ok(())
    })
}

/// Sets the speed, which is over 0 and at most 1,000.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_replay_set_speed(service: *mut NcService, speed: f64) -> NcStatus {
    with_replay(service, |replay| Ok(replay.set_speed(speed)?))
}

/// Goes to a time of the capture. To the game this is a reconnection.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_replay_seek(service: *mut NcService, time_ns: u64) -> NcStatus {
    with_replay(service, |replay| {
        replay.seek(Duration::from_nanos(time_ns));
        Ok(())
    })
}

/// Fills a struct of `size` bytes with where a replay stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_replay_info(
    service: *mut NcService,
    out: *mut NcReplayInfo,
    size: usize,
) -> NcStatus {
    with_replay(service, |replay| {
        let times = [replay.connection().start, replay.connection().end, replay.position()];
        let [start_ns, end_ns, position_ns] = times.map(|time| time.as_nanos() as u64);
        let (is_paused, is_at_end) = (replay.is_paused().into(), replay.is_at_end().into());
        let info = NcReplayInfo {
            struct_size: 0,
            is_paused,
            is_at_end,
            start_ns,
            end_ns,
            position_ns,
            speed: replay.speed(),
        };
        write_tagged(info, out, size)
    })
}
