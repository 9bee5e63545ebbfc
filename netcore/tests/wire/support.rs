//! The checks that every format must pass.

use std::fmt::Debug;

use netcore::wire::{self, Decode, Encode, EncodeError};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::sample::Sample;

pub(crate) trait Format: Encode + Decode<'static> + Sample + PartialEq + Debug {}

impl<T: Encode + Decode<'static> + Sample + PartialEq + Debug> Format for T {}

pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// Leaks the bytes, so that a view of them has the same type as the value that they came from.
pub(crate) fn encoded(value: &impl Encode) -> &'static [u8] {
    // Not zeros, so that a byte that is never written shows.
    wire::encode(value, &mut [0xa5; 8192]).unwrap().to_vec().leak()
}

pub(crate) fn check_round_trip<T: Format>() {
    proptest!(seeded(), |(value in T::strategy(), cut: Index)| {
        let bytes = encoded(&value);
        assert_eq!(wire::decode::<T>(bytes).as_ref(), Ok(&value));
        assert_eq!(wire::encode(&value, &mut vec![0; bytes.len()]), Ok(bytes));
        assert!(wire::decode::<T>([bytes, &[0]].concat().leak()).is_err(), "a byte too many");
        if !bytes.is_empty() {
            let short = cut.index(bytes.len());
            assert!(wire::decode::<T>(&bytes[..short]).is_err(), "cut short");
            assert_eq!(wire::encode(&value, &mut vec![0; short]), Err(EncodeError::BufferFull));
        }
    });
}

/// Damaged or random bytes are refused, or are exactly what a sender would write for the result.
pub(crate) fn check_hostile_input<T: Format>() {
    let byte = prop_oneof![any::<u8>(), Just(0xff), Just(0x7f), Just(0x80)];
    let damage = vec((any::<Index>(), byte, 1..4usize), 1..4);
    proptest!(seeded(), |(value in T::strategy(), damage in damage, noise in vec(any::<u8>(), 0..40))| {
        let mut damaged = encoded(&value).to_vec();
        for (place, byte, run) in damage {
            let start = place.index(damaged.len() + 1);
            damaged.iter_mut().skip(start).take(run).for_each(|target| *target = byte);
        }
        for bytes in [&*damaged.leak(), &*noise.leak()] {
            if let Ok(accepted) = wire::decode::<T>(bytes) {
                assert_eq!(encoded(&accepted), bytes);
            }
        }
    });
}

/// One file of golden vectors.
pub(crate) struct Vectors(pub(crate) Value);

impl Vectors {
    pub(crate) fn load(name: &str) -> Self {
        let path = format!("{}/../protocol/vectors/{name}.json", env!("CARGO_MANIFEST_DIR"));
        Self(serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap())
    }

    pub(crate) fn assert_names_are(&self, names: &[&str]) {
        let mut names = names.to_vec();
        names.sort_unstable();
        let mut found: Vec<_> = self.0.as_object().unwrap().keys().collect();
        found.sort_unstable();
        assert_eq!(found, names);
    }

    pub(crate) fn check<T: Format>(&self, name: &str) {
        let cases = |kind| self.0[name][kind].as_array().unwrap();
        assert!(!cases("valid").is_empty());
        for case in cases("valid") {
            let sent = T::from_json(case.get("input").unwrap_or(&case["value"]));
            assert_eq!(encoded(&sent), bytes_of(case), "{case}");
            assert_eq!(wire::decode(bytes_of(case)), Ok(T::from_json(&case["value"])), "{case}");
        }
        for case in cases("invalid") {
            assert!(wire::decode::<T>(bytes_of(case)).is_err(), "{case}");
        }
    }
}

pub(crate) fn bytes_of(case: &Value) -> &'static [u8] {
    hex::decode(case["hex"].as_str().unwrap()).unwrap().leak()
}

/// Makes a module of tests for one format, whose golden vectors are under `$name` in `$file`.
macro_rules! format_tests {
    ($module:ident, $file:literal, $name:expr, $format:ty $(, $extra_test:item)?) => {
        mod $module {
            #[allow(unused_imports)]
            use super::*;

            #[test]
            fn survives_a_round_trip() {
                crate::support::check_round_trip::<$format>();
            }

            #[test]
            fn withstands_hostile_input() {
                crate::support::check_hostile_input::<$format>();
            }

            #[test]
            fn matches_the_golden_vectors() {
                crate::support::Vectors::load($file).check::<$format>($name);
            }

            $($extra_test)?
        }
    };
}
pub(crate) use format_tests;
