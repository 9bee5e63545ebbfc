use netcore::Wire;

#[derive(Wire)]
struct TooManyBits(#[wire(bits = 65)] u64);

#[derive(Wire)]
struct Backwards(#[wire(min = 5, max = -5)] i8);

#[derive(Wire)]
struct TooFine(#[wire(min = 0, max = 1e6, precision = 1e-6)] f32);

fn main() {}
