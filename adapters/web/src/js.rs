//! The little that is needed of JavaScript itself.

use std::time::Duration;

use netcore::wire::Angle16;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type Object;

    #[wasm_bindgen(constructor)]
    fn new() -> Object;

    #[wasm_bindgen(method, indexing_setter)]
    fn set(this: &Object, key: &str, value: JsValue);

    /// A plain object of numbers, flags and vectors.
    pub type Fields;

    #[wasm_bindgen(method, indexing_getter)]
    fn get(this: &Fields, name: &str) -> JsValue;
    #[wasm_bindgen(method, indexing_getter)]
    fn at(this: &Fields, index: u32) -> JsValue;

    #[wasm_bindgen(js_namespace = Uint8Array, js_name = from)]
    pub(crate) fn to_bytes(value: &JsValue) -> Vec<u8>;

    #[wasm_bindgen(js_namespace = console, js_name = error)]
    fn log_error(text: &str);
}

pub(crate) type Result<T> = std::result::Result<T, JsError>;

impl Fields {
    pub(crate) fn number(&self, name: &str) -> Option<f32> {
        self.get(name).as_f64().map(|number| number as f32)
    }

    pub(crate) fn or_zero(&self, name: &str) -> f32 {
        self.number(name).unwrap_or_default()
    }

    pub(crate) fn is(&self, name: &str) -> bool {
        self.get(name).is_truthy()
    }

    pub(crate) fn angle(&self, name: &str) -> Angle16 {
        Angle16::from_degrees(self.or_zero(name))
    }

    /// What is missing is NaN, which no step takes.
    pub(crate) fn vector(&self, name: &str) -> [f32; 3] {
        let parts = Some(self.get(name)).filter(JsValue::is_object).map(Self::unchecked_from_js);
        [0, 1, 2].map(|index| {
            parts.as_ref().and_then(|parts| parts.at(index).as_f64()).unwrap_or(f64::NAN) as f32
        })
    }
}

/// A panic reaches JavaScript as a bare "unreachable", so its text is logged first.
#[wasm_bindgen(start)]
fn log_panics() {
    std::panic::set_hook(Box::new(|panic| log_error(&panic.to_string())));
}

pub(crate) fn object_of(entries: impl IntoIterator<Item = (&'static str, JsValue)>) -> JsValue {
    let object = Object::new();
    entries.into_iter().for_each(|(key, value)| object.set(key, value));
    object.into()
}

pub(crate) fn array(numbers: &[f32]) -> JsValue {
    numbers.iter().map(|&number| number.into()).collect::<Vec<JsValue>>().into()
}

/// An object literal.
macro_rules! object {
    ($($key:ident: $value:expr),* $(,)?) => {
        $crate::js::object_of([$((stringify!($key), wasm_bindgen::JsValue::from($value))),*])
    };
}
pub(crate) use object;

pub(crate) fn duration(name: &str, milliseconds: f64) -> Result<Duration> {
    // Beyond a century, sums of times could overflow.
    let duration = Duration::try_from_secs_f64(milliseconds / 1000.0).ok();
    duration
        .filter(|duration| duration.as_secs() <= u32::MAX.into())
        .ok_or_else(|| JsError::new(&format!("{name} must be a time of zero or more")))
}

pub(crate) fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}

/// A number that JavaScript would silently wrap or cut, were it passed as an integer.
pub(crate) fn whole<T: TryFrom<u64>>(name: &str, number: f64, max: u64) -> Result<T> {
    let fits = number.fract() == 0.0 && (0.0..=max as f64).contains(&number);
    fits.then(|| T::try_from(number as u64).ok())
        .flatten()
        .ok_or_else(|| JsError::new(&format!("{name} must be a whole number from 0 to {max}")))
}

/// The value that a string stands for.
pub(crate) fn choice<T: Copy>(name: &str, given: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|(word, _)| *word == given).map(|&(_, value)| value);
    found.ok_or_else(|| JsError::new(&format!("\"{given}\" is not a known {name}")))
}
