//! What a page's step function can ask of the step that is under way.

use netcore::prediction::Step;
use netcore::replication::PrefabId;
use wasm_bindgen::prelude::*;

use crate::definitions::{Definitions, component_id};
use crate::entities::{entity, pose_of};
use crate::items::{ItemsIn, ItemsOut};
use crate::js::{self, Result, object};
use crate::session::ticks;

/// Each is a method of `Step` in `ts/prediction/step.ts`.
///
/// They share one entry, because a city's step is lent to the page as a closure.
#[wasm_bindgen]
#[derive(Clone, Copy, Debug)]
pub enum StepCall {
    /// The entities that have a predicted component.
    Entities,
    /// The items of an entity's input.
    Input,
    /// When an entity's player saw the world, in ticks.
    ViewTime,
    /// The items of an entity's component.
    Get,
    /// Adds or replaces a predicted component.
    Set,
    /// Removes a predicted component, and returns whether the entity had it.
    Remove,
    /// An entity's kind.
    Prefab,
    /// Says where an entity is to be shown.
    SetPose,
    /// The same, with no way between.
    Teleport,
    /// Spawns an entity, and returns its local id. The one item is the spawn's key.
    Spawn,
    /// Ends an entity.
    Despawn,
}

/// An entity's id, the key of a component or a prefab, and items, as far as the call has them.
pub(crate) type Arguments<'a> = (u64, u16, &'a [JsValue]);

pub(crate) fn describe(step: &Step<'_>) -> JsValue {
    object! { tick: step.tick().get(), seconds: step.seconds(), isReplay: step.is_replay() }
}

pub(crate) fn answer(
    step: &mut Step<'_>,
    definitions: &Definitions,
    call: StepCall,
    (id, key, items): Arguments<'_>,
) -> Result<JsValue> {
    let component = component_id(key);
    let numbers = || items.iter().map(|item| item.as_f64().unwrap_or(f64::NAN));
    let pose = || pose_of(&numbers().map(|part| part as f32).collect::<Vec<_>>());
    let nothing = |()| JsValue::UNDEFINED;
    Ok(match call {
        StepCall::Entities => {
            let mut ids = Vec::<JsValue>::new();
            step.each_entity(component, |_, entity| {
                ids.push(entity.to_bits().into());
                Ok(())
            })?;
            ids.into()
        }
        StepCall::Input => {
            step.input_values(entity(id)?, component).map(ItemsOut::of_fields).into()
        }
        StepCall::ViewTime => step.view_time(entity(id)?).map(ticks).into(),
        StepCall::Get => step.values(entity(id)?, component).map(ItemsOut::of_fields).into(),
        StepCall::Set => {
            let (entity, kinds) = (entity(id)?, definitions.field_kinds(component));
            ItemsIn::with_fields(items, kinds, |values| step.set_values(entity, component, values))?
                .map(nothing)?
        }
        StepCall::Remove => step.remove(entity(id)?, component)?.into(),
        StepCall::Prefab => step.prefab(entity(id)?).map(PrefabId::get).into(),
        StepCall::SetPose => step.set_pose(entity(id)?, pose()?).map(nothing)?,
        StepCall::Teleport => step.teleport(entity(id)?, pose()?).map(nothing)?,
        StepCall::Spawn => {
            let spawn_key = js::whole("key", numbers().next().unwrap_or(f64::NAN), 65_535)?;
            step.spawn(PrefabId::new(key), entity(id)?, spawn_key)?.to_bits().into()
        }
        StepCall::Despawn => step.despawn(entity(id)?).map(nothing)?,
    })
}
