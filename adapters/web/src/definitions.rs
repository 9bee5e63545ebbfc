//! The game's messages, components and prefabs, from the objects that describe them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use netcore::replication::{
    Audience, ComponentId, FieldKind, FieldOptions, Motion, Prefab, PrefabId, Registry, Schema,
    Strategy,
};
use netcore::service::MessageType;
use netcore::wire::format::{FloatCodec, Format};
use netcore::{Channel, Delivery, Direction, MessageId, Protocol};
use wasm_bindgen::prelude::*;

use crate::codec::Description;
use crate::js::{self, Result};

const DEFAULT_FIELD_BYTES: usize = 1024;
const DELIVERIES: &[(&str, Delivery)] = &[
    ("unreliable", Delivery::Unreliable),
    ("sequenced", Delivery::Sequenced),
    ("reliable-unordered", Delivery::ReliableUnordered),
    ("reliable-ordered", Delivery::ReliableOrdered),
];
const DIRECTIONS: &[(&str, Direction)] = &[
    ("both", Direction::Both),
    ("to-client", Direction::ToClient),
    ("to-server", Direction::ToServer),
];
const STRATEGIES: &[(&str, Strategy)] = &[
    ("authoritative", Strategy::Authoritative),
    ("interpolated", Strategy::Interpolated),
    ("predicted", Strategy::Predicted),
    ("input", Strategy::Input),
    ("owner-authoritative", Strategy::OwnerAuthoritative),
];
const AUDIENCES: &[(&str, Audience)] = &[
    ("everyone", Audience::Everyone),
    ("owner", Audience::Owner),
    ("others", Audience::Others),
    ("predictors", Audience::Predictors),
];
const MOTIONS: &[(&str, Motion)] =
    &[("none", Motion::None), ("yaw", Motion::Yaw), ("full", Motion::Full)];

#[wasm_bindgen]
extern "C" {
    /// A `MessageType`, a `ComponentType` or a `Prefab`.
    pub type Definition;

    #[wasm_bindgen(method, getter)]
    fn id(this: &Definition) -> u16;
    #[wasm_bindgen(method, getter)]
    fn key(this: &Definition) -> u16;
    #[wasm_bindgen(method, getter)]
    fn name(this: &Definition) -> String;
    #[wasm_bindgen(method, getter)]
    fn optional(this: &Definition) -> bool;
    #[wasm_bindgen(method, getter)]
    fn format(this: &Definition) -> Description;
    #[wasm_bindgen(method, getter)]
    fn delivery(this: &Definition) -> String;
    #[wasm_bindgen(method, getter)]
    fn lane(this: &Definition) -> u8;
    #[wasm_bindgen(method, getter)]
    fn direction(this: &Definition) -> String;
    #[wasm_bindgen(method, getter)]
    fn strategy(this: &Definition) -> String;
    #[wasm_bindgen(method, getter)]
    fn fields(this: &Definition) -> Vec<Field>;
    #[wasm_bindgen(method, getter)]
    fn motion(this: &Definition) -> String;
    #[wasm_bindgen(method, getter, js_name = ownerMoves)]
    fn owner_moves(this: &Definition) -> bool;

    type Field;

    #[wasm_bindgen(method, getter)]
    fn name(this: &Field) -> String;
    #[wasm_bindgen(method, getter)]
    fn format(this: &Field) -> Description;
    #[wasm_bindgen(method, getter)]
    fn audience(this: &Field) -> String;
    #[wasm_bindgen(method, getter)]
    fn stepped(this: &Field) -> bool;
    #[wasm_bindgen(method, getter)]
    fn press(this: &Field) -> bool;
    #[wasm_bindgen(method, getter)]
    fn tolerance(this: &Field) -> Option<f64>;
    #[wasm_bindgen(method, getter)]
    fn encoded(this: &Field) -> bool;
    #[wasm_bindgen(method, getter, js_name = maxBytes)]
    fn max_bytes(this: &Field) -> Option<usize>;
}

/// What a client must agree on with its server.
///
/// A *key* names a message or a component: twice its id, plus one in the library's range.
#[wasm_bindgen]
#[derive(Debug, Default)]
pub struct Definitions {
    pub(crate) protocol: Protocol,
    /// Absent in a game without replication.
    pub(crate) registry: Option<Registry>,
    messages: BTreeMap<u16, MessageType>,
    components: BTreeMap<ComponentId, (u16, Vec<FieldKind>)>,
}

#[wasm_bindgen]
impl Definitions {
    /// No definitions yet, at this version of the game.
    #[wasm_bindgen(constructor)]
    pub fn new(version: f64) -> Result<Self> {
        let mut definitions = Self::default();
        definitions.protocol.set_version(js::whole("version", version, u32::MAX.into())?);
        Ok(definitions)
    }

    /// Adds a type of message.
    #[wasm_bindgen(js_name = addMessage)]
    pub fn add_message(&mut self, message: &Definition) -> Result<()> {
        let added = message.to_message_type()?;
        self.protocol.add_type(added)?;
        self.messages.insert(message.key(), added);
        Ok(())
    }

    /// Adds a type of component.
    #[wasm_bindgen(js_name = addComponent)]
    pub fn add_component(&mut self, component: &Definition) -> Result<()> {
        let (schema, kinds) = component.to_schema()?;
        self.registry.get_or_insert_default().add_schema(schema)?;
        self.components.insert(component_id(component.key()), (component.key(), kinds));
        Ok(())
    }

    /// Adds a prefab.
    #[wasm_bindgen(js_name = addPrefab)]
    pub fn add_prefab(&mut self, prefab: &Definition) -> Result<()> {
        let mut added = Prefab::new(PrefabId::new(prefab.id()), prefab.name());
        added.motion = js::choice("motion", &prefab.motion(), MOTIONS)?;
        (added.optional, added.owner_moves) = (prefab.optional(), prefab.owner_moves());
        self.registry.get_or_insert_default().add_prefab(added)?;
        Ok(())
    }
}

impl Definitions {
    pub(crate) fn message(&self, key: u16) -> Result<MessageType> {
        self.messages.get(&key).copied().ok_or_else(|| JsError::new("no such type of message"))
    }

    pub(crate) fn component_key(&self, id: ComponentId) -> Option<u16> {
        self.components.get(&id).map(|&(key, _)| key)
    }

    pub(crate) fn field_kinds(&self, id: ComponentId) -> &[FieldKind] {
        self.components.get(&id).map_or(&[], |(_, kinds)| kinds)
    }
}

impl Definition {
    fn to_message_type(&self) -> Result<MessageType> {
        let in_range = if self.key() & 1 == 1 { MessageId::library } else { MessageId::game };
        let layout = self.format().to_format()?.layout();
        let mut message = MessageType::new(in_range(self.key() >> 1), intern(self.name()), layout);
        let delivery = js::choice("delivery", &self.delivery(), DELIVERIES)?;
        message.channel = Channel::new(delivery, self.lane());
        message.direction = js::choice("direction", &self.direction(), DIRECTIONS)?;
        message.optional = self.optional();
        Ok(message)
    }

    fn to_schema(&self) -> Result<(Schema, Vec<FieldKind>)> {
        let strategy = js::choice("strategy", &self.strategy(), STRATEGIES)?;
        let mut schema = Schema::new(component_id(self.key()), self.name(), strategy);
        schema.set_optional(self.optional());
        let mut kinds = Vec::new();
        for field in self.fields() {
            let (mut options, kind) = (FieldOptions::named(field.name()), field.to_kind()?);
            options.audience = js::choice("audience", &field.audience(), AUDIENCES)?;
            (options.stepped, options.press) = (field.stepped(), field.press());
            options.tolerance = field.tolerance().unwrap_or_default();
            schema.add_field(&options, kind)?;
            kinds.push(kind);
        }
        Ok((schema, kinds))
    }
}

impl Field {
    fn to_kind(&self) -> Result<FieldKind> {
        let (description, max_bytes) =
            (self.format(), self.max_bytes().unwrap_or(DEFAULT_FIELD_BYTES));
        let integer = |(min, max)| FieldKind::Integer { min, max };
        Ok(match description.to_format()? {
            format if self.encoded() => FieldKind::Bytes { max_bytes, layout: format.layout() },
            Format::Bool => FieldKind::Bool,
            Format::F32(FloatCodec::Quantized(steps))
            | Format::F64(FloatCodec::Quantized(steps)) => FieldKind::Quantized(steps),
            Format::F32(_) => FieldKind::F32,
            Format::F64(_) => FieldKind::F64,
            Format::Angle16 => FieldKind::Angle,
            Format::PackedRotation => FieldKind::Rotation,
            Format::Option(_) => FieldKind::Entity,
            Format::Text(limit) => {
                FieldKind::Text { max_bytes: limit.map_or(max_bytes, |limit| limit.0) }
            }
            Format::Enum(variants) => integer((0, variants.len() as i128 - 1)),
            _ => integer(description.integer_range().unwrap_or((0, u64::MAX.into()))),
        })
    }
}

pub(crate) fn component_id(key: u16) -> ComponentId {
    if key & 1 == 1 { ComponentId::library(key >> 1) } else { ComponentId::game(key >> 1) }
}

pub(crate) fn message_key(id: MessageId) -> u16 {
    id.number() << 1 | u16::from(id.is_library())
}

/// The core wants names that last for ever. Each is kept once, however many clients use it.
fn intern(name: String) -> &'static str {
    thread_local!(static NAMES: RefCell<BTreeSet<&'static str>> = RefCell::default());
    NAMES.with_borrow_mut(|names| {
        let kept = names.get(name.as_str()).copied().unwrap_or_else(|| name.leak());
        names.insert(kept);
        kept
    })
}
