//! Formats that are described at run time, against the derive.

use netcore::wire::format::{FloatCodec, Format, IntegerCodec, IntegerType, Item, Sink, Source};
use netcore::wire::{
    self, Angle16, BitReader, BitWriter, Bits, Bounded, DecodeError, Encode, EncodeError, FlagByte,
    Half3, MaxLen, PackedRotation, PackedYaw, Quantizer, Records,
};
use netcore::{ClientId, Tick, Wire};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::{encoded, seeded};

#[derive(Wire)]
enum Aim {
    Nowhere,
    At(ClientId),
    Along { way: Half3, yaw: PackedYaw },
}

#[derive(Wire)]
struct Nothing;

#[derive(Wire)]
struct Everything<'a> {
    flag: bool,
    #[wire(bits = 5)]
    small: i8,
    #[wire(varint)]
    maybe: Option<u64>,
    #[wire(min = -8, max = 8, precision = 0.5)]
    place: [f32; 2],
    #[wire(min = 0, max = 1)]
    share: f64,
    #[wire(max_len = 3, min = 10, max = 20)]
    levels: Vec<u16>,
    octets: Vec<u8>,
    #[wire(max_len = 8)]
    name: &'a str,
    aims: Vec<Aim>,
    gaps: Vec<Nothing>,
    angles: Records<'a, Angle16>,
    bytes: &'a [u8],
    switches: FlagByte<3>,
    rotation: PackedRotation,
    tick: Tick,
}

fn format() -> Format {
    let fields = |fields: Vec<(&str, Format)>| -> Vec<_> {
        fields.into_iter().map(|(name, format)| (name.to_owned(), format)).collect()
    };
    let integer = |integer, codec| Box::new(Format::Integer(integer, codec));
    let range = |min, max| Bounded::new(min, max).unwrap();
    let coarse = FloatCodec::Quantized(Quantizer::new(-8.0, 8.0, 0.5).unwrap());
    let level = integer(IntegerType::U16, IntegerCodec::Bounded(range(10.0, 20.0)));
    let aim = Format::Enum(vec![
        ("Nowhere".into(), vec![]),
        ("At".into(), fields(vec![("", Format::Id { layout: ClientId::LAYOUT, min: 0 })])),
        ("Along".into(), fields(vec![("way", Format::Half3), ("yaw", Format::PackedYaw)])),
    ]);
    Format::Struct(fields(vec![
        ("flag", Format::Bool),
        ("small", *integer(IntegerType::I8, IntegerCodec::Bits(Bits::new(5).unwrap()))),
        ("maybe", Format::Option(integer(IntegerType::U64, IntegerCodec::Varint))),
        ("place", Format::Array(Box::new(Format::F32(coarse)), 2)),
        ("share", Format::F64(FloatCodec::Bounded(range(0.0, 1.0)))),
        ("levels", Format::List(level, Some(MaxLen(3)))),
        ("octets", Format::List(integer(IntegerType::U8, IntegerCodec::Plain), None)),
        ("name", Format::Text(Some(MaxLen(8)))),
        ("aims", Format::List(Box::new(aim), None)),
        ("gaps", Format::List(Box::new(Format::Struct(vec![])), None)),
        ("angles", Format::Records(Box::new(Format::Angle16))),
        ("bytes", Format::Bytes(None)),
        ("switches", Format::Flags(3)),
        ("rotation", Format::PackedRotation),
        ("tick", Format::Counter(Tick::LAYOUT)),
    ]))
}

fn sample() -> &'static [u8] {
    let along = Aim::Along { way: Half3::new([1.0, 2.0, 3.0]), yaw: PackedYaw::from_degrees(90.0) };
    encoded(&Everything {
        flag: true,
        small: -3,
        maybe: Some(300),
        place: [1.5, -8.0],
        share: 0.25,
        levels: vec![10, 20],
        octets: vec![9],
        name: "bus",
        aims: vec![Aim::Nowhere, Aim::At(ClientId::new(4)), along],
        gaps: vec![Nothing, Nothing],
        angles: Records::new(&[Angle16::from_degrees(45.0)]),
        bytes: &[1, 2],
        switches: FlagByte::from_bits(5).unwrap(),
        rotation: PackedRotation::IDENTITY,
        tick: Tick::new(70_000),
    })
}

struct Items<'a>(Vec<Item<'a>>);

impl Source for Items<'_> {
    type Place = ();

    fn part(&mut self, (): &(), _: &Format, _: usize) {}

    fn get(&mut self, (): &(), _: &Format) -> Result<Item<'_>, EncodeError> {
        Ok(self.0.remove(0))
    }
}

impl<'a> Sink<'a> for Items<'a> {
    type Place = ();

    fn part(&mut self, (): &(), _: &Format, _: usize) {}

    fn put(&mut self, (): &(), _: &Format, item: Item<'a>) -> Result<(), DecodeError> {
        self.0.push(item);
        Ok(())
    }
}

fn read(bytes: &[u8]) -> Result<Vec<Item<'_>>, DecodeError> {
    let (mut items, mut reader) = (Items(Vec::new()), BitReader::new(bytes));
    format().read(&mut items, &(), &mut reader)?;
    reader.finish().map(|()| items.0)
}

fn write(items: Vec<Item<'_>>) -> Result<Vec<u8>, EncodeError> {
    let mut buffer = [0; 256];
    let mut writer = BitWriter::new(&mut buffer);
    format().write(&mut Items(items), &(), &mut writer)?;
    Ok(writer.finish().to_vec())
}

#[test]
fn a_description_has_the_layout_and_the_bytes_of_the_derive() {
    assert_eq!(format().layout(), Everything::LAYOUT);
    let items = read(sample()).unwrap();
    let (yes, number) = (Item::Bool(true), Item::Integer);
    assert_eq!(items[..5], [yes, number(-3), yes, number(300), Item::Float(1.5)]);
    assert_eq!(
        items[12..16],
        [Item::Text("bus"), Item::Count(3), Item::Variant(0), Item::Variant(1)]
    );
    assert_eq!(write(items).unwrap(), sample());
}

#[test]
fn a_value_that_does_not_fit_is_refused() {
    let with = |index: usize, item| {
        let mut items = read(sample()).unwrap();
        items[index] = item;
        write(items).unwrap_err()
    };
    assert_eq!(with(0, Item::Integer(1)), EncodeError::Mismatch);
    assert_eq!(with(1, Item::Integer(256)), EncodeError::OutOfRange);
    assert_eq!(with(4, Item::Float(f64::NAN)), EncodeError::NotFinite);
    assert_eq!(with(7, Item::Count(4)), EncodeError::TooLong { length: 4, limit: 3 });
    assert_eq!(with(14, Item::Variant(3)), EncodeError::OutOfRange);
}

#[test]
fn damaged_bytes_are_refused_exactly_when_the_derive_refuses_them() {
    proptest!(seeded(), |(damage in prop::collection::vec(any::<(Index, u8)>(), 1..3))| {
        let mut bytes = sample().to_vec();
        for (place, byte) in damage {
            *place.get_mut(&mut bytes) = byte;
        }
        assert_eq!(read(&bytes).is_ok(), wire::decode::<Everything>(&bytes).is_ok());
    });
}
