//! A session's input and prediction. JavaScript pulls each step, and runs its own code on it.

use netcore::prediction::{PredictionClient, PredictionConfig};
use wasm_bindgen::prelude::*;

use crate::definitions::component_id;
use crate::entities::entity;
use crate::items::{ItemsIn, ItemsOut};
use crate::js::{self, Result, milliseconds, object};
use crate::step::{self, StepCall};
use crate::{Session, events};

#[wasm_bindgen]
extern "C" {
    /// The settings of `PredictionOptions`.
    pub type PredictionOptions;

    #[wasm_bindgen(method, getter)]
    fn redundancy(this: &PredictionOptions) -> Option<u32>;
    #[wasm_bindgen(method, getter, js_name = maxReplayTicks)]
    fn max_replay_ticks(this: &PredictionOptions) -> Option<u32>;
    #[wasm_bindgen(method, getter, js_name = smoothingMs)]
    fn smoothing_ms(this: &PredictionOptions) -> Option<f64>;
    #[wasm_bindgen(method, getter, js_name = snapMetres)]
    fn snap_m(this: &PredictionOptions) -> Option<f32>;
    #[wasm_bindgen(method, getter, js_name = forcedRollbackTicks)]
    fn forced_rollback_ticks(this: &PredictionOptions) -> Option<u32>;
}

impl PredictionOptions {
    pub(crate) fn to_config(&self) -> Result<PredictionConfig> {
        let mut config = PredictionConfig::default();
        config.redundancy = self.redundancy().unwrap_or(config.redundancy);
        config.max_replay_ticks = self.max_replay_ticks().unwrap_or(config.max_replay_ticks);
        config.buffer_ticks = config.buffer_ticks.max(config.max_replay_ticks);
        config.snap_m = self.snap_m().unwrap_or(config.snap_m);
        config.forced_rollback_ticks = self.forced_rollback_ticks().unwrap_or_default();
        if let Some(smoothing_ms) = self.smoothing_ms() {
            config.smoothing = js::duration("smoothingMs", smoothing_ms)?;
        }
        Ok(config)
    }
}

/// Input, and what the steps have led to.
#[wasm_bindgen]
impl Session {
    /// Holds the input that has these items.
    #[wasm_bindgen(js_name = setInput)]
    pub fn set_input(&mut self, key: u16, items: Vec<JsValue>) -> Result<()> {
        let input = component_id(key);
        let own = self.game.own_mut().ok_or_else(|| JsError::new("prediction is off"))?;
        Ok(ItemsIn::with_fields(&items, self.definitions.field_kinds(input), |values| {
            own.set_input_values(input, values)
        })??)
    }

    /// Begins the frame's next step and describes it, or returns `undefined`.
    #[wasm_bindgen(js_name = nextStep)]
    pub fn next_step(&mut self) -> JsValue {
        let step = self
            .game
            .stepped()
            .and_then(|(own, display)| own.next_step(&mut self.service, display));
        step.as_ref().map(step::describe).into()
    }

    /// Answers a call on that step.
    #[wasm_bindgen(js_name = callStep)]
    pub fn call_step(
        &mut self,
        call: StepCall,
        id: u64,
        key: u16,
        items: Vec<JsValue>,
    ) -> Result<JsValue> {
        let step = self.game.stepped().and_then(|(own, display)| own.current_step(display));
        let mut step = step.ok_or_else(|| JsError::new("no step is under way"))?;
        step::answer(&mut step, &self.definitions, call, (id, key, &items))
    }

    /// What the frame's steps brought about.
    #[wasm_bindgen(js_name = predictionEvents)]
    pub fn prediction_events(&self) -> Vec<JsValue> {
        let events = self.game.own().into_iter().flat_map(PredictionClient::events);
        events.filter_map(events::of_prediction).collect()
    }

    /// The entity that input goes to.
    pub fn controlled(&self) -> Option<u64> {
        Some(self.game.own()?.controlled()?.to_bits())
    }

    /// Whether this client predicts the entity.
    #[wasm_bindgen(js_name = isPredicted)]
    pub fn is_predicted(&self, id: u64) -> Result<bool> {
        let entity = entity(id)?;
        Ok(self.game.own().is_some_and(|own| own.is_predicted(entity)))
    }

    /// The items of a predicted component: as the newest step left it, or between the last two.
    pub fn predicted(&self, id: u64, key: u16, smoothed: bool) -> Result<Option<Vec<JsValue>>> {
        let read =
            if smoothed { PredictionClient::smoothed_values } else { PredictionClient::values };
        let (own, entity) = (self.game.own(), entity(id)?);
        Ok(own.and_then(|own| read(own, entity, component_id(key))).map(ItemsOut::of_fields))
    }

    /// How prediction is doing.
    #[wasm_bindgen(js_name = predictionStats)]
    pub fn prediction_stats(&self) -> JsValue {
        let stats = self.game.own().map(PredictionClient::stats).unwrap_or_default();
        object! {
            leadMs: milliseconds(stats.lead),
            ticks: stats.ticks as f64,
            replayedTicks: stats.replayed_ticks as f64,
            corrections: stats.corrections as f64,
            rollbacks: stats.rollbacks as f64,
            divergences: stats.divergences as f64,
            cappedFrames: stats.capped_frames as f64,
        }
    }
}
