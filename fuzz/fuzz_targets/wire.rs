//! Decodes a type that has every wire format in it, and checks a run-time format against the derive.

#![no_main]

use netcore::wire::format::{self, Item, Sink};
use netcore::wire::{
    Angle16, BitReader, Codec, DecodeError, FlagByte, Half3, PackedRotation, PackedYaw, Records,
    SmallestThree,
};
use netcore::{Tick, Wire};
use netcore_fuzz::{check_records, decode_canonical};

#[derive(Wire)]
enum Format<'a> {
    Unsigned(bool, u8, u16, u32, u64, u128),
    Signed(i8, i16, i32, i64, i128),
    Floats(f32, f64),
    Varints(#[wire(varint)] u16, #[wire(varint)] u64, #[wire(varint)] i32),
    Bits(#[wire(bits = 9)] u8, #[wire(bits = 11)] i16, #[wire(bits = 64)] i64),
    Bounded(#[wire(min = -5, max = 1000)] i32, #[wire(min = -1, max = 1)] f32),
    Quantized(#[wire(min = -10.03, max = 50, precision = 0.1)] Option<[f32; 3]>),
    Packed(Tick, Half3, PackedYaw, Angle16, PackedRotation, FlagByte<3>),
    Borrowed(&'a str, #[wire(max_len = 4)] &'a [u8]),
    Owned(String, Vec<u8>),
    Lists(Vec<Vec<()>>, #[wire(max_len = 3, bits = 3)] Vec<u8>),
    Compound(Option<(bool, [u16; 2])>),
    Floating(Records<'a, f64>),
    Halves(Records<'a, Half3>),
    Flags(Records<'a, FlagByte<7>>),
}

/// What [`described`] describes.
type Derived<'a> = Vec<Option<Compound<'a>>>;

#[derive(Wire)]
enum Compound<'a> {
    Simple(bool, [f32; 2], &'a str, &'a [u8]),
    Nested(Vec<Vec<u8>>, Records<'a, Half3>),
    Empty,
}

fn described() -> format::Format {
    use format::Format::*;
    let variant = |name: &str, fields: Vec<_>| {
        (name.to_owned(), fields.into_iter().map(|field| (String::new(), field)).collect())
    };
    let floats = Array(Box::new(F32(format::FloatCodec::Plain)), 2);
    let compound = Enum(vec![
        variant("Simple", vec![Bool, floats, Text(None), Bytes(None)]),
        variant("Nested", vec![List(Box::new(Bytes(None)), None), Records(Box::new(Half3))]),
        variant("Empty", vec![]),
    ]);
    List(Box::new(Option(Box::new(compound))), None)
}

struct Discard;

impl Sink<'_> for Discard {
    type Place = ();

    fn part(&mut self, (): &(), _: &format::Format, _: usize) {}

    fn put(&mut self, (): &(), _: &format::Format, _: Item<'_>) -> Result<(), DecodeError> {
        Ok(())
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut reader = BitReader::new(bytes);
    let is_valid = described().read(&mut Discard, &(), &mut reader).and(reader.finish()).is_ok();
    assert_eq!(is_valid, decode_canonical::<Derived>(bytes).is_some());

    let single = decode_canonical::<Format>(bytes);
    for format in decode_canonical::<Vec<Format>>(bytes).into_iter().flatten().chain(single) {
        match format {
            Format::Floating(view) => check_records(view),
            Format::Halves(view) => check_records(view),
            Format::Flags(view) => check_records(view),
            _ => {}
        }
    }

    if let [part_bits, rest @ ..] = bytes
        && let Ok(codec) = SmallestThree::new((*part_bits).into())
        && let Ok::<[f32; 4], _>(rotation) = codec.read(&mut BitReader::new(rest))
    {
        assert!((rotation.iter().map(|part| part * part).sum::<f32>() - 1.0).abs() < 1e-5);
    }
});
