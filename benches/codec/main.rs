//! Encodes, decodes and quantises 1,000 vehicle snapshots, beside the peers and a plain copy.

mod contenders;

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use netcore::city::{VehicleId, VehicleSnapshot, VehicleStateFlags};
use netcore::wire::{Half3, PackedYaw};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use contenders::{Bitcode, Contender, Memcpy, Naia, Netcore, Postcard, Rkyv};

const COUNT: usize = 1000;

fn spread(random: &mut ChaCha8Rng, reach: f32) -> f32 {
    random.next_u32() as i32 as f32 / i32::MAX as f32 * reach
}

fn vector(random: &mut ChaCha8Rng, reach: f32) -> [f32; 3] {
    std::array::from_fn(|_| spread(random, reach))
}

fn vehicles() -> Vec<VehicleSnapshot> {
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    let vehicle = |id| VehicleSnapshot {
        id: VehicleId(id),
        position: vector(random, 2000.0),
        velocity: Half3::new(vector(random, 30.0)),
        yaw: PackedYaw::from_degrees(spread(random, 180.0)),
        throttle: random.next_u32() as i8,
        steering: random.next_u32() as i8,
        flags: VehicleStateFlags::from_bits(random.next_u32() as u8 & 15).unwrap(),
    };
    (0..COUNT as u32).map(vehicle).collect()
}

fn measure(criterion: &mut Criterion, group: &str, name: &str, mut work: impl FnMut()) {
    let mut group = criterion.benchmark_group(group);
    group.throughput(Throughput::Elements(COUNT as u64));
    group.bench_function(name, |bencher| bencher.iter(&mut work));
}

fn compete<C: Contender>(criterion: &mut Criterion) {
    let values: Vec<C::Snapshot> = vehicles().into_iter().map(Into::into).collect();
    let mut contender = C::default();
    let mut decoded = Vec::new();
    let bytes = contender.encode(&values).to_vec();
    contender.decode(&bytes, &mut decoded);
    assert!(decoded == values, "{} must return what it was given", C::NAME);
    println!("{}: {:.2} bytes a snapshot", C::NAME, bytes.len() as f64 / COUNT as f64);

    measure(criterion, "encode", C::NAME, || {
        black_box(contender.encode(black_box(&values)));
    });
    measure(criterion, "decode", C::NAME, || {
        decoded.clear();
        contender.decode(black_box(&bytes), black_box(&mut decoded));
    });
}

fn snapshots(criterion: &mut Criterion) {
    compete::<Memcpy>(criterion);
    compete::<Netcore>(criterion);
    compete::<Rkyv>(criterion);
    compete::<Bitcode>(criterion);
    compete::<Postcard>(criterion);
    compete::<Naia>(criterion);
}

fn singly_and_in_bulk<In: Copy, Out: Copy + Default>(
    criterion: &mut Criterion,
    group: &str,
    input: &[In],
    single: impl Fn(In) -> Out,
    bulk: impl Fn(&[In], &mut [Out]),
) {
    let mut output = vec![Out::default(); input.len()];
    measure(criterion, group, "loop", || {
        for (out, &value) in black_box(&mut output).iter_mut().zip(black_box(input)) {
            *out = single(value);
        }
    });
    measure(criterion, group, "bulk", || bulk(black_box(input), black_box(&mut output)));
}

fn quantisation(criterion: &mut Criterion) {
    let random = &mut ChaCha8Rng::seed_from_u64(2);
    let velocities: Vec<_> = (0..COUNT).map(|_| vector(random, 30.0)).collect();
    let yaws: Vec<_> = (0..COUNT).map(|_| spread(random, 180.0)).collect();
    singly_and_in_bulk(criterion, "half3", &velocities, Half3::new, Half3::quantize);
    singly_and_in_bulk(
        criterion,
        "yaw",
        &yaws,
        PackedYaw::from_degrees,
        PackedYaw::quantize_degrees,
    );
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2));
    targets = snapshots, quantisation
}
criterion_main!(benches);
