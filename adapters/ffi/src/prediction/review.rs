//! The game's check of each input, before it is applied.

use std::ffi::c_void;
use std::sync::{Mutex, PoisonError};

use bumpalo::Bump;
use netcore::prediction::InputReview;

use crate::arguments::pointer;
use crate::handle::with;
use crate::protocol::{Definitions, arena};
use crate::replication::Reading;
use crate::status::guard;
use crate::{NcService, NcStatus};

/// One client's input for one tick, with every field in its range. It lasts for the validator's call.
pub struct NcInputReview<'a, 'b> {
    review: &'a mut InputReview<'b>,
    definitions: &'a Definitions,
    arenas: &'a mut [Bump; 2],
}

impl std::fmt::Debug for NcInputReview<'_, '_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.review.fmt(formatter)
    }
}

/// Returns 0 to drop the tick's presses and let its controls go. It runs within `nc_input_step`.
pub type NcValidator = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        review: *mut NcInputReview<'_, '_>,
        client: u64,
        entity: u64,
    ) -> u8,
>;

/// Has `validator` see each client's input in each tick, or with null nobody.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_input_set_validator(
    service: *mut NcService,
    validator: NcValidator,
    user: *mut c_void,
) -> NcStatus {
    with(service, |service| {
        let (definitions, user) = (service.definitions.clone(), user.expose_provenance());
        // The lock is never taken: it only makes the closure `Sync`.
        let mut arenas = Mutex::new([arena(), arena()]);
        service.systems.any_input()?.set_validator(move |review| {
            let (client, entity) = (review.client().get(), review.entity().to_bits());
            let arenas = arenas.get_mut().unwrap_or_else(PoisonError::into_inner);
            let mut review = NcInputReview { review, definitions: &definitions, arenas };
            let user = std::ptr::with_exposed_provenance_mut(user);
            validator.is_none_or(|validate| validate(user, &raw mut review, client, entity) != 0)
        });
        Ok(())
    })
}

/// Reads one type of the input into a struct of `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_review_get(
    review: *mut NcInputReview<'_, '_>,
    input: u32,
    out: *mut c_void,
    size: usize,
) -> NcStatus {
    guard(|| {
        let NcInputReview { review, definitions, arenas: [arena, _] } =
            pointer(review, "review")?.as_mut();
        let (input, entity) = (definitions.component(input)?, review.entity().to_bits());
        let reading = Reading {
            entities: &raw const entity,
            count: 1,
            out,
            size,
            found: std::ptr::null_mut(),
        };
        reading.from(input, arena, |_| review.values(input.id))
    })
}

/// Replaces one type of the input, for this tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_review_set(
    review: *mut NcInputReview<'_, '_>,
    input: u32,
    value: *const c_void,
    size: usize,
) -> NcStatus {
    guard(|| {
        let NcInputReview { review, definitions, arenas: [_, scratch] } =
            pointer(review, "review")?.as_mut();
        let input = definitions.component(input)?;
        input.with_values(value, size, scratch, |values| review.set_values(input.id, values))
    })
}
