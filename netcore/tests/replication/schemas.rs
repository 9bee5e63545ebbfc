//! What a component can hold, and how it is described.

use netcore::replication::{
    Audience, ComponentId, EntityId, Field, FieldKind, FieldOptions, FieldReader, FieldWriter,
    Prefab, Registry, Replicated, ReplicationError, Schema, SchemaError, Strategy, Value,
    ValueError,
};
use netcore::wire::{Angle16, EncodeError, PackedRotation};
use netcore::{ClientId, Wire};

use crate::game::*;
use crate::rig::*;

#[derive(Replicated, Clone, Copy, Debug, PartialEq)]
enum Gear {
    Park,
    Drive = 40,
    Reverse,
}

#[derive(Wire, Clone, Debug, Default, PartialEq)]
enum Order {
    #[default]
    Wait,
    Fetch(u16),
}

#[derive(Replicated, Clone, Debug, PartialEq)]
struct Wheel {
    grip: f32,
    wear: f32,
}

#[derive(Replicated, Clone, Debug, PartialEq)]
#[replicated(id = 20)]
struct Everything {
    unsigned: [u64; 2],
    signed: [i64; 2],
    small: i8,
    #[replicated(min = -5, max = 5)]
    ranged: i32,
    single: f32,
    double: f64,
    #[replicated(min = -10, max = 10, precision = 0.25)]
    vector: [f32; 3],
    #[replicated(min = 0, max = 1, precision = 0.5)]
    nested: Wheel,
    flag: bool,
    gear: Gear,
    angle: Angle16,
    rotation: PackedRotation,
    friend: Option<EntityId>,
    driver: ClientId,
    #[replicated(max_bytes = 6)]
    name: String,
    #[replicated(max_bytes = 7)]
    list: Vec<u16>,
    #[replicated(encoded)]
    order: Order,
    #[replicated(with = milliseconds)]
    foreign: std::time::Duration,
    #[replicated(skip)]
    cache: Vec<f32>,
}

mod milliseconds {
    use std::time::Duration;

    use super::{Field, FieldOptions, FieldReader, FieldWriter, Schema, SchemaError, ValueError};

    pub(super) fn describe(options: &FieldOptions, schema: &mut Schema) -> Result<(), SchemaError> {
        u32::describe(options, schema)
    }

    pub(super) fn write(value: &Duration, out: &mut FieldWriter<'_>) -> Result<(), ValueError> {
        (value.as_millis() as u32).write(out)
    }

    pub(super) fn read(input: &mut FieldReader<'_>) -> Result<Duration, ValueError> {
        Ok(Duration::from_millis(u32::read(input)?.into()))
    }
}

fn everything(friend: EntityId) -> Everything {
    Everything {
        unsigned: [0, u64::MAX],
        signed: [i64::MIN, i64::MAX],
        small: -128,
        ranged: -5,
        single: f32::MIN_POSITIVE,
        double: std::f64::consts::PI,
        vector: [1.3, -99.0, 10.0],
        nested: Wheel { grip: 0.4, wear: 0.9 },
        flag: true,
        gear: Gear::Reverse,
        angle: Angle16::from_degrees(271.0),
        rotation: PackedRotation::new([0.1, 0.2, 0.3, 0.9]),
        friend: Some(friend),
        driver: ClientId::new(77),
        name: "Größ".into(),
        list: vec![1, 2, 65_535],
        order: Order::Fetch(9),
        foreign: ms(1500),
        cache: vec![1.0],
    }
}

/// One client, who has a car, in a game with one more component.
fn with_component(schema: Schema) -> (Rig, EntityId) {
    let mut registry = registry();
    registry.add_schema(schema).unwrap();
    let mut rig = Rig::new(registry, Default::default(), Default::default()).joined([perfect()]);
    let car = spawn_at(&mut rig.server, CAR, 0.0);
    (rig, car)
}

/// What a change adds to the bytes of a second's stream.
fn cost_bytes(rig: &mut Rig, change: impl FnOnce(&mut Server)) -> u64 {
    let mut second = |change: Option<_>| {
        let bytes = |rig: &Rig| rig.server.stats(rig.clients[0].id()).unwrap().bytes;
        let before = bytes(rig);
        change
            .into_iter()
            .for_each(|change: Box<dyn FnOnce(&mut Server) + '_>| change(&mut rig.server));
        rig.settle();
        bytes(rig) - before
    };
    let [_, changed, idle] = [second(None), second(Some(Box::new(change))), second(None)];
    changed - idle
}

#[test]
fn every_type_of_field_arrives_as_its_attributes_say() {
    let (mut rig, car) = with_component(Schema::of::<Everything>().unwrap());
    rig.server.set(car, &everything(car)).unwrap();
    rig.settle();
    let expected = Everything {
        vector: [1.25, -10.0, 10.0],
        nested: Wheel { grip: 0.5, wear: 1.0 },
        cache: Vec::new(),
        ..everything(car)
    };
    assert_eq!(rig.server.get(car).as_ref(), Some(&expected));
    assert_eq!(rig.clients[0].get(car), Some(expected));
}

#[test]
fn a_value_that_a_field_cannot_hold_is_refused_whole() {
    let (mut rig, car) = with_component(Schema::of::<Everything>().unwrap());
    rig.server.set(car, &everything(car)).unwrap();
    let (before, base) =
        (rig.server.get::<Everything>(car), Everything { small: 1, ..everything(car) });
    for (value, error) in [
        (Everything { ranged: 6, ..base.clone() }, EncodeError::OutOfRange),
        (Everything { single: f32::NAN, ..base.clone() }, EncodeError::NotFinite),
        (Everything { vector: [f32::INFINITY; 3], ..base.clone() }, EncodeError::NotFinite),
        (
            Everything { name: "Größe".into(), ..base.clone() },
            EncodeError::TooLong { length: 7, limit: 6 },
        ),
        (Everything { list: vec![0; 4], ..base }, EncodeError::TooLong { length: 8, limit: 7 }),
    ] {
        let refusal = ReplicationError::Value(Everything::ID, error.into());
        assert_eq!(rig.server.set(car, &value), Err(refusal));
    }
    for values in [&[][..], &[Value::Bool(true)], &[Value::Integer(1); 2]] {
        let refusal = ReplicationError::Value(Health::ID, ValueError::Mismatch);
        assert_eq!(rig.server.set_values(car, Health::ID, values), Err(refusal));
    }
    assert_eq!((rig.server.get(car), rig.server.get::<Health>(car)), (before, None));
}

#[test]
fn only_the_fields_whose_quantised_values_change_are_sent() {
    let (mut rig, car) = with_component(Schema::of::<Everything>().unwrap());
    let mut cost = |value| cost_bytes(&mut rig, |server| server.set(car, &value).unwrap());
    assert!(cost(everything(car)) > 80);
    assert_eq!(
        cost(Everything { vector: [1.2, -11.0, 10.0], cache: vec![], ..everything(car) }),
        0
    );
    assert!((1..=10).contains(&cost(Everything { vector: [2.0, -10.0, 10.0], ..everything(car) })));
}

#[test]
fn a_type_with_a_codec_of_its_own_chooses_its_delta() {
    /// A field for each row, so that one changed tile costs one row.
    #[derive(Debug, PartialEq)]
    struct Map(Vec<u8>);

    impl Field for Map {
        fn describe(options: &FieldOptions, schema: &mut Schema) -> Result<(), SchemaError> {
            let kind =
                FieldKind::Bytes { max_bytes: 16, layout: netcore::wire::Layout::named("row") };
            (0..16).try_for_each(|row| schema.add_field(&options.part(&row.to_string()), kind))
        }

        fn write(&self, out: &mut FieldWriter<'_>) -> Result<(), ValueError> {
            self.0.chunks(16).try_for_each(|row| out.put(Value::Bytes(row)))
        }

        fn read(input: &mut FieldReader<'_>) -> Result<Self, ValueError> {
            let row = |value| {
                if let Value::Bytes(row) = value { Ok(row) } else { Err(ValueError::Mismatch) }
            };
            Ok(Self(input.take(16).map(row).collect::<Result<Vec<_>, _>>()?.concat()))
        }
    }

    #[derive(Replicated, Debug, PartialEq)]
    #[replicated(id = 20)]
    struct Level(Map, bool);

    let (mut rig, car) = with_component(Schema::of::<Level>().unwrap());
    let mut level = Level(Map(Vec::from_iter(0..=255)), true);
    assert!(cost_bytes(&mut rig, |server| server.set(car, &level).unwrap()) > 256);
    level.0.0[100] = 0;
    assert!((16..26).contains(&cost_bytes(&mut rig, |server| server.set(car, &level).unwrap())));
    assert_eq!(rig.clients[0].get(car), Some(level));
}

#[test]
fn a_schema_built_at_run_time_is_the_same_as_a_derived_one() {
    let mut schema = Schema::new(Hand::ID, "Hand", Strategy::Authoritative);
    let text = FieldKind::Text { max_bytes: 1024 };
    for (name, audience, kind) in [
        ("count", Audience::Everyone, FieldKind::Integer { min: 0, max: 255 }),
        ("cards", Audience::Owner, text),
        ("rumour", Audience::Others, text),
    ] {
        let mut options = FieldOptions::named(name);
        options.audience = audience;
        schema.add_field(&options, kind).unwrap();
    }
    assert_eq!(schema, Schema::of::<Hand>().unwrap());

    let (mut rig, car) = with_component(schema);
    let values = [Value::Integer(2), Value::Text(""), Value::Text("bluff")];
    rig.server.set_values(car, Hand::ID, &values).unwrap();
    rig.settle();
    assert!(rig.clients[0].values(car, Hand::ID).unwrap().eq(values));
    assert_eq!(rig.clients[0].get::<Hand>(car).unwrap().rumour, "bluff");
}

#[test]
fn a_faulty_definition_is_refused_with_its_name() {
    macro_rules! error {
        ($($field:tt)*) => {{
            #[derive(Replicated)]
            #[replicated(id = 1)]
            struct Bad { $($field)* }
            Schema::of::<Bad>().unwrap_err().to_string()
        }};
    }
    for (error, expected) in [
        (
            error!(#[replicated(min = 0, max = 256)] a: u8),
            "`Bad.a`: the range is wider than the type",
        ),
        (error!(#[replicated(min = 2, max = 1)] a: u8), "`Bad.a`: `min` is above `max`"),
        (error!(#[replicated(precision = 1)] a: f32), "`Bad.a`: a float takes all of"),
        (error!(#[replicated(max_bytes = 1)] a: bool), "`Bad.a`: this type takes no range"),
        (
            error!(#[replicated(max_bytes = 65_537)] a: String),
            "`Bad.a`: a field holds at most 64 KiB",
        ),
        (error!(a: [bool; 65]), "`Bad.a.64`: a component has at most 64 fields"),
        (
            error!(#[replicated(owner_only)] a: Hand),
            "`Bad.a.rumour`: it is for the owner only and for others only",
        ),
    ] {
        assert!(error.starts_with(expected), "{error}");
    }
    let twin = Schema::new(Health::ID, "Twin", Strategy::Authoritative);
    let error = registry().add_schema(twin).map(drop).unwrap_err();
    assert_eq!(error.to_string(), "`Twin` and `Health` have the same id");
    assert!(matches!(
        registry().add_prefab(Prefab::new(CAR, "bus")),
        Err(SchemaError::IdTaken { .. })
    ));
    let mut idle = Prefab::new(CAR, "idle");
    idle.priority = 0.0;
    assert!(matches!(Registry::new().add_prefab(idle), Err(SchemaError::Priority(_))));
}

#[test]
fn what_is_not_in_the_registry_is_refused() {
    let mut rig = Rig::playing([]);
    let (score, prefab) =
        (rig.server.spawn(SCORE).unwrap(), netcore::replication::PrefabId::new(99));
    let component = ComponentId::game(99);
    assert_eq!(rig.server.spawn(prefab), Err(ReplicationError::UnknownPrefab(prefab)));
    assert_eq!(
        rig.server.set_values(score, component, &[]),
        Err(ReplicationError::UnknownComponent(component))
    );
    assert_eq!(rig.server.set_pose(score, at(0.0)), Err(ReplicationError::NoMotion(score)));
    rig.server.despawn(score).unwrap();
    assert_eq!(rig.server.set(score, &Health(1)), Err(ReplicationError::NoEntity(score)));
}
