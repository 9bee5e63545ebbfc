use netcore::Tick;
use netcore::city::*;
use netcore::wire::{self, Encode, Record, Records};
use netcore_test_support::allocations_during;
use proptest::prelude::*;

use crate::records::check_against_single_values;
use crate::support::seeded;

const TICK: Tick = Tick::new(u32::MAX);

fn vehicles(count: u32) -> Vec<VehicleSnapshot> {
    (0..count).map(|id| VehicleSnapshot { id: VehicleId(id), ..Default::default() }).collect()
}

fn pedestrians(count: u32) -> Vec<LivePedestrian> {
    let pedestrian = |id| LivePedestrian {
        spawn: PedestrianSpawn { id, ..Default::default() },
        state: PedestrianState { id, ..Default::default() },
    };
    (0..count).map(PedestrianId).map(pedestrian).collect()
}

/// Checks that the parts hold `whole` in order, each within the limit, and all but the last full.
fn check_parts<'a, B: Encode, T: Record + PartialEq + std::fmt::Debug + 'a>(
    whole: &[T],
    max_bytes: usize,
    parts: impl Iterator<Item = B>,
    records_of: impl Fn(&B) -> Records<'a, T>,
) {
    let mut joined = Vec::new();
    for part in parts {
        let length = wire::encode(&part, &mut vec![0; max_bytes]).unwrap().len();
        records_of(&part).append_to(&mut joined);
        // One more record may also lengthen the count by a byte.
        assert!(joined.len() == whole.len() || length + T::SIZE + 1 > max_bytes);
    }
    assert_eq!(joined, whole);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn batches_split_into_full_parts_within_the_limit(count in 0..600u32, max_bytes in 40..5000usize) {
        let whole = vehicles(count);
        let parts = TrafficBatch { tick: TICK, vehicles: Records::new(&whole) }.split(max_bytes);
        assert!(parts.clone().all(|part| part.tick == TICK));
        check_parts(&whole, max_bytes, parts, |part| part.vehicles);

        let transform = |id| PedestrianTransform { id: PedestrianId(id), ..Default::default() };
        let whole: Vec<_> = (0..count).map(transform).collect();
        let batch = PedestrianTransformBatch { tick: TICK, transforms: Records::new(&whole) };
        assert!(batch.split(max_bytes).all(|part| part.tick == TICK));
        check_parts(&whole, max_bytes, batch.split(max_bytes), |part| part.transforms);

        let light = |id| TrafficLightSnapshot { id: TrafficLightId(id), state: 2 };
        let whole: Vec<_> = (0..count).map(light).collect();
        let parts = TrafficLightBatch { lights: Records::new(&whole) }.split(max_bytes);
        check_parts(&whole, max_bytes, parts, |part| part.lights);

        let whole = pedestrians(count);
        let parts = PedestrianInitialStateSnapshot::new(&whole).split(max_bytes);
        check_parts(&whole, max_bytes, parts, |part| part.pedestrians);
    }
}

#[test]
fn an_initial_state_marks_only_its_first_and_last_parts() {
    for (count, part_count) in [(0, 1), (9, 1), (10, 2), (50_000, 5556)] {
        let whole = pedestrians(count);
        let parts = PedestrianInitialStateSnapshot::new(&whole).split(330);
        assert_eq!(parts.len(), part_count);
        for (index, part) in parts.enumerate() {
            assert_eq!((part.first, part.last), (index == 0, index == part_count - 1));
        }
    }
}

#[test]
fn a_middle_part_that_is_split_again_stays_in_the_middle() {
    let whole = pedestrians(100);
    let middle = PedestrianInitialStateSnapshot::new(&whole).split(1200).nth(1).unwrap();
    assert!(middle.split(330).all(|part| !part.first && !part.last));
}

#[test]
fn a_vehicle_takes_26_bytes_and_no_allocation_on_its_way() {
    let sent = vehicles(1000);
    let (mut buffer, mut received) = (vec![0; 30_000], Vec::with_capacity(sent.len()));
    let allocations = allocations_during(|| {
        let batch = TrafficBatch { tick: TICK, vehicles: Records::new(&sent) };
        assert_eq!(wire::encode(&batch, &mut buffer).unwrap().len(), 6 + 26 * 1000);
        for part in batch.split(330) {
            let bytes = wire::encode(&part, &mut buffer).unwrap();
            received.extend(wire::decode::<TrafficBatch>(bytes).unwrap().vehicles);
        }
    });
    assert_eq!((allocations, received), (0, sent));
}

#[test]
fn a_batch_treats_each_record_as_it_would_be_treated_alone() {
    check_against_single_values::<VehicleSnapshot>();
    check_against_single_values::<PedestrianTransform>();
    check_against_single_values::<LivePedestrian>();
    check_against_single_values::<TrafficLightSnapshot>();
}
