//! A step as the game holds it, and the way from that to the core's.

use std::ffi::c_void;
use std::ptr::null_mut;

use bumpalo::Bump;
use netcore::prediction::Step;
use netcore::time::TickTime;
use netcore::{Network, Side, Tick};

use crate::arguments::{tagged, tagged_structs};
use crate::handle::borrow;
use crate::protocol::Definitions;
use crate::service::{Service, Systems};
use crate::status::{Result, guard, require};
use crate::{NcService, NcStatus};

/// One tick of the predicted world. The game runs one function on it, on both sides, and that uses
/// the `nc_step_` calls. What it sets is quantised at once, and it must depend on nothing else.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcStep {
    /// How much of it was filled.
    pub struct_size: u32,
    /// For the library alone.
    pub service: *mut c_void,
    /// For the library alone.
    pub lent: *mut c_void,
    /// The tick that it makes.
    pub tick: u32,
    /// How long a tick lasts.
    pub seconds: f32,
    /// Whether there is a step at all.
    pub is_due: u8,
    /// Whether a client has made this tick before. If so, start no sound and no effect.
    pub is_replay: u8,
    /// Whether it is the server's. Unless a city runs it, that may also use the `nc_world_` calls.
    pub is_server: u8,
}

tagged_structs!(NcStep..=is_server;);

/// A moment on the server's timeline. All zeros stands for none.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct NcTickTime {
    /// How much of the tick has passed, from 0 up to 1.
    pub fraction: f64,
    /// The tick that has begun.
    pub tick: u32,
    /// Whether it is a moment at all.
    pub is_set: u8,
}

impl NcTickTime {
    pub(crate) fn of(time: Option<TickTime>) -> Self {
        let set =
            |time: TickTime| Self { fraction: time.fraction(), tick: time.tick().get(), is_set: 1 };
        time.map(set).unwrap_or_default()
    }

    pub(crate) fn get(self) -> Result<Option<TickTime>> {
        require((0.0..=1.0).contains(&self.fraction), "a tick's fraction is from 0 to 1")?;
        Ok((self.is_set != 0)
            .then(|| TickTime::from(Tick::new(self.tick)).offset_by(self.fraction)))
    }
}

impl NcStep {
    pub(super) const NONE: Self = Self {
        struct_size: 0,
        service: null_mut(),
        lent: null_mut(),
        tick: 0,
        seconds: 0.0,
        is_due: 0,
        is_replay: 0,
        is_server: 0,
    };

    pub(super) fn of(step: &mut Step<'_>, service: *mut NcService) -> Self {
        Self {
            struct_size: size_of::<Self>() as u32,
            service: service.cast(),
            lent: null_mut(),
            tick: step.tick().get(),
            seconds: step.seconds(),
            is_due: 1,
            is_replay: step.is_replay().into(),
            is_server: step.server().is_some().into(),
        }
    }
}

/// A step, and what the calls on it need of its service.
pub(crate) struct Stage<'a, 'b> {
    pub(crate) step: &'a mut Step<'b>,
    pub(crate) tools: Tools<'a>,
}

pub(crate) struct Tools<'a> {
    pub(crate) definitions: &'a Definitions,
    pub(crate) value_arena: &'a mut Bump,
    pub(crate) input_arena: &'a mut Bump,
    pub(crate) scratch: &'a mut Bump,
}

impl Tools<'_> {
    /// Gives a step to a callback, which cannot reach it through the service, since that is in use.
    pub(crate) fn lend(&mut self, step: &mut Step<'_>, callback: impl FnOnce(&NcStep)) {
        let Self { definitions, value_arena, input_arena, scratch } = self;
        let described = NcStep::of(step, null_mut());
        let mut stage =
            Stage { step, tools: Tools { definitions, value_arena, input_arena, scratch } };
        callback(&NcStep { lent: (&raw mut stage).cast(), ..described });
    }
}

impl Service {
    pub(crate) fn split(&mut self) -> (&mut Network, &mut Systems, Tools<'_>) {
        let Self { network, systems, definitions, value_arena, input_arena, scratch, .. } = self;
        (network, systems, Tools { definitions, value_arena, input_arena, scratch })
    }
}

pub(super) unsafe fn with_stage(
    step: *const NcStep,
    body: impl FnOnce(&mut Stage<'_, '_>) -> Result,
) -> NcStatus {
    guard(|| {
        let NcStep { service, lent, .. } = tagged(step)?;
        if let Some(stage) = lent.cast::<Stage<'_, '_>>().as_mut() {
            return body(stage);
        }
        let over = || NcStatus::InvalidState.because("no step is under way");
        if service.is_null() {
            return Err(over());
        }
        borrow(service.cast::<NcService>(), |service| {
            let (network, systems, tools) = service.split();
            let mut step = match systems.stepping.ok_or_else(over)? {
                Side::Server => systems.server_step(network)?,
                Side::Client => systems
                    .prediction
                    .get()?
                    .current_step(&systems.display.get()?.client)
                    .ok_or_else(over)?,
            };
            body(&mut Stage { step: &mut step, tools })
        })
    })
}

pub(super) unsafe fn with_step(
    step: *const NcStep,
    body: impl FnOnce(&mut Step<'_>) -> Result,
) -> NcStatus {
    with_stage(step, |stage| body(stage.step))
}
