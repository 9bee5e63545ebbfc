use netcore::wire::{self, DecodeError, Encode, Half3};
use netcore::{Channel, Delivery, Direction, Message, MessageId, Tick, Wire};

use crate::support::Vectors;

#[derive(Message, Debug, PartialEq)]
#[message(id = 3)]
struct Chat<'a> {
    text: &'a str,
}

#[derive(Message, Debug, PartialEq)]
#[message(id = 300, delivery = sequenced, lane = 2, to_server, optional)]
enum Order<'a> {
    Stop,
    Go(#[wire(min = -100, max = 100, precision = 0.5)] [f32; 2]),
    Name {
        #[wire(max_len = 8)]
        name: Option<&'a str>,
        #[wire(max_len = 4, bits = 3)]
        slots: Vec<u8>,
    },
}

#[derive(Wire, Debug, PartialEq)]
struct Pair<T>(T, T);

#[test]
fn a_message_is_reliable_ordered_and_two_way_by_default() {
    assert_eq!((Chat::ID, Chat::NAME), (MessageId::game(3), "Chat"));
    assert_eq!(Chat::CHANNEL, Channel::RELIABLE_ORDERED);
    assert_eq!((Chat::DIRECTION, Chat::OPTIONAL), (Direction::Both, false));
}

#[test]
fn the_message_attribute_sets_how_it_travels() {
    assert_eq!(Order::ID, MessageId::game(300));
    assert_eq!(Order::CHANNEL, Channel::new(Delivery::Sequenced, 2));
    assert_eq!((Order::DIRECTION, Order::OPTIONAL), (Direction::ToServer, true));
}

#[test]
fn a_view_borrows_from_the_receive_buffer() {
    let bytes = b"\x02hi";
    let chat: <Chat<'static> as Message>::View<'_> = wire::decode(bytes).unwrap();
    assert!(std::ptr::eq(chat.text.as_bytes(), &bytes[1..]));
}

#[test]
fn every_kind_of_variant_survives_in_a_generic_type() {
    let named = || Order::Name { name: Some("taxi"), slots: vec![1, 7] };
    for pair in [Pair(Order::Stop, named()), Pair(named(), Order::Go([-3.5, 100.0]))] {
        assert_eq!(wire::decode(wire::encode(&pair, &mut [0; 64]).unwrap()), Ok(pair));
    }
}

#[test]
fn a_tag_past_the_last_variant_is_refused() {
    assert_eq!(wire::decode::<Order>(&[3]), Err(DecodeError::Invalid("Order variant")));
}

macro_rules! layout {
    ($kind:ident $($body:tt)*) => {{
        #[derive(Wire)]
        #[allow(dead_code)]
        $kind Subject $($body)*
        Subject::LAYOUT
    }};
}

#[test]
fn layouts_are_as_specified() {
    let layouts = [
        ("struct(a: bool, b: tick, c: half3)", layout!(struct { a: bool, b: Tick, c: Half3 })),
        ("struct(tuple(u8, i64), option(f32))", layout!(struct((u8, i64), Option<f32>);)),
        ("struct(a: string)", layout!(struct { a: String })),
        ("struct(a: string(4096))", layout!(struct { #[wire(max_len = 4096)] a: String })),
        ("struct(a: bytes)", layout!(struct { a: Vec<u8> })),
        ("struct(a: list(i16))", layout!(struct { a: Vec<i16> })),
        ("struct(a: list(i16, 4096))", layout!(struct { #[wire(max_len = 4096)] a: Vec<i16> })),
        ("struct(a: array(varint(i32), 3))", layout!(struct { #[wire(varint)] a: [i32; 3] })),
        (
            "struct(a: bounded(i32, -5, 1000))",
            layout!(struct { #[wire(min = -5, max = 1000)] a: i32 }),
        ),
        (
            "enum(Stop, Go(array(quantized(f32, -100, 100, 0.5), 2)), Name(name: option(string(8)), slots: list(bits(u8, 3), 4)))",
            Order::LAYOUT,
        ),
    ];
    let hashes = layouts.map(|(format, layout)| (format, format!("{:016x}", layout.to_bits())));
    assert_eq!(Vectors::load("layouts").0, serde_json::Value::from_iter(hashes));
}

#[test]
fn the_layout_changes_with_names_order_types_and_attributes() {
    let layouts = [
        layout!(struct { a: u8, b: u8 }),
        layout!(struct { b: u8, a: u8 }),
        layout!(struct { a: u8, c: u8 }),
        layout!(struct { a: u8, b: i8 }),
        layout!(struct { a: u8, b: Option<u8> }),
        layout!(struct { a: u8, b: [u8; 1] }),
        layout!(struct { a: u8, b: [u8; 2] }),
        layout!(struct { a: u8 }),
        layout!(struct (u8);),
        layout!(struct { #[wire(varint)] a: u8 }),
        layout!(struct { #[wire(bits = 3)] a: u8 }),
        layout!(struct { #[wire(bits = 4)] a: u8 }),
        layout!(struct { #[wire(min = 0, max = 5)] a: u8 }),
        layout!(struct { #[wire(min = 1, max = 5)] a: u8 }),
        layout!(struct { #[wire(min = 0, max = 5_000_000_000)] a: u64 }),
        layout!(struct { #[wire(min = 0, max = 5)] a: f32 }),
        layout!(struct { #[wire(min = 0, max = 5, precision = 1)] a: f32 }),
        layout!(struct { #[wire(min = 0, max = 5, precision = 0.5)] a: f32 }),
        layout!(struct { a: String }),
        layout!(struct { a: Vec<u8> }),
        layout!(struct { #[wire(max_len = 9)] a: Vec<u8> }),
        layout!(struct { #[wire(max_len = 9, varint)] a: Vec<u8> }),
        layout!(struct { #[wire(max_len = 8, varint)] a: Vec<u8> }),
        layout!(enum { A, B }),
        layout!(enum { B, A }),
        layout!(enum { A(u8), B }),
        layout!(enum { A, B(u8) }),
    ];
    let distinct: std::collections::HashSet<_> = layouts.iter().collect();
    assert_eq!(distinct.len(), layouts.len());
}

#[test]
fn the_layout_ignores_the_types_name_ownership_and_skipped_fields() {
    assert_eq!(Chat::LAYOUT, layout!(struct { text: String, #[wire(skip)] cache: usize }));
}

/// A format for a type of another crate.
mod whole_seconds {
    use std::time::Duration;

    use netcore::wire::{BitReader, BitWriter, DecodeError, EncodeError, Layout};

    pub(super) const LAYOUT: Layout = Layout::named("whole seconds");

    pub(super) fn encode(time: &Duration, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        writer.write_varint(time.as_secs())
    }

    pub(super) fn decode(reader: &mut BitReader<'_>) -> Result<Duration, DecodeError> {
        reader.read_varint().map(Duration::from_secs)
    }
}

#[test]
fn a_field_can_bring_its_own_codec_or_stay_at_home() {
    #[derive(Wire, Debug, PartialEq)]
    struct Timer(#[wire(with = whole_seconds)] std::time::Duration, #[wire(skip)] usize);

    let time = std::time::Duration::from_secs(90);
    assert_eq!(wire::encode(&Timer(time, 5), &mut [0; 8]), Ok(&[90][..]));
    assert_eq!(wire::decode(&[90]), Ok(Timer(time, 0)));
}

#[test]
fn parameters_may_be_constants() {
    const REACH: f32 = 64.0;
    const SLOTS: usize = 2;
    #[derive(Wire, Debug, PartialEq)]
    struct Path(
        #[wire(max_len = SLOTS, min = -REACH, max = REACH - 1.0, precision = 1.0 / 2.0)] Vec<f32>,
    );

    assert_eq!(wire::encode(&Path(vec![-64.0, 99.0]), &mut [0; 8]), Ok(&[2, 0, 254][..]));
}
