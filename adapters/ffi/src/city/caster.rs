use std::ffi::c_void;
use std::sync::Mutex;

use netcore::city::InteractCaster;

use crate::arguments::{input, milliseconds};
use crate::handle::{answer, create, destroy, handle};
use crate::service::instant;
use crate::status::invalid;
use crate::{NcPose, NcStatus};

/// Finds out, a few times a second, what a player could interact with.
pub struct NcCaster(Mutex<InteractCaster<u64>>);
handle!(NcCaster(InteractCaster<u64>), "caster");

/// The game's cast from an origin along a unit direction, of three floats each. It returns its own
/// number for what it finds, or 0.
pub type NcCast = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        origin: *const f32,
        direction: *const f32,
        reach_m: f32,
    ) -> u64,
>;

/// What a caster had found before an update, and has after it. 0 is nothing.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcTargets {
    /// The old target.
    pub from: u64,
    /// The present one.
    pub to: u64,
}

/// Makes a caster without a target, which casts this often and this far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_caster_create(
    interval_ms: u32,
    reach_m: f32,
    out: *mut *mut NcCaster,
) -> NcStatus {
    create(out, || Ok(InteractCaster::new(milliseconds(interval_ms), reach_m)))
}

/// Frees a caster, or with null nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_caster_destroy(caster: *mut NcCaster) -> NcStatus {
    destroy(caster)
}

/// Casts forwards from `eye` if it is time to. Call it each frame. A null `eye` drops the target.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_caster_update(
    caster: *mut NcCaster,
    now_ns: u64,
    eye: *const NcPose,
    cast: NcCast,
    user: *mut c_void,
    out: *mut NcTargets,
) -> NcStatus {
    answer(caster, out, |caster| {
        let cast = cast.ok_or_else(|| invalid("`cast` is null"))?;
        let eye = if eye.is_null() { None } else { Some((*input(eye, "eye")?).into()) };
        let from = caster.target().copied().unwrap_or(0);
        caster.update(instant(now_ns), eye, |origin, direction, reach_m| {
            Some(cast(user, origin.as_ptr(), direction.as_ptr(), reach_m))
                .filter(|&found| found != 0)
        });
        Ok(NcTargets { from, to: caster.target().copied().unwrap_or(0) })
    })
}
