//! Every format in `protocol/wire.md`, under the name that its golden vectors have.

use netcore::wire::{Angle16, FlagByte, Half3, PackedRotation, PackedYaw, Record, Records};
use netcore::{Tick, Wire};
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::Value;

use crate::sample::{Sample, sample_struct};
use crate::support::{Vectors, format_tests};

/// Defines types of one field with an attribute, and the values that they carry unchanged.
macro_rules! with_attribute {
    ($($name:ident(#[$attribute:meta] $inner:ty) in $strategy:expr;)*) => {$(
        #[derive(Wire, Debug, PartialEq)]
        struct $name(#[$attribute] $inner);

        impl Sample for $name {
            fn strategy() -> BoxedStrategy<Self> {
                $strategy.prop_map(Self).boxed()
            }

            fn from_json(json: &Value) -> Self {
                Self(Sample::from_json(json))
            }
        }
    )*};
}
with_attribute! {
    VarintU16(#[wire(varint)] u16) in u16::strategy();
    VarintU64(#[wire(varint)] u64) in u64::strategy();
    VarintI64(#[wire(varint)] i64) in i64::strategy();
    BitsU8(#[wire(bits = 3)] u8) in 0..8u8;
    BitsI16(#[wire(bits = 11)] i16) in -1024..1024i16;
    BoundedI32(#[wire(min = -5, max = 1000)] i32) in -5..=1000;
    BoundedF32(#[wire(min = -1, max = 1)] f32) in -1.0..=1.0f32;
    Quantized(#[wire(min = -10, max = 50, precision = 0.25)] f32) in (-40..=200).prop_map(quarters);
    QuantizedPair(#[wire(min = -500, max = 500, precision = 0.25)] Option<[f32; 2]>)
        in proptest::option::of(proptest::array::uniform((-2000..=2000).prop_map(quarters)));
    ShortString(#[wire(max_len = 4)] String) in "[a-z]{0,4}";
    ShortList(#[wire(max_len = 3, bits = 3)] Vec<u8>) in vec(0..8u8, 0..=3);
}

fn quarters(count: i32) -> f32 {
    count as f32 / 4.0
}

#[derive(Wire, Clone, Debug, PartialEq)]
enum Choice {
    Empty,
    Number(u8),
    Text(String),
}

impl Sample for Choice {
    fn strategy() -> BoxedStrategy<Self> {
        let (number, text) = (u8::strategy(), String::strategy());
        prop_oneof![Just(Self::Empty), number.prop_map(Self::Number), text.prop_map(Self::Text)]
            .boxed()
    }

    fn from_json(json: &Value) -> Self {
        match u8::from_json(&json["variant"]) {
            0 => Self::Empty,
            1 => Self::Number(Sample::from_json(&json["field"])),
            _ => Self::Text(Sample::from_json(&json["field"])),
        }
    }
}

#[derive(Wire, Record, Clone, Copy, Debug, PartialEq)]
struct Reading {
    id: u8,
    level: f32,
}
sample_struct!(Reading { id level });

macro_rules! formats {
    ($($module:ident: $name:literal => $format:ty;)*) => {
        $(format_tests!($module, "wire", $name, $format);)*

        #[test]
        fn no_golden_vector_goes_unchecked() {
            let mut names = vec![$($name,)* "smallest_three(10)", "smallest_three(15)"];
            names.dedup();
            Vectors::load("wire").assert_names_are(&names);
        }
    };
}
formats! {
    boolean: "bool" => bool;
    unsigned_8: "u8" => u8;
    unsigned_16: "u16" => u16;
    unsigned_32: "u32" => u32;
    unsigned_64: "u64" => u64;
    unsigned_128: "u128" => u128;
    signed_8: "i8" => i8;
    signed_16: "i16" => i16;
    signed_32: "i32" => i32;
    signed_64: "i64" => i64;
    signed_128: "i128" => i128;
    float_32: "f32" => f32;
    float_64: "f64" => f64;
    tick: "tick" => Tick;
    varint_u16: "varint(u16)" => VarintU16;
    varint_u64: "varint(u64)" => VarintU64;
    varint_i64: "varint(i64)" => VarintI64;
    bits_u8: "bits(u8, 3)" => BitsU8;
    bits_i16: "bits(i16, 11)" => BitsI16;
    bounded_integer: "bounded(i32, -5, 1000)" => BoundedI32;
    bounded_float: "bounded(f32, -1, 1)" => BoundedF32;
    quantized: "quantized(f32, -10, 50, 0.25)" => Quantized;
    quantized_vector: "option(array(quantized(f32, -500, 500, 0.25), 2))" => QuantizedPair;
    half3: "half3" => Half3;
    yaw: "yaw" => PackedYaw;
    angle: "angle16" => Angle16;
    rotation: "rotation" => PackedRotation;
    flags: "flags(3)" => FlagByte<3>;
    unit: "tuple()" => ();
    unaligned: "tuple(bool, u64)" => (bool, u64);
    option: "option(u16)" => Option<u16>;
    array: "array(bool, 10)" => [bool; 10];
    owned_string: "string(4096)" => String;
    borrowed_string: "string(4096)" => &'static str;
    short_string: "string(4)" => ShortString;
    owned_bytes: "tuple(bool, bytes(4096))" => (bool, Vec<u8>);
    borrowed_bytes: "tuple(bool, bytes(4096))" => (bool, &'static [u8]);
    list: "list(i16, 4096)" => Vec<i16>;
    nested_list: "list(list(tuple(), 4096), 4096)" => Vec<Vec<()>>;
    short_list: "list(bits(u8, 3), 3)" => ShortList;
    choice: "enum(tuple(), u8, string(4096))" => Choice;
    records: "records(struct(id: u8, level: f32))" => Records<'static, Reading>;
}
