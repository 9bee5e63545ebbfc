//! A session's replicated entities. Whatever concerns all of them takes one call.

use netcore::replication::{Axis, EntityId, Pose, Value};
use wasm_bindgen::prelude::*;

use crate::columns::Columns;
use crate::definitions::component_id;
use crate::game::Game;
use crate::items::{ItemsIn, ItemsOut};
use crate::js::{self, Result, milliseconds, object};
use crate::session::ticks;
use crate::{Session, events};

/// The room as a whole.
#[wasm_bindgen]
impl Session {
    /// Moves the display on to the latest `receive`, unless a city has, and returns what it passed.
    pub fn show(&mut self) -> Vec<JsValue> {
        if let Game::Plain(display, _) = &mut self.game {
            display.update(&self.service);
        }
        let display = self.game.display();
        display
            .events()
            .iter()
            .filter_map(|event| events::of_display(event, display, &self.definitions))
            .collect()
    }

    /// Hands every pose to `sink`, and returns the ids of the predicted spawns among them.
    ///
    /// The index of such a spawn is not its own, so it is given as `u32::MAX`.
    pub fn poses(&mut self, sink: &Columns) -> Vec<u64> {
        let (display, up) = (self.game.display(), self.game.display().up());
        self.poses.clear();
        match self.game.own() {
            // The game hears of an entity when the display spawns it, which prediction may forestall.
            Some(own) => self.poses.extend(
                own.poses(display).filter(|&(id, _)| id.is_local() || display.is_spawned(id)),
            ),
            None => self.poses.extend(display.poses()),
        }
        let mut table = self.scratch.table(&self.poses, sink);
        table.integers("indices", |(id, _)| {
            display.index(*id).map_or(u32::MAX, |index| index as u32)
        });
        table.floats("positions", |(_, pose)| pose.position);
        table.floats("yawsDegrees", |(_, pose)| [pose.rotation.to_yaw_degrees(up)]);
        table.floats("rotations", |(_, pose)| pose.rotation.to_quaternion(up));
        self.poses.iter().filter(|(id, _)| id.is_local()).map(|(id, _)| id.to_bits()).collect()
    }

    /// One field of a component for each of those poses: its number, or NaN.
    pub fn column(&self, key: u16, field: usize) -> Vec<f64> {
        let number = |&entity: &EntityId| match self
            .game
            .display()
            .values(entity, component_id(key))?
            .nth(field)?
        {
            Value::Bool(flag) => Some(flag.into()),
            Value::Integer(number) => Some(number as f64),
            Value::Float(number) => Some(number),
            _ => None,
        };
        self.poses.iter().map(|(entity, _)| number(entity).unwrap_or(f64::NAN)).collect()
    }

    /// The time on display, in ticks.
    #[wasm_bindgen(js_name = displayTime)]
    pub fn display_time(&self) -> Option<f64> {
        self.game.display().display_time().map(ticks)
    }

    /// Whether the client has been filled in on its room.
    #[wasm_bindgen(js_name = isComplete)]
    pub fn is_complete(&self) -> bool {
        self.game.display().is_complete()
    }

    /// How the stream is doing.
    #[wasm_bindgen(js_name = displayStats)]
    pub fn display_stats(&self) -> JsValue {
        let stats = self.game.display().stats();
        object! {
            delayMs: milliseconds(stats.delay),
            isExtrapolating: stats.is_extrapolating,
            wholeTicks: stats.whole_ticks as f64,
            cutTicks: stats.cut_ticks as f64,
            unusablePackets: stats.unusable_packets as f64,
            droppedEvents: stats.dropped_events as f64,
        }
    }

    /// Despawns every entity.
    pub fn clear(&mut self) {
        self.game.display_mut().clear();
    }
}

/// One entity.
#[wasm_bindgen]
impl Session {
    /// Its pose, or `undefined`.
    pub fn pose(&self, id: u64) -> Result<JsValue> {
        let (display, entity) = (self.game.display(), entity(id)?);
        let pose =
            self.game.own().map_or_else(|| display.pose(entity), |own| own.pose(display, entity));
        Ok(pose.map(|pose| pose_object(pose, display.up())).into())
    }

    /// The items of one of its components.
    pub fn values(&self, id: u64, key: u16) -> Result<Option<Vec<JsValue>>> {
        Ok(self.game.display().values(entity(id)?, component_id(key)).map(ItemsOut::of_fields))
    }

    /// Its owner's id.
    pub fn owner(&self, id: u64) -> Result<Option<u64>> {
        Ok(self.game.display().owner(entity(id)?).map(|client| client.get()))
    }

    /// Its parent's id.
    pub fn parent(&self, id: u64) -> Result<Option<u64>> {
        Ok(self.game.display().parent(entity(id)?).map(EntityId::to_bits))
    }

    /// Whether this client owns it.
    #[wasm_bindgen(js_name = isOwner)]
    pub fn is_owner(&self, id: u64) -> Result<bool> {
        Ok(self.game.display().is_owner(entity(id)?))
    }

    /// Whether it is this client's player.
    #[wasm_bindgen(js_name = isLocalPlayer)]
    pub fn is_local_player(&self, id: u64) -> Result<bool> {
        Ok(self.game.display().is_local_player(entity(id)?))
    }

    /// Sends an encoded message to its authority.
    pub fn call(&mut self, id: u64, key: u16, bytes: &[u8]) -> Result<()> {
        let message = self.definitions.message(key)?.with_bytes(bytes);
        Ok(self.game.display_mut().call(&mut self.service, entity(id)?, &message)?)
    }

    /// Proposes the value of a component that has these items.
    pub fn propose(&mut self, id: u64, key: u16, items: Vec<JsValue>) -> Result<()> {
        let (entity, component) = (entity(id)?, component_id(key));
        Ok(ItemsIn::with_fields(&items, self.definitions.field_kinds(component), |values| {
            self.game.display_mut().propose_values(&mut self.service, entity, component, values)
        })??)
    }

    /// Proposes its pose.
    #[wasm_bindgen(js_name = proposePose)]
    pub fn propose_pose(&mut self, id: u64, parts: &[f32]) -> Result<()> {
        Ok(self.game.display_mut().propose_pose(&mut self.service, entity(id)?, pose_of(parts)?)?)
    }
}

/// A position, and then a yaw in degrees or a quaternion.
pub(crate) fn pose_of(parts: &[f32]) -> Result<Pose> {
    match *parts {
        [x, y, z, degrees] => Ok(Pose::with_yaw([x, y, z], degrees)),
        [x, y, z, i, j, k, w] => Ok(Pose::with_quaternion([x, y, z], [i, j, k, w])),
        _ => Err(JsError::new("a pose is a position, and a yaw or a quaternion")),
    }
}

pub(crate) fn entity(id: u64) -> Result<EntityId> {
    EntityId::from_bits(id).ok_or_else(|| JsError::new("no entity has the id 0"))
}

pub(crate) fn pose_object(pose: Pose, up: Axis) -> JsValue {
    object! {
        position: js::array(&pose.position),
        yawDegrees: pose.rotation.to_yaw_degrees(up),
        rotation: js::array(&pose.rotation.to_quaternion(up)),
    }
}
