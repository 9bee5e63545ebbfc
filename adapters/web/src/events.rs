//! The core's events, as the objects that `ts/core.ts` declares.

use netcore::connection::Rejection;
use netcore::prediction::{Mismatch, PredictionEvent};
use netcore::replication::{ClientEvent, ComponentId, EntityId, PrefabId, ReplicationClient};
use netcore::{DisconnectReason, Event};
use wasm_bindgen::JsValue;

use crate::definitions::{Definitions, message_key};
use crate::js::object;

pub(crate) fn of_service(event: &Event<'_>) -> Option<JsValue> {
    Some(match event {
        Event::Connected(id) => object! { kind: "connected", id: id.get() },
        Event::ConnectFailed(reason) | Event::Disconnected(reason) => {
            let (code, text) = code_and_text(reason);
            object! { kind: "ended", code: code, text: text, message: reason.to_string() }
        }
        Event::Suspended => object! { kind: "suspended" },
        Event::Resumed => object! { kind: "resumed" },
        Event::Stopped(_) => object! { kind: "stopped" },
        Event::Message(incoming) => object! {
            kind: "message",
            key: message_key(incoming.id()),
            bytes: incoming.payload().to_vec(),
            tick: incoming.tick().get(),
        },
        _ => return None,
    })
}

fn code_and_text(reason: &DisconnectReason) -> (&'static str, &str) {
    match reason {
        DisconnectReason::Left(text) => ("left", text),
        DisconnectReason::ServerStopped(text) => ("server-stopped", text),
        DisconnectReason::Kicked(text) => ("kicked", text),
        DisconnectReason::Rejected(Rejection::Full) => ("server-full", ""),
        DisconnectReason::Rejected(Rejection::Game(text)) => ("rejected", text),
        DisconnectReason::Rejected(Rejection::Ticket(_)) => ("bad-ticket", ""),
        DisconnectReason::Rejected(Rejection::AlreadyLoggedIn) => ("already-logged-in", ""),
        DisconnectReason::Rejected(Rejection::NotAdmitting) => ("not-admitting", ""),
        DisconnectReason::Rejected(Rejection::UnknownSession) => ("unknown-session", ""),
        DisconnectReason::Rejected(
            Rejection::WireVersion { .. }
            | Rejection::Version { .. }
            | Rejection::Schema(_)
            | Rejection::Encryption,
        ) => ("incompatible", ""),
        DisconnectReason::Redirected => ("redirected", ""),
        DisconnectReason::TimedOut => ("timed-out", ""),
        DisconnectReason::NoAnswer => ("no-answer", ""),
        DisconnectReason::WrongServerKey => ("wrong-server-key", ""),
        DisconnectReason::Replaced => ("replaced", ""),
        DisconnectReason::LoggedInElsewhere => ("logged-in-elsewhere", ""),
        DisconnectReason::Backlog => ("backlog", ""),
        DisconnectReason::Violation(text) => ("violation", text),
        DisconnectReason::TransportClosed(text) => ("transport-closed", text),
        _ => ("unknown", ""),
    }
}

pub(crate) fn of_display(
    event: &ClientEvent,
    display: &ReplicationClient,
    definitions: &Definitions,
) -> Option<JsValue> {
    let about = |kind: &str, entity: EntityId, component: Option<ComponentId>| {
        let key = component.and_then(|id| definitions.component_key(id));
        object! { kind: kind, id: entity.to_bits(), key: key }
    };
    Some(match *event {
        // The library's own, such as a city's, change too often to report for nothing.
        ClientEvent::ComponentAdded(_, id)
        | ClientEvent::ComponentChanged(_, id)
        | ClientEvent::ComponentRemoved(_, id)
            if definitions.component_key(id).is_none() =>
        {
            return None;
        }
        ClientEvent::RoomEntered(room) => object! { kind: "room", room: room.get() },
        ClientEvent::Complete => object! { kind: "complete" },
        ClientEvent::Spawned { entity, prefab, placement } => {
            spawn((entity, display.index(entity)), prefab, placement)
        }
        ClientEvent::Despawned { entity, .. } => about("despawn", entity, None),
        ClientEvent::ComponentAdded(entity, id) => about("add", entity, Some(id)),
        ClientEvent::ComponentChanged(entity, id) => about("change", entity, Some(id)),
        ClientEvent::ComponentRemoved(entity, id) => about("remove", entity, Some(id)),
        ClientEvent::OwnerChanged(entity, _) => about("owner", entity, None),
        ClientEvent::ParentChanged(entity) => about("parent", entity, None),
        ClientEvent::WriteRefused(entity, id) => about("refusal", entity, id),
        ClientEvent::Event(entity, ref payload) => object! {
            kind: "event",
            id: entity.to_bits(),
            key: message_key(payload.id()),
            bytes: payload.bytes().to_vec(),
        },
        _ => return None,
    })
}

fn spawn(
    (entity, index): (EntityId, Option<usize>),
    prefab: PrefabId,
    placement: Option<u64>,
) -> JsValue {
    object! {
        kind: "spawn",
        id: entity.to_bits(),
        index: index.map(|index| index as u32),
        prefab: prefab.get(),
        placement: placement,
    }
}

pub(crate) fn of_prediction(event: &PredictionEvent) -> Option<JsValue> {
    let about = |kind: &str, entity: Option<EntityId>, detail: JsValue| {
        object! { kind: kind, id: entity.map(EntityId::to_bits), detail: detail }
    };
    let differs = |kind, how: &Mismatch| about(kind, Some(how.entity), how.to_string().into());
    Some(match *event {
        PredictionEvent::Spawned { entity, prefab } => spawn((entity, None), prefab, None),
        PredictionEvent::Despawned(entity) => object! { kind: "despawn", id: entity.to_bits() },
        PredictionEvent::ControlChanged(entity) => about("control", entity, JsValue::UNDEFINED),
        PredictionEvent::Started(entity) => about("start", Some(entity), JsValue::UNDEFINED),
        PredictionEvent::Stopped(entity) => about("stop", Some(entity), JsValue::UNDEFINED),
        PredictionEvent::Confirmed { entity, server_id } => {
            about("confirm", Some(entity), server_id.to_bits().into())
        }
        PredictionEvent::Corrected(ref how) => differs("correction", how),
        PredictionEvent::Diverged(ref how) => differs("divergence", how),
        _ => return None,
    })
}
