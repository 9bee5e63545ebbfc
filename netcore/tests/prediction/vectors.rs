//! The golden vectors of protocol/prediction.md.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::LazyLock;

use netcore::Tick;
use netcore::prediction::Step;
use netcore::replication::{
    EntityId, FieldReader, Prefab, PrefabId, Registry, Replicated, Schema, Value,
};
use netcore::wire::Angle16;
use serde_json::{Value as Json, json};

use crate::raw::*;
use crate::rig::*;

static VECTORS: LazyLock<Json> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../protocol/vectors/prediction.json")).unwrap()
});

#[derive(Replicated)]
#[replicated(id = 1, input)]
struct Controls {
    brake: bool,
    #[replicated(min = -100, max = 100)]
    steer: i8,
    #[replicated(min = 0, max = 3)]
    gear: u8,
    yaw: Angle16,
    #[replicated(press)]
    fire: bool,
    zoom: f32,
}

#[derive(Replicated)]
#[replicated(id = 2, input)]
struct Horn(bool);

#[derive(Replicated)]
#[replicated(id = 3, predicted)]
struct Tank {
    #[replicated(min = -8, max = 8, precision = 0.25, predictors_only)]
    x: f32,
    #[replicated(owner_only)]
    shells: u8,
    target: Option<EntityId>,
}

#[derive(Replicated)]
#[replicated(id = 40, predicted)]
struct Fuse(u8);

fn cases(key: &str) -> &'static [Json] {
    VECTORS[key].as_array().unwrap()
}

fn bytes(digits: &Json) -> Option<Vec<u8>> {
    Some(hex::decode(digits.as_str()?).unwrap())
}

fn id(json: &Json) -> Option<EntityId> {
    EntityId::from_bits(json.as_str()?.parse().unwrap())
}

fn prefab(entity: &Json) -> PrefabId {
    PrefabId::new(entity["prefab"].as_u64().unwrap() as u16)
}

fn to_json(values: Option<FieldReader<'_>>) -> Json {
    let each = |value| match value {
        Value::Bool(flag) => json!(flag),
        Value::Integer(number) => json!(number as i64),
        Value::Float(number) => json!(number),
        Value::Entity(entity) => json!(entity.map(|entity| entity.to_bits().to_string())),
        other => panic!("{other:?}"),
    };
    json!(values.map(|values| Vec::from_iter(values.map(each))))
}

/// The session begins twenty ticks after the server does.
fn configure(setup: &mut Setup) {
    setup.registry = Registry::new();
    setup.registry.add::<Controls>().unwrap().add::<Horn>().unwrap();
    setup.registry.add::<Tank>().unwrap().add::<Fuse>().unwrap();
    for (id, name) in [(1, "tank"), (300, "shell")] {
        setup.registry.add_prefab(Prefab::new(PrefabId::new(id), name)).unwrap();
    }
    setup.service.first_tick = Tick::new(cases("session")[0]["tick"].as_u64().unwrap() as u32) - 21;
    (setup.service.tick_rate, setup.frames_per_second) = (hertz(20), 20);
    setup.link = perfect();
    setup.simulate = Rc::new(|_, _| Ok(()));
}

/// Checks the tick's input, and leaves the world as the vector has it.
fn enact(step: &mut Step<'_>, tank: EntityId, case: &Json) -> Outcome {
    assert_eq!(step.tick().get(), case["tick"]);
    let seen = step.view_time(tank).map(|time| {
        json!({
            "2": to_json(step.input_values(tank, Controls::ID)),
            "4": to_json(step.input_values(tank, Horn::ID)),
            "view_delay": -time.since(step.tick().into()),
        })
    });
    assert_eq!(json!(seen), case["applied"], "{}", case["why"]);

    let entities = case["entities"].as_array().unwrap();
    let server_id =
        |known: &Json| id(&entities.iter().find(|each| each["id"] == *known)?["server_id"]);
    for entity in Vec::from_iter(step.server().unwrap().entities()) {
        if entities.iter().all(|each| id(&each["server_id"]) != Some(entity)) {
            step.despawn(entity)?;
        }
    }
    for each in entities {
        let (entity, components) = (id(&each["server_id"]).unwrap(), &each["components"]);
        if step.prefab(entity).is_none() {
            assert_eq!(
                step.spawn(prefab(each), tank, each["key"].as_u64().unwrap() as u16)?,
                entity
            );
        }
        if let Some([x, shells, target]) = components["6"].as_array().map(Vec::as_slice) {
            let (x, shells) = (x.as_f64().unwrap() as f32, shells.as_u64().unwrap() as u8);
            step.set(entity, &Tank { x, shells, target: server_id(target) })?;
        }
        if let Some(ticks) = components["80"][0].as_u64() {
            step.set(entity, &Fuse(ticks as u8))?;
        }
    }
    Ok(())
}

fn server_in_control() -> (Rig, Bare, EntityId) {
    let mut rig = Rig::new(0, configure);
    rig.server_frame = ms(50);
    rig.server.frame(rig.now);
    let (client, tank) = (Bare::joining(&mut rig), rig.world().spawn(PrefabId::new(1)).unwrap());
    rig.hand(tank, client.service.client_id().unwrap());
    (rig, client, tank)
}

#[test]
fn a_server_reads_the_inputs_and_writes_the_states_as_specified() {
    let (mut rig, mut client, tank) = server_in_control();
    let left = Rc::new(RefCell::new(cases("session").iter()));
    let script = left.clone();
    rig.server.simulate =
        Rc::new(move |step, _| enact(step, tank, script.borrow_mut().next().unwrap()));
    for case in cases("session") {
        bytes(&case["input"]["hex"]).inspect(|packet| client.send_input(packet));
        client.play(&mut rig, 1);
        assert_eq!(client.take(STATE), Vec::from_iter(bytes(&case["state"])), "{}", case["why"]);
    }
    assert_eq!(left.borrow().len(), 0);
}

#[test]
fn a_client_reads_the_states_and_answers_the_last_as_specified() {
    let mut puppet = Puppet::new(&with(configure));
    for case in cases("session") {
        puppet.tick(bytes(&case["state"]).as_deref());
        let (own, entities) = (&puppet.client.game.own, case["entities"].as_array().unwrap());
        assert_eq!(own.controlled(), id(&case["controlled"]));
        assert!(
            own.entities().eq(entities.iter().filter_map(|each| id(&each["id"]))),
            "{}",
            case["why"]
        );
        for (entity, expected) in own.entities().zip(entities) {
            assert_eq!(own.prefab(entity), Some(prefab(expected)));
            for (key, component) in [("6", Tank::ID), ("80", Fuse::ID)] {
                assert_eq!(to_json(own.values(entity, component)), expected["components"][key]);
            }
        }
    }
    assert_eq!(
        puppet.server.take(INPUT).pop(),
        bytes(&cases("session").last().unwrap()["input"]["hex"])
    );
}

#[test]
fn a_server_drops_an_invalid_input_whole() {
    let (mut rig, mut client, _) = server_in_control();
    for (count, case) in (1..).zip(cases("invalid_inputs")) {
        client.send_input(&bytes(&case["hex"]).unwrap());
        client.play(&mut rig, 1);
        let stats = rig.server.game.inputs.stats(client.service.client_id().unwrap()).unwrap();
        assert_eq!(
            (stats.malformed_packets, stats.timely_ticks + stats.missed_ticks),
            (count, 0),
            "{}",
            case["why"]
        );
    }
}

#[test]
fn a_client_drops_an_invalid_state_whole() {
    let first = &cases("session")[0];
    for case in cases("invalid_states") {
        let mut puppet = Puppet::new(&with(configure));
        [&first["state"], &case["hex"]]
            .into_iter()
            .for_each(|hex| puppet.tick(bytes(hex).as_deref()));
        let own = &puppet.client.game.own;
        assert_eq!(own.stats().unusable_packets, 1, "{}", case["why"]);
        assert_eq!(
            to_json(own.values(own.controlled().unwrap(), Tank::ID)),
            first["entities"][0]["components"]["6"]
        );
    }
}

#[test]
fn presses_and_fields_for_predictors_have_the_specified_layouts() {
    #[derive(Replicated)]
    #[replicated(id = 5, input)]
    struct Jump {
        #[replicated(press)]
        jump: bool,
    }

    #[derive(Replicated)]
    #[replicated(id = 6, predicted)]
    struct Speed {
        #[replicated(predictors_only, tolerance = 1)]
        speed: f32,
    }

    // Replication's tests show that a schema's layout is what the catalog carries.
    for (index, schema) in [Schema::of::<Jump>(), Schema::of::<Speed>()].iter().enumerate() {
        let layout = cases("layouts")[index]["layout"].as_str().unwrap();
        assert!(format!("{schema:?}").contains(layout), "{schema:?}");
    }
}
