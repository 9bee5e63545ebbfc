//! The report for programs. Keys carry their units; later releases add keys, and take none away.

use netcore::capture::{Capture, Flow, RecordedEntity};
use netcore::replication::{PrefabId, Value};
use serde_json::{Value as Json, json};

use crate::Subject;
use crate::tables::{milliseconds, side};

pub(crate) fn report(Subject { capture, connection, profile, .. }: &Subject) -> Json {
    let connections = capture.connections().iter().map(|connection| {
        json!({
            "client": connection.client.get(),
            "recorded_by": side(connection.recorded_by),
            "tick_rate_hz": connection.tick_rate.hertz(),
            "start_s": connection.start.as_secs_f64(),
            "end_s": connection.end.as_secs_f64(),
            "reason": connection.reason.as_ref().map(ToString::to_string),
        })
    });
    let messages = profile.messages.iter().map(|cost| {
        json!({
            "name": cost.name,
            "id": cost.id.number(),
            "is_library": cost.id.is_library(),
            "to": side(cost.to),
            "count": cost.traffic.count,
            "bytes": cost.traffic.bytes,
        })
    });
    let prefabs = profile.prefabs.iter().map(|cost| {
        json!({
            "name": cost.name,
            "id": cost.id.map(PrefabId::get),
            "spawns": cost.spawns,
            "updates": cost.updates,
            "despawns": cost.despawns,
            "bits": cost.bits(),
            "lifecycle_bits": cost.lifecycle_bits,
            "motion_bits": cost.motion_bits,
            "field_bits": cost.field_bits,
            "framing_bits": cost.framing_bits,
        })
    });
    let fields = profile.fields.iter().map(|cost| {
        json!({"name": cost.name, "entity_type": cost.prefab_name, "values": cost.values, "bits": cost.bits})
    });
    let intervals = profile.intervals.iter().map(|interval| {
        json!({
            "start_s": interval.start.as_secs(),
            "to_client": flow(interval.to_client),
            "to_server": flow(interval.to_server),
            "round_trip_ms": interval.round_trip.map(milliseconds),
            "worst_round_trip_ms": interval.worst_round_trip.map(milliseconds),
            "jitter_ms": interval.jitter.map(milliseconds),
        })
    });
    json!({
        "game_version": capture.game_version(),
        "library_version": capture.library_version(),
        "duration_s": capture.duration().as_secs_f64(),
        "is_complete": capture.is_complete(),
        "connections": Json::from_iter(connections),
        "counted_connection": connection,
        "to_client": flow(profile.to_client),
        "to_server": flow(profile.to_server),
        "messages": Json::from_iter(messages),
        "entity_types": Json::from_iter(prefabs),
        "fields": Json::from_iter(fields),
        "stream_overhead_bits": profile.stream_overhead_bits,
        "unusable_packets": profile.unusable_packets,
        "interval_s": profile.interval.as_secs(),
        "intervals": Json::from_iter(intervals),
    })
}

pub(crate) fn entities(capture: &Capture, entities: &[RecordedEntity]) -> Json {
    let entities = entities.iter().map(|entity| {
        let fields = entity.components.iter().flat_map(|(_, fields)| fields);
        let segment = entity.segment.map(|segment| {
            json!({
                "start_tick": segment.start.get(),
                "position_steps": segment.position,
                "velocity_units": segment.velocity,
                "rotation_code": segment.rotation,
            })
        });
        json!({
            "id": entity.id.to_bits().to_string(),
            "entity_type": capture.prefab_name(entity.prefab),
            "placement": entity.placement,
            "segment": segment,
            "fields": Json::from_iter(fields.map(|field| (&*field.name, value(field.value())))),
        })
    });
    entities.collect()
}

fn flow(flow: Flow) -> Json {
    json!({
        "message_bytes": flow.message_bytes,
        "datagram_bytes": flow.datagram_bytes,
        "datagrams": flow.datagrams,
        "lost_datagrams": flow.lost_datagrams,
        "loss": flow.loss(),
    })
}

/// Ids are strings, as are integers that a reader with only doubles would round.
fn value(value: Value<'_>) -> Json {
    match value {
        Value::Bool(flag) => json!(flag),
        Value::Integer(number) if number.unsigned_abs() < 1 << 53 => json!(number as i64),
        Value::Integer(number) => json!(number.to_string()),
        Value::Float(number) => json!(number),
        Value::Rotation(parts) => json!(parts),
        Value::Entity(entity) => json!(entity.map(|entity| entity.to_bits().to_string())),
        Value::Text(text) => json!(text),
        Value::Bytes(bytes) => json!(bytes),
        other => json!(format!("{other:?}")),
    }
}
