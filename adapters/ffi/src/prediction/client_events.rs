use std::ffi::c_char;

use netcore::prediction::{Mismatch, PredictionEvent};
use netcore::replication::EntityId;

use crate::arguments::fill;
use crate::handle::with;
use crate::protocol::component_id;
use crate::replication::entity_number;
use crate::status::terminated;
use crate::{NcService, NcStatus};

/// What an event of prediction is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcPredictionEventKind {
    /// The client's input now goes to the entity, or with 0 to none.
    ControlChanged,
    /// A replicated entity is predicted from now on. The display may not have spawned it yet.
    Started,
    /// It is interpolated again, if it is still there.
    Stopped,
    /// A step has spawned an entity of the prefab `id`, under a local id. The display never reports it.
    Spawned,
    /// The server has made that spawn too, as `server_entity`.
    Confirmed,
    /// That spawn has ended, or the server never made it.
    Despawned,
    /// The server's state differed from the prediction, which was made again from it.
    Corrected,
    /// A forced rollback gave another result: the step depends on something else.
    Diverged,
}

/// Something that a frame's steps brought about.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcPredictionEvent {
    /// What it is about.
    pub kind: NcPredictionEventKind,
    /// A prefab, or the component that differs; -1 if there is neither.
    pub id: i32,
    /// The entity.
    pub entity: u64,
    /// What the server and other clients call a confirmed spawn.
    pub server_entity: u64,
    /// The tick at whose end two states differ.
    pub tick: u32,
    /// The full name of the field that differs, ending in a zero.
    pub field: [c_char; 68],
}

fn convert(event: &PredictionEvent) -> Option<NcPredictionEvent> {
    use NcPredictionEventKind as Kind;
    let maybe_about = |kind, entity| NcPredictionEvent {
        kind,
        id: -1,
        entity: entity_number(entity),
        server_entity: 0,
        tick: 0,
        field: [0; _],
    };
    let about = |kind, entity: EntityId| maybe_about(kind, Some(entity));
    let difference = |kind, mismatch: &Mismatch| NcPredictionEvent {
        id: mismatch.component.map_or(-1, |id| component_id(id) as i32),
        tick: mismatch.tick.get(),
        field: terminated(mismatch.field.as_deref().unwrap_or_default()),
        ..about(kind, mismatch.entity)
    };
    Some(match *event {
        PredictionEvent::ControlChanged(entity) => maybe_about(Kind::ControlChanged, entity),
        PredictionEvent::Started(entity) => about(Kind::Started, entity),
        PredictionEvent::Stopped(entity) => about(Kind::Stopped, entity),
        PredictionEvent::Spawned { entity, prefab } => {
            NcPredictionEvent { id: prefab.get().into(), ..about(Kind::Spawned, entity) }
        }
        PredictionEvent::Confirmed { entity, server_id } => NcPredictionEvent {
            server_entity: server_id.to_bits(),
            ..about(Kind::Confirmed, entity)
        },
        PredictionEvent::Despawned(entity) => about(Kind::Despawned, entity),
        PredictionEvent::Corrected(ref mismatch) => difference(Kind::Corrected, mismatch),
        PredictionEvent::Diverged(ref mismatch) => difference(Kind::Diverged, mismatch),
        _ => return None,
    })
}

/// Lists what the latest frame's steps brought about, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_prediction_events(
    service: *mut NcService,
    out: *mut NcPredictionEvent,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with(service, |service| {
        fill(
            service.systems.any_prediction()?.events().iter().filter_map(convert),
            out,
            capacity,
            count,
        )
    })
}
