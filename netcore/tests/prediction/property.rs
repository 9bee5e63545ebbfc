//! Random inputs and random state, with random schemas, over random links.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use netcore::replication::{
    Audience, ComponentId, EntityId, FieldKind, FieldOptions, FieldReader, Prefab, Registry,
    Schema, Strategy, Value,
};
use netcore::wire::Quantizer;
use netcore_test_support::Dice;

use crate::rig::*;

/// Each field's kind, and whether it is a press.
type Component = (ComponentId, Vec<(FieldKind, bool)>);

fn add_components(
    registry: &mut Registry,
    strategy: Strategy,
    first_id: u16,
    dice: &mut Dice,
) -> Vec<Component> {
    let is_input = strategy == Strategy::Input;
    Vec::from_iter((0..1 + dice.below(3) as u16).map(|number| {
        let id = ComponentId::game(first_id + number * number * 500);
        let mut schema = Schema::new(id, "component", strategy);
        let count = dice.pick(&[0, 1, 1, 2, 4, if is_input { 8 } else { 12 }]);
        let fields = Vec::from_iter((0..count).map(|field| {
            // Around the widths at which input begins and ceases to be coded as a difference.
            let (min, span) = (
                dice.pick(&[0, -3, 7]),
                dice.pick(&[0, 15, 16, 1000, (1 << 30) - 1, 1 << 30, u64::MAX]),
            );
            let integer = FieldKind::Integer { min, max: min + i128::from(span) };
            let quantized = FieldKind::Quantized(Quantizer::new(-8.0, 8.0, 0.01).unwrap());
            use FieldKind::{Angle, Bool, Entity, F32, F64, Rotation};
            let kind = dice.pick(&[
                Bool, Bool, integer, integer, integer, quantized, F32, F64, Angle, Rotation, Entity,
            ]);
            let mut options = FieldOptions::named(field.to_string());
            options.press = is_input && kind == Bool && dice.chance(0.6);
            if !is_input {
                options.audience =
                    dice.pick(&[Audience::Everyone, Audience::Owner, Audience::Predictors]);
            }
            schema.add_field(&options, kind).unwrap();
            (kind, options.press)
        }));
        registry.add_schema(schema).unwrap();
        (id, fields)
    }))
}

/// Changes some of the values, or makes them all if there are none yet.
fn shuffle(
    values: &mut Vec<Value<'static>>,
    fields: &[(FieldKind, bool)],
    entity: EntityId,
    dice: &mut Dice,
) {
    let is_new = values.is_empty();
    values.resize(fields.len(), Value::Bool(false));
    for (value, &(kind, is_press)) in values.iter_mut().zip(fields) {
        *value = match kind {
            _ if is_press => Value::Bool(dice.chance(0.1)),
            _ if !is_new && dice.chance(0.6) => *value,
            FieldKind::Bool => Value::Bool(dice.chance(0.5)),
            FieldKind::Integer { min, max } => {
                let between = min + i128::from(dice.bits()) % (max - min + 1);
                Value::Integer(dice.pick(&[min, max, between]))
            }
            FieldKind::Rotation => Value::Rotation([(); 4].map(|()| dice.within(1.0))),
            FieldKind::Entity => Value::Entity(dice.chance(0.5).then_some(entity)),
            _ => Value::Float(dice.within(400.0).into()),
        };
    }
}

fn text(values: Option<FieldReader<'_>>) -> String {
    format!("{:?}", values.map(Vec::from_iter))
}

/// What one side's steps have seen.
#[derive(Default)]
struct Record {
    inputs: BTreeMap<u32, String>,
    /// As each tick began on the server, or as each rollback began on the client.
    states: BTreeMap<u32, String>,
    presses: usize,
    last_tick: u32,
}

fn check(seed: u64) {
    let (dice, mut registry) = (&mut Dice::new(seed), Registry::new());
    let inputs = add_components(&mut registry, Strategy::Input, 0, dice);
    let states = add_components(&mut registry, Strategy::Predicted, 1, dice);
    // Nothing predicts that it changes in every tick, so every state that arrives is adopted.
    let (serial, mut schema) =
        (ComponentId::game(9), Schema::new(ComponentId::game(9), "serial", Strategy::Predicted));
    schema.add_field(&FieldOptions::named("tick"), FieldKind::F64).unwrap();
    registry.add_schema(schema).unwrap().add_prefab(Prefab::new(RUNNER, "runner")).unwrap();

    let records = Rc::new(RefCell::new([Record::default(), Record::default()]));
    let world_dice = RefCell::new((Dice::new(!seed), vec![Vec::new(); states.len()]));
    let mut rig = Rig::new(1, |setup| {
        (setup.registry, setup.seed, setup.link) =
            (registry, seed, dice.pick(&[distant(), poor(), awful()]));
        (setup.frames_per_second, setup.service.tick_rate) =
            (dice.pick(&[30, 60, 144]), hertz(dice.pick(&[20, 60])));
        let (records, inputs) = (records.clone(), inputs.clone());
        setup.simulate = Rc::new(move |step, _| {
            step.each_entity(serial, |step, entity| {
                let (tick, is_server) = (step.tick().get(), step.server().is_some());
                let record = &mut records.borrow_mut()[usize::from(is_server)];
                if std::mem::replace(&mut record.last_tick, tick) >= tick || is_server {
                    record.states.insert(
                        tick,
                        states.iter().map(|state| text(step.values(entity, state.0))).collect(),
                    );
                }
                let mut held = String::new();
                for (id, fields) in &inputs {
                    for (value, field) in
                        step.input_values(entity, *id).into_iter().flatten().zip(fields)
                    {
                        match field.1 {
                            true => record.presses += usize::from(value == Value::Bool(true)),
                            false => held += &format!("{value:?}"),
                        }
                    }
                }
                record.inputs.insert(tick, held);
                let (dice, values) = &mut *world_dice.borrow_mut();
                for ((id, fields), values) in states.iter().zip(values).filter(|_| is_server) {
                    shuffle(values, fields, entity, dice);
                    match dice.chance(0.1) {
                        true => step.remove(entity, *id).map(drop)?,
                        false => step.set_values(entity, *id, values)?,
                    }
                }
                step.set_values(
                    entity,
                    serial,
                    &[Value::Float(if is_server { tick.into() } else { 0.0 })],
                )
            })
        });
    });
    let entity = rig.world().spawn(RUNNER).unwrap();
    rig.world().set_values(entity, serial, &[Value::Float(0.0)]).unwrap();
    rig.hand(entity, rig.clients[0].id());
    rig.run(secs(1));

    let (mut held, mut presses) = (vec![Vec::new(); inputs.len()], 0);
    rig.watch(secs(3), |rig| {
        for ((id, fields), values) in inputs.iter().zip(&mut held) {
            shuffle(values, fields, entity, dice);
            rig.clients[0].game.own.set_input_values(*id, values).unwrap();
            presses += values
                .iter()
                .zip(fields)
                .filter(|(value, field)| field.1 && **value == Value::Bool(true))
                .count();
        }
    });
    rig.run(secs(2));

    let ([ours, theirs], stats) = (&*records.borrow(), rig.input_stats());
    let differences = |ours: &BTreeMap<u32, String>, theirs: &BTreeMap<u32, String>| {
        assert!(ours.len() > 40, "seed {seed}");
        ours.iter()
            .filter(|(tick, ours)| theirs.get(tick).is_some_and(|theirs| theirs != *ours))
            .count() as u64
    };
    assert_eq!(
        (differences(&ours.states, &theirs.states), theirs.presses),
        (0, presses),
        "seed {seed}"
    );
    assert!(differences(&ours.inputs, &theirs.inputs) <= stats.missed_ticks + 1, "seed {seed}");
    // Or the comparison of inputs would say little.
    assert!(stats.missed_ticks * 4 < stats.timely_ticks, "seed {seed}: {stats:?}");
    assert_eq!((stats.malformed_packets, rig.stats().unusable_packets), (0, 0), "seed {seed}");
}

#[test]
fn any_input_reaches_the_server_and_any_state_the_client_exactly() {
    (0..60).for_each(check);
}
