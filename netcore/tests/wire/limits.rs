//! What happens at and beyond the edge of each format.

use netcore::wire::{
    self, BitReader, BitWriter, Bits, Bounded, Codec, DEFAULT_MAX_LEN, DecodeError, EncodeError,
    MaxLen, Quantizer, SmallestThree,
};
use netcore_test_support::allocations_during;
use proptest::prelude::*;

use crate::support::seeded;

/// What a receiver gets when `value` is sent with `codec`.
fn through<T>(codec: impl for<'a> Codec<'a, T>, value: T) -> Result<T, EncodeError> {
    let mut buffer = [0; 64];
    let mut writer = BitWriter::new(&mut buffer);
    codec.write(&value, &mut writer)?;
    Ok(codec.read(&mut BitReader::new(writer.finish())).unwrap())
}

#[test]
fn nan_and_infinity_are_refused_by_the_sender() {
    let (bounded, quantizer) = (Bounded::new(0.0, 1.0), Quantizer::new(0.0, 1.0, 0.1));
    for value in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert_eq!(wire::encode(&value, &mut [0; 8]), Err(EncodeError::NotFinite));
        assert_eq!(wire::encode(&f64::from(value), &mut [0; 8]), Err(EncodeError::NotFinite));
        assert_eq!(through(bounded.unwrap(), value), Err(EncodeError::NotFinite));
        assert_eq!(through(quantizer.unwrap(), [0.0, value]), Err(EncodeError::NotFinite));
    }
}

#[test]
fn integers_never_wrap_round() {
    let (bits, bounded) = (Bits::new(4).unwrap(), Bounded::new(-3.0, 9.0).unwrap());
    let fitting = |fits: bool, value| if fits { Ok(value) } else { Err(EncodeError::OutOfRange) };
    for value in i8::MIN..=i8::MAX {
        assert_eq!(through(bits, value), fitting((-8..8).contains(&value), value));
        assert_eq!(through(bounded, value), fitting((-3..=9).contains(&value), value));
        let unsigned = through(bits, value as u8).map(|value| value as i8);
        assert_eq!(unsigned, fitting((0..16).contains(&value), value));
    }
    assert_eq!(through(bounded, u64::MAX), Err(EncodeError::OutOfRange));
}

#[test]
fn the_widest_ranges_hold_their_extremes() {
    let bounded = Bounded::new(i64::MIN as f64, i64::MAX as f64).unwrap();
    for value in [i64::MIN, -1, i64::MAX] {
        assert_eq!(through(bounded, value), Ok(value));
        assert_eq!(through(Bits::new(64).unwrap(), value), Ok(value));
    }
}

#[test]
fn a_code_too_large_for_the_receivers_type_is_refused() {
    let read: Result<u8, _> = Bits::new(9).unwrap().read(&mut BitReader::new(&[0, 1]));
    assert_eq!(read, Err(DecodeError::Invalid("integer")));
}

#[test]
fn senseless_parameters_are_errors() {
    assert!(Bits::new(0).is_err() && Bits::new(65).is_err());
    assert!(SmallestThree::new(1).is_err() && SmallestThree::new(21).is_err());
    for (min, max) in [(1.0, 1.0), (2.0, 1.0), (f64::NAN, 1.0), (0.0, f64::INFINITY), (0.0, 1e39)] {
        assert!(Bounded::new(min, max).is_err() && Quantizer::new(min, max, 1.0).is_err());
    }
    for precision in [0.0, -1.0, f64::NAN, f64::INFINITY, 1e-10, 5e-324, 3.0] {
        assert!(Quantizer::new(0.0, 1.0, precision).is_err(), "{precision}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_quantised_float_is_clamped_and_within_half_a_step(
        min in -1e4..1e4,
        span in 1.0..1e4,
        precision in 1e-4..0.9,
        share in -0.5..1.5,
    ) {
        let (max, value): (f64, f64) = (min + span, min + span * share);
        let quantizer = Quantizer::new(min, max, precision).unwrap();
        let received = through(quantizer, value).unwrap();
        assert!((min..=max).contains(&received));
        assert!((received - value.clamp(min, max)).abs() <= precision * 0.500_001);
        assert_eq!(through(quantizer, received), Ok(received), "a relay adds no error");
        if min <= 0.0 && 0.0 <= max {
            assert_eq!(through(quantizer, 0.0), Ok(0.0));
        }
        assert_eq!(quantizer.quantize(f64::INFINITY), quantizer.max_code());
        assert_eq!(quantizer.quantize(f64::NAN), quantizer.quantize(0.0));
    }
}

#[test]
fn a_length_over_the_limit_is_refused_with_both_numbers() {
    let too_long = |length, limit| EncodeError::TooLong { length, limit };
    assert_eq!(through(MaxLen(3), "éé".to_owned()), Err(too_long(4, 3)));
    assert_eq!(through(MaxLen(3), vec![true; 4]), Err(too_long(4, 3)));

    let (bytes, mut buffer) = ([7u8; DEFAULT_MAX_LEN + 1], [0; 5000]);
    assert_eq!(wire::encode(&bytes[..], &mut buffer), Err(too_long(4097, 4096)));
    assert_eq!(wire::decode(wire::encode(&bytes[1..], &mut buffer).unwrap()), Ok(&bytes[1..]));
}

#[test]
fn a_length_that_the_input_cannot_back_allocates_nothing() {
    fn refuses<T>(bytes: &[u8])
    where
        MaxLen: for<'a> Codec<'a, T>,
    {
        let read = || MaxLen(usize::MAX).read(&mut BitReader::new(bytes)).map(drop::<T>);
        assert_eq!(allocations_during(|| assert_eq!(read(), Err(DecodeError::CutShort))), 0);
    }
    let huge = [0xff, 0xff, 0xff, 0x7f, 0, 0];
    refuses::<String>(&huge);
    refuses::<Vec<u8>>(&huge);
    refuses::<Vec<()>>(&huge);
    refuses::<Vec<u64>>(&huge);
    // One bit for each item is there, but not one whole item.
    refuses::<Vec<[u64; 32]>>(&[16, 0, 0]);
}

#[test]
fn borrowed_strings_and_bytes_decode_without_allocating() {
    let decode = || assert_eq!(wire::decode(b"\x02hi\x01!"), Ok(("hi", &b"!"[..])));
    assert_eq!(allocations_during(decode), 0);
}
