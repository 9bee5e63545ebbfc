//! Makes test values, at random or from a golden vector.

use std::fmt::Debug;

use netcore::Tick;
use netcore::wire::{Angle16, FlagByte, Half3, PackedRotation, PackedYaw, Record, Records};
use proptest::collection::vec;
use proptest::num;
use proptest::prelude::*;
use serde_json::Value;

pub(crate) trait Sample: Debug + Sized + 'static {
    fn strategy() -> BoxedStrategy<Self>;
    fn from_json(json: &Value) -> Self;
}

macro_rules! samples {
    ($($type:ty: $strategy:expr;)*) => {$(
        impl Sample for $type {
            fn strategy() -> BoxedStrategy<Self> {
                $strategy.boxed()
            }

            fn from_json(json: &Value) -> Self {
                // What a JSON number could not hold exactly is written as a string.
                let from_text = json.as_str().and_then(|text| text.parse().ok());
                from_text.unwrap_or_else(|| serde_json::from_value(json.clone()).unwrap())
            }
        }
    )*};
}
samples! {
    bool: any::<bool>();
    u8: any::<u8>();
    u16: any::<u16>();
    u32: any::<u32>();
    u64: (any::<u64>(), 0..64).prop_map(|(value, shift)| value >> shift);
    u128: any::<u128>();
    i8: any::<i8>();
    i16: any::<i16>();
    i32: any::<i32>();
    i64: (any::<i64>(), 0..64).prop_map(|(value, shift)| value >> shift);
    i128: any::<i128>();
    f32: num::f32::ANY.prop_filter("finite", |value| value.is_finite());
    f64: num::f64::ANY.prop_filter("finite", |value| value.is_finite());
    String: ".{0,60}";
}

/// Implements `Sample` for types that are made from one other.
macro_rules! sample_through {
    ($($type:ty: $inner:ty => $make:expr;)*) => {$(
        impl crate::sample::Sample for $type {
            fn strategy() -> proptest::strategy::BoxedStrategy<Self> {
                use proptest::strategy::Strategy;
                <$inner as crate::sample::Sample>::strategy().prop_map($make).boxed()
            }

            fn from_json(json: &serde_json::Value) -> Self {
                $make(<$inner as crate::sample::Sample>::from_json(json))
            }
        }
    )*};
}
pub(crate) use sample_through;

sample_through! {
    Tick: u32 => Tick::new;
    Half3: [f32; 3] => Half3::new;
    PackedYaw: u8 => PackedYaw::from_bits;
    Angle16: u16 => Angle16::from_bits;
    PackedRotation: u32 => PackedRotation::from_bits;
    FlagByte<3>: u8 => |bits| FlagByte::from_bits(bits & 7).unwrap();
    &'static str: String => |text: String| &*text.leak();
    &'static [u8]: Vec<u8> => |bytes: Vec<u8>| &*bytes.leak();
}

/// Implements `Sample` for a struct, which is an object in JSON.
macro_rules! sample_struct {
    ($type:ty { $($field:ident)* }) => {
        impl crate::sample::Sample for $type {
            fn strategy() -> proptest::strategy::BoxedStrategy<Self> {
                use proptest::strategy::{Just, Strategy};
                $(let $field = crate::sample::Sample::strategy();)*
                (Just(()), $($field,)*).prop_map(|((), $($field,)*)| Self { $($field),* }).boxed()
            }

            fn from_json(json: &serde_json::Value) -> Self {
                let names: &[&str] = &[$(stringify!($field)),*];
                assert_eq!(json.as_object().unwrap().len(), names.len());
                Self { $($field: crate::sample::Sample::from_json(&json[stringify!($field)])),* }
            }
        }
    };
}
pub(crate) use sample_struct;

impl Sample for () {
    fn strategy() -> BoxedStrategy<Self> {
        Just(()).boxed()
    }

    fn from_json(json: &Value) {
        assert!(json.as_array().unwrap().is_empty());
    }
}

impl<A: Sample, B: Sample> Sample for (A, B) {
    fn strategy() -> BoxedStrategy<Self> {
        (A::strategy(), B::strategy()).boxed()
    }

    fn from_json(json: &Value) -> Self {
        (A::from_json(&json[0]), B::from_json(&json[1]))
    }
}

impl<T: Sample> Sample for Option<T> {
    fn strategy() -> BoxedStrategy<Self> {
        proptest::option::of(T::strategy()).boxed()
    }

    fn from_json(json: &Value) -> Self {
        (!json.is_null()).then(|| T::from_json(json))
    }
}

impl<T: Sample> Sample for Vec<T> {
    fn strategy() -> BoxedStrategy<Self> {
        vec(T::strategy(), 0..20).boxed()
    }

    fn from_json(json: &Value) -> Self {
        json.as_array().unwrap().iter().map(T::from_json).collect()
    }
}

impl<T: Sample, const N: usize> Sample for [T; N] {
    fn strategy() -> BoxedStrategy<Self> {
        proptest::array::uniform(T::strategy()).boxed()
    }

    fn from_json(json: &Value) -> Self {
        Vec::from_json(json).try_into().unwrap()
    }
}

impl<T: Sample + Record> Sample for Records<'static, T> {
    fn strategy() -> BoxedStrategy<Self> {
        Vec::strategy().prop_map(|values| Self::new(values.leak())).boxed()
    }

    fn from_json(json: &Value) -> Self {
        Self::new(Vec::from_json(json).leak())
    }
}
