use netcore::Wire;
use netcore::wire::Record;

#[derive(Wire)]
struct UnknownKey(#[wire(maxlen = 3)] String);

#[derive(Wire)]
struct Twice(#[wire(bits = 3, bits = 4)] u8);

#[derive(Wire)]
struct TwoFormats(#[wire(varint, bits = 4)] u8);

#[derive(Wire)]
struct NoRange(#[wire(precision = 0.1)] f32);

#[derive(Wire)]
struct SkippedAndSent(#[wire(skip, varint)] u8);

#[derive(Wire)]
#[wire(varint)]
struct OnTheType(u8);

#[derive(Wire)]
enum Empty {}

#[derive(Wire)]
union Union {
    byte: u8,
}

#[derive(Record)]
enum NotAStruct {
    A,
}

#[derive(Record, Wire)]
struct PartBytes(#[wire(bits = 3)] u8);

fn main() {}
