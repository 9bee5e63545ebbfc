//! The vector paths, held against the bit stream, which shares no code with them.

use std::fmt::Debug;

use netcore::Wire;
use netcore::wire::{self, Decode, DecodeError, EncodeError, FlagByte, Half3, Record, Records};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::sample::{Sample, sample_struct};
use crate::support::{encoded, seeded};

pub(crate) fn check_against_single_values<T>()
where
    T: Record + Sample + PartialEq + for<'a> Decode<'a>,
{
    proptest!(seeded(), |(values in Vec::<T>::strategy(), picked: Index)| {
        let singly: Vec<u8> = values.iter().flat_map(encoded).copied().collect();
        let bytes = encoded(&Records::new(&values));
        assert_eq!(bytes[1..], singly);

        let view: Records<T> = wire::decode(bytes).unwrap();
        let mut copied = Vec::from_iter(values.first().copied());
        let kept = copied.len();
        view.append_to(&mut copied);
        assert_eq!((&copied[..kept], &copied[kept..]), (&values[..kept], &values[..]));
        assert_eq!(view.iter().len(), values.len());
        let index = picked.index(values.len() + 1);
        assert_eq!(view.get(index), values.get(index).copied());
        assert!(view.split(100).flatten().eq(values.iter().copied()));
    });

    // Every value of every byte.
    for background in [0x00, 0x80, 0xf0] {
        for offset in 0..T::SIZE {
            for byte in 0..=u8::MAX {
                let mut record = vec![0; T::SIZE];
                record[offset.saturating_sub(1)] = background;
                record[offset] = byte;
                check_in_each_place::<T>(&record);
            }
        }
    }
}

fn check_in_each_place<T: Record + PartialEq + Debug + for<'a> Decode<'a>>(record: &[u8]) {
    // Long enough for all of the paths.
    const COUNT: usize = 39;
    let expected = wire::decode::<T>(record).ok();
    // Valid records can share a run, with zeros between them. An invalid one would hide the others.
    let stride = if expected.is_some() { 2 } else { COUNT };
    for first in 0..stride {
        let places = (first..COUNT).step_by(stride);
        let mut bytes = vec![0; 1 + COUNT * T::SIZE];
        bytes[0] = COUNT as u8;
        for index in places.clone() {
            bytes[1 + index * T::SIZE..][..T::SIZE].copy_from_slice(record);
        }
        let view = wire::decode::<Records<T>>(&bytes).ok();
        for index in places {
            assert_eq!(view.and_then(|view| view.get(index)), expected);
        }
    }
}

/// Defines a record with this layout in memory.
macro_rules! record {
    ($(#[$layout:meta])? $name:ident { $($field:ident: $type:ty),* }) => {
        #[derive(Wire, Record, Clone, Copy, Debug, Default, PartialEq)]
        $(#[$layout])?
        struct $name { $($field: $type),* }
        sample_struct!($name { $($field)* });
    };
}
record!(#[repr(C)] PaddedAtTheEnd { level: f32, velocity: Half3, flags: FlagByte<3> });
record!(
    #[repr(C)]
    PaddedInside { id: u8, level: f32 }
);
record!(
    #[repr(C)]
    PaddedItems { items: [PaddedAtTheEnd; 2] }
);
record!(
    #[repr(C)]
    OneWindow { levels: [f64; 4] }
);
record!(
    #[repr(C)]
    OverOneWindow { levels: [f32; 9] }
);
record!(
    #[repr(C, align(64))]
    OverAligned { level: f32 }
);
record!(Reordered { id: u8, level: f64, count: u16 });

#[test]
fn records_of_any_layout_in_memory_agree_with_single_values() {
    check_against_single_values::<u8>();
    check_against_single_values::<PaddedAtTheEnd>();
    check_against_single_values::<PaddedInside>();
    check_against_single_values::<PaddedItems>();
    check_against_single_values::<OneWindow>();
    check_against_single_values::<OverOneWindow>();
    check_against_single_values::<OverAligned>();
    check_against_single_values::<Reordered>();
}

#[test]
fn one_nan_or_infinity_anywhere_fails_the_send_but_the_largest_float_does_not() {
    for index in 0..23 {
        for level in [f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN] {
            let mut values = [PaddedAtTheEnd::default(); 23];
            values[index].level = level;
            let result = wire::encode(&Records::new(&values), &mut [0; 300]).map(<[u8]>::len);
            let expected = if level.is_finite() { Ok(254) } else { Err(EncodeError::NotFinite) };
            assert_eq!(result, expected);
        }
    }
}

#[test]
fn a_count_whose_size_overflows_is_cut_short() {
    // 2⁶² records of four bytes would wrap round to no bytes.
    let bytes = [0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x40];
    assert_eq!(wire::decode::<Records<u32>>(&bytes), Err(DecodeError::CutShort));
}

#[test]
fn splitting_at_extreme_limits_loses_nothing() {
    let records = Records::new(&[1u32, 2, 3]);
    let lengths = |max_bytes| records.split(max_bytes).map(|part| part.len()).collect::<Vec<_>>();
    assert_eq!(lengths(0), [1, 1, 1]);
    assert_eq!(lengths(9), [2, 1]);
    assert_eq!(lengths(usize::MAX), [3]);
}
