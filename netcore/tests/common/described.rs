//! Registries and streams as the golden vectors describe them.

use netcore::replication::{
    Audience, ComponentId, FieldKind, FieldOptions, Motion, Prefab, PrefabId, Registry, Schema,
    Strategy,
};
use netcore::wire::{
    BitReader, BitWriter, Decode, DecodeError, Encode, EncodeError, Layout, Quantizer,
};
use netcore::{Channel, Delivery, Direction, Message, MessageId};
use serde_json::Value as Json;

pub(crate) struct EntityStream<'a>(pub &'a [u8]);

impl Encode for EntityStream<'_> {
    const LAYOUT: Layout = Layout::named("entity stream");

    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        writer.write_bytes(self.0)
    }
}

impl<'a> Decode<'a> for EntityStream<'a> {
    fn decode(reader: &mut BitReader<'a>) -> Result<Self, DecodeError> {
        reader.read_bytes(reader.bits_left() / 8).map(Self)
    }
}

impl Message for EntityStream<'_> {
    const ID: MessageId = MessageId::library(0);
    const NAME: &'static str = "EntityStream";
    const CHANNEL: Channel = Channel::new(Delivery::Unreliable, 17);
    const DIRECTION: Direction = Direction::ToClient;
    type View<'a> = EntityStream<'a>;
}

pub(crate) fn list(json: &Json) -> &[Json] {
    json.as_array().unwrap()
}

pub(crate) fn number(json: &Json) -> u64 {
    json.as_u64().unwrap_or_else(|| json.as_str().unwrap().parse().unwrap())
}

pub(crate) fn bytes(case: &Json) -> Vec<u8> {
    hex::decode(case["hex"].as_str().unwrap()).unwrap()
}

pub(crate) fn component_id(component: &Json) -> ComponentId {
    let id = number(&component["id"]) as u16;
    if id & 1 == 1 { ComponentId::library(id / 2) } else { ComponentId::game(id / 2) }
}

pub(crate) fn kind(field: &Json) -> FieldKind {
    let [min, max, precision, limit] =
        ["min", "max", "precision", "limit"].map(|key| field[key].as_f64().unwrap_or_default());
    let max_bytes = limit as usize;
    match field["kind"].as_str().unwrap() {
        "bool" => FieldKind::Bool,
        "integer" => FieldKind::Integer { min: min as i128, max: max as i128 },
        "quantized" => FieldKind::Quantized(Quantizer::new(min, max, precision).unwrap()),
        "f32" => FieldKind::F32,
        "f64" => FieldKind::F64,
        "angle" => FieldKind::Angle,
        "rotation" => FieldKind::Rotation,
        "entity" => FieldKind::Entity,
        "text" => FieldKind::Text { max_bytes },
        _ => FieldKind::Bytes {
            max_bytes,
            layout: Layout::named(field["content"].as_str().unwrap()),
        },
    }
}

pub(crate) fn registry_of(vectors: &Json) -> Registry {
    use Strategy::{Authoritative, Input, Interpolated, OwnerAuthoritative, Predicted};
    let mut registry = Registry::new();
    let is_not_built_in = |component: &&Json| !matches!(number(&component["id"]), 1 | 3);
    for component in list(&vectors["components"]).iter().filter(is_not_built_in) {
        let strategy = [Authoritative, Interpolated, Predicted, OwnerAuthoritative, Input]
            [number(&component["strategy"]) as usize];
        let mut schema = Schema::new(component_id(component), "", strategy);
        for field in list(&component["fields"]) {
            let mut options = FieldOptions::named(field["name"].as_str().unwrap());
            options.audience =
                [Audience::Everyone, Audience::Owner, Audience::Others, Audience::Predictors]
                    [number(&field["audience"]) as usize];
            schema.add_field(&options, kind(field)).unwrap();
        }
        registry.add_schema(schema).unwrap();
    }
    for prefab in list(&vectors["prefabs"]) {
        let motion = [Motion::None, Motion::Yaw, Motion::Full][number(&prefab["motion"]) as usize];
        let (id, name) =
            (PrefabId::new(number(&prefab["id"]) as u16), prefab["name"].as_str().unwrap());
        registry.add_prefab(Prefab::new(id, name).with_motion(motion)).unwrap();
    }
    registry
}
