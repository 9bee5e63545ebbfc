use netcore::replication::Replicated;

#[derive(Replicated)]
#[replicated(id = 1, lerp)]
struct UnknownKey(u8);

#[derive(Replicated)]
#[replicated(id = 1, interpolated, predicted)]
struct TwoStrategies(u8);

#[derive(Replicated)]
#[replicated(interpolated)]
struct NoId(u8);

#[derive(Replicated)]
#[replicated(id = 32768)]
struct IdTooHigh(u8);

#[derive(Replicated)]
struct UnknownFieldKey(#[replicated(max_len = 3)] String);

#[derive(Replicated)]
struct HalfARange(#[replicated(min = 0)] u8);

#[derive(Replicated)]
struct TwoAudiences(#[replicated(owner_only, others_only)] u8);

#[derive(Replicated)]
struct TwoCodecs(#[replicated(skip, encoded)] u8);

#[derive(Replicated)]
struct SkippedButLimited(#[replicated(skip, max_bytes = 3)] String);

#[derive(Replicated)]
enum WithFields {
    Wait,
    Fetch(u8),
}

#[derive(Replicated)]
enum Empty {}

#[derive(Replicated)]
struct Generic<T>(T);

#[derive(Replicated)]
union Union {
    number: u8,
}

fn main() {}
