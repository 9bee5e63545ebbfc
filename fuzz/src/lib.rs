//! Checks that the fuzz targets share. Run a target with `.ci/fuzz long NAME`.

pub mod pair;
pub mod peer;

use netcore::wire::{self, Decode, Encode, Record, Records};

/// Decodes `bytes`, and checks that whatever is accepted is exactly what a sender would write.
///
/// A sender refuses NaN and values out of range, so this also shows that none was let through.
pub fn decode_canonical<'a, T: Encode + Decode<'a>>(bytes: &'a [u8]) -> Option<T> {
    let value: T = wire::decode(bytes).ok()?;
    assert_eq!(wire::encode(&value, &mut vec![0xa5; bytes.len()]), Ok(bytes));
    Some(value)
}

/// Checks that a validated view agrees with the bit stream's own decoder, and survives being
/// copied out and sent again. The buffers have no slack, so that the sanitiser sees any overrun.
pub fn check_records<T: Record + PartialEq + for<'a> Decode<'a>>(view: Records<'_, T>) {
    let mut values = Vec::with_capacity(view.len());
    view.append_to(&mut values);
    assert!(view.iter().eq(values.iter().copied()));

    let mut buffer = vec![0; 10 + view.len() * T::SIZE];
    let bytes = wire::encode(&view, &mut buffer).unwrap();
    assert_eq!(wire::encode(&Records::new(&values), &mut vec![0; bytes.len()]), Ok(bytes));
    for (value, record) in values.iter().rev().zip(bytes.rchunks_exact(T::SIZE)) {
        assert!(decode_canonical(record) == Some(*value));
    }
}
