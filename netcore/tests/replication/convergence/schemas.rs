//! Random components and prefabs, and values for them.

use std::sync::LazyLock;

use netcore::replication::{
    Audience, ComponentId, EntityId, FieldKind, FieldOptions, Motion, Prefab, PrefabId, Registry,
    Schema, Strategy, Value,
};
use netcore::wire::{Layout, Quantizer};
use netcore_test_support::Dice;

use crate::rig::with;

pub(super) type Component = (ComponentId, Vec<(FieldKind, Audience)>);

pub(super) const PREFABS: u16 = 6;

static PROSE: LazyLock<String> = LazyLock::new(|| {
    (0..9000u32).map(|index| char::from(b' ' + (index * index % 91) as u8)).collect()
});

pub(super) fn random_registry(dice: &mut Dice) -> (Registry, Vec<Component>) {
    let mut registry = Registry::new();
    for number in 0..PREFABS {
        let motion = [Motion::Yaw, Motion::Full, Motion::None][usize::from(number % 3)];
        let mut prefab = Prefab::new(PrefabId::new(number * 999), "prefab").with_motion(motion);
        (prefab.repeats_motion, prefab.priority) = (dice.chance(0.3), dice.pick(&[0.5, 1.0, 4.0]));
        registry.add_prefab(prefab).unwrap();
    }
    let components = Vec::from_iter((0..1 + dice.below(6) as u16).map(|number| {
        use Strategy::{Authoritative, Interpolated, OwnerAuthoritative, Predicted};
        let id = ComponentId::game(number * number * 100);
        let strategy = dice.pick(&[Authoritative, Interpolated, Predicted, OwnerAuthoritative]);
        let mut schema = Schema::new(id, "component", strategy);
        let fields = Vec::from_iter((0..dice.pick(&[0, 1, 1, 2, 3, 5, 9, 64])).map(|field| {
            use Audience::{Everyone, Others, Owner};
            let options = with(|options: &mut FieldOptions| {
                (options.name, options.stepped) = (field.to_string(), dice.chance(0.2));
                options.audience = dice.pick(&[Everyone, Everyone, Everyone, Owner, Others]);
            });
            let kind = random_kind(dice, field < 3);
            schema.add_field(&options, kind).unwrap();
            (kind, options.audience)
        }));
        registry.add_schema(schema).unwrap();
        (id, fields)
    }));
    (registry, components)
}

fn random_kind(dice: &mut Dice, may_be_large: bool) -> FieldKind {
    let max_bytes = if may_be_large { dice.pick(&[0, 20, 500, 4000]) } else { 8 };
    let min = dice.pick(&[0, -3, 7, i64::MIN.into()]);
    let integer = FieldKind::Integer { min, max: min + dice.pick(&[0, 5, 1000, u64::MAX.into()]) };
    dice.pick(&[
        FieldKind::Bool,
        FieldKind::Bool,
        integer,
        integer,
        FieldKind::F32,
        FieldKind::F64,
        FieldKind::Quantized(Quantizer::new(-8.0, 8.0, 0.25).unwrap()),
        FieldKind::Angle,
        FieldKind::Rotation,
        FieldKind::Entity,
        FieldKind::Text { max_bytes },
        FieldKind::Bytes { max_bytes, layout: Layout::named("anything") },
    ])
}

pub(super) fn random_value(
    dice: &mut Dice,
    kind: FieldKind,
    entities: &[EntityId],
) -> Value<'static> {
    let mut prose = |max_bytes: usize| &PROSE[dice.below(4000)..][..dice.below(max_bytes + 1)];
    match kind {
        FieldKind::Text { max_bytes } => Value::Text(prose(max_bytes)),
        FieldKind::Bytes { max_bytes, .. } => Value::Bytes(prose(max_bytes).as_bytes()),
        FieldKind::Bool => Value::Bool(dice.chance(0.5)),
        FieldKind::Integer { min, max } => {
            Value::Integer(min + i128::from(dice.bits()) % (max - min + 1))
        }
        FieldKind::Rotation => Value::Rotation(std::array::from_fn(|_| dice.within(1.0))),
        FieldKind::Entity => Value::Entity(dice.chance(0.8).then(|| dice.pick(entities))),
        _ => Value::Float(dice.within(10.0).into()),
    }
}

/// What a field reads as where it is hidden.
pub(super) fn blank(kind: FieldKind) -> Value<'static> {
    match kind {
        FieldKind::Bool => Value::Bool(false),
        FieldKind::Integer { min, max } => Value::Integer(0.clamp(min, max)),
        FieldKind::Rotation => Value::Rotation([0.0, 0.0, 0.0, 1.0]),
        FieldKind::Entity => Value::Entity(None),
        FieldKind::Text { .. } => Value::Text(""),
        FieldKind::Bytes { .. } => Value::Bytes(&[]),
        _ => Value::Float(0.0),
    }
}
