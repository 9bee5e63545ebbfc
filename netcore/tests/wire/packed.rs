//! The accuracy of the packed types, and what they make of bad input.

use netcore::wire::{
    Angle16, BitReader, BitWriter, Codec, Half3, PackedRotation, PackedYaw, SmallestThree,
};
use proptest::array::uniform;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::sample::Sample;
use crate::support::{Vectors, bytes_of, seeded};

const NOT_FINITE: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];

fn any_float() -> impl Strategy<Value = f32> {
    prop_oneof![proptest::num::f32::ANY, -70_000.0..70_000.0f32, -1e-3..1e-3f32]
}

fn degrees_apart(a: f32, b: f32) -> f64 {
    ((f64::from(a) - f64::from(b) + 180.0).rem_euclid(360.0) - 180.0).abs()
}

fn dot(a: [f32; 4], b: [f32; 4]) -> f64 {
    a.into_iter().zip(b).map(|(a, b)| f64::from(a) * f64::from(b)).sum()
}

fn rotation_degrees_apart(a: [f32; 4], b: [f32; 4]) -> f64 {
    let cosine = dot(a, b).abs() / (dot(a, a) * dot(b, b)).sqrt();
    2.0 * cosine.min(1.0).acos().to_degrees()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..seeded() })]

    #[test]
    fn a_half_is_clamped_and_keeps_eleven_bits(vector in uniform(any_float())) {
        for (sent, received) in vector.into_iter().zip(Half3::new(vector).to_array()) {
            let expected = if sent.is_nan() { 0.0 } else { sent.clamp(-65504.0, 65504.0) };
            assert!((received - expected).abs() <= (expected.abs() / 2048.0).max(3e-8));
        }
    }

    #[test]
    fn an_angle_is_within_half_a_step_modulo_a_turn(degrees in -1000.0..1000.0f32) {
        for yaw in [PackedYaw::from_degrees(degrees), PackedYaw::from_radians(degrees.to_radians())] {
            assert!(degrees_apart(yaw.to_degrees(), degrees) < 0.71);
            assert!(degrees_apart(yaw.to_radians().to_degrees(), degrees) < 0.71);
        }
        for angle in [Angle16::from_degrees(degrees), Angle16::from_radians(degrees.to_radians())] {
            assert!(degrees_apart(angle.to_degrees(), degrees) < 0.003);
        }
        let yaw = PackedRotation::from_yaw_degrees(degrees).to_yaw_degrees();
        assert!((0.0..360.0).contains(&yaw) && degrees_apart(yaw, degrees) < 0.12);
    }

    #[test]
    fn bulk_quantisation_equals_one_at_a_time(vectors in vec(uniform(any_float()), 0..50)) {
        let mut halves = vec![Half3::ZERO; vectors.len()];
        Half3::quantize(&vectors, &mut halves);
        assert!(halves.into_iter().eq(vectors.iter().copied().map(Half3::new)));

        let angles = vectors.as_flattened();
        let mut yaws = vec![PackedYaw::default(); angles.len()];
        PackedYaw::quantize_degrees(angles, &mut yaws);
        assert!(yaws.into_iter().eq(angles.iter().copied().map(PackedYaw::from_degrees)));
        let mut fine = vec![Angle16::default(); angles.len()];
        Angle16::quantize_radians(angles, &mut fine);
        assert!(fine.into_iter().eq(angles.iter().copied().map(Angle16::from_radians)));
    }

    #[test]
    fn a_rotation_of_any_length_keeps_its_direction(
        parts in prop_oneof![uniform(-1.0..1.0f32), uniform(0.495..0.505f32)],
        exponent in -30..38,
        part_bits in 6..=20u32,
    ) {
        let sent = parts.map(|part| part * 10f32.powi(exponent));
        assert!(rotation_degrees_apart(sent, PackedRotation::new(sent).to_array()) <= 0.28);
        let codec = SmallestThree::new(part_bits).unwrap();
        let error = rotation_degrees_apart(sent, codec.dequantize(codec.quantize(sent)));
        assert!(error <= 300.0 / f64::from(1 << part_bits));
    }

    #[test]
    fn every_code_is_a_unit_quaternion(code: u64, part_bits in 2..=20u32) {
        let rotation = SmallestThree::new(part_bits).unwrap().dequantize(code);
        assert!((dot(rotation, rotation) - 1.0).abs() < 1e-6);
    }
}

#[test]
fn an_angle_that_is_not_finite_is_zero() {
    for angle in NOT_FINITE {
        assert_eq!(PackedYaw::from_degrees(angle).to_bits(), 0);
        assert_eq!(Angle16::from_radians(angle).to_bits(), 0);
    }
}

#[test]
fn a_rotation_that_cannot_be_normalised_is_the_identity() {
    for parts in NOT_FINITE.map(|part| [0.5, part, 0.5, 0.5]).into_iter().chain([[0.0; 4]]) {
        assert_eq!(PackedRotation::new(parts).to_array(), [0.0, 0.0, 0.0, 1.0]);
    }
}

#[test]
fn rotations_match_the_golden_vectors() {
    let vectors = Vectors::load("wire").0;
    for part_bits in [10, 15] {
        let codec = SmallestThree::new(part_bits).unwrap();
        let cases = vectors[format!("smallest_three({part_bits})")]["valid"].as_array().unwrap();
        assert!(!cases.is_empty());
        for case in cases {
            let mut buffer = [0; 8];
            let mut writer = BitWriter::new(&mut buffer);
            codec.write(&<[f32; 4]>::from_json(&case["input"]), &mut writer).unwrap();
            let bytes = writer.finish();
            assert_eq!(bytes, bytes_of(case), "{case}");
            let received: [f32; 4] = codec.read(&mut BitReader::new(bytes)).unwrap();
            let expected = <[f32; 4]>::from_json(&case["value"]);
            assert!(received.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6), "{case}");
        }
    }
}

#[test]
fn angles_match_the_degrees_in_the_golden_vectors() {
    let vectors = Vectors::load("wire").0;
    let cases = |name| vectors[name]["valid"].as_array().unwrap();
    for case in cases("yaw") {
        assert_eq!(case["degrees"], PackedYaw::from_json(&case["value"]).to_degrees());
    }
    for case in cases("angle16") {
        assert_eq!(case["degrees"], Angle16::from_json(&case["value"]).to_degrees());
    }
}
