use netcore::wire::{BitReader, BitWriter};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::seeded;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn fields_of_any_width_are_packed_lowest_bit_first(fields in vec((any::<u64>(), 0..=64u32), 0..40)) {
        let bits_of = |&(value, count): &(u64, u32)| (0..count).map(move |bit| (value >> bit & 1) as u8);
        let bits: Vec<u8> = fields.iter().flat_map(bits_of).collect();
        let byte_of = |bits: &[u8]| bits.iter().rfold(0, |byte, bit| byte << 1 | bit);
        let expected: Vec<u8> = bits.chunks(8).map(byte_of).collect();

        let mut buffer = vec![0xff; expected.len()];
        let mut writer = BitWriter::new(&mut buffer);
        for &(value, count) in &fields {
            writer.write_bits(value, count).unwrap();
        }
        assert_eq!(writer.bits_written(), bits.len());
        assert_eq!(writer.finish(), expected);

        let mut reader = BitReader::new(&expected);
        for &(value, count) in &fields {
            assert_eq!(reader.read_bits(count), Ok(value & u64::MAX.unbounded_shr(64 - count)));
        }
        assert_eq!(reader.finish(), Ok(()));
    }
}
