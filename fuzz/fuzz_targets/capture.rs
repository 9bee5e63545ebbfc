//! Opens any bytes as a capture, and profiles and plays whatever opens.
//!
//! A fuzzer cannot guess checksums, so most inputs edit a golden vector, whose checksums are then renewed.

#![no_main]

use std::time::Duration;

use netcore::capture::{Capture, PrefabCost};
use netcore::replication::{Axis, ReplicationClient};
use netcore::{NetworkService, Protocol, Seed};

const STORED: [&[u8]; 2] = [
    include_bytes!("../../protocol/vectors/capture.ncap"),
    include_bytes!("../../protocol/vectors/capture-rolling.ncap"),
];
const PREAMBLE_BYTES: usize = 12;

/// Each edit is a place in the file, and a byte for it. Frames keep their lengths.
fn edited(stored: &[u8], edits: &[u8]) -> Vec<u8> {
    let mut file = stored.to_vec();
    for &[low, high, byte] in edits.as_chunks().0 {
        file[usize::from(u16::from_le_bytes([low, high])) % stored.len()] = byte;
    }
    let mut start = PREAMBLE_BYTES;
    while let Some(head) = stored[start..].first_chunk::<8>() {
        let end = start + 8 + u32::from_le_bytes(*head.first_chunk().unwrap()) as usize;
        let sum = crc32fast::hash(&file[start + 8..end]);
        file[start..start + 8].copy_from_slice(head);
        file[end..end + 4].copy_from_slice(&sum.to_le_bytes());
        start = end + 4;
    }
    file
}

/// The stored schema, and then one frame of any entries.
fn appended(entries: &[u8]) -> Vec<u8> {
    let length = u32::from_le_bytes(*STORED[0][PREAMBLE_BYTES..].first_chunk().unwrap());
    let mut file = STORED[0][..PREAMBLE_BYTES + length as usize + 12].to_vec();
    for checked in [&(entries.len() as u32).to_le_bytes(), entries] {
        file.extend(checked);
        file.extend(crc32fast::hash(checked).to_le_bytes());
    }
    file
}

fn play(capture: &Capture, connection: usize, from: Duration) {
    let mut client = ReplicationClient::new(capture.registry(), Default::default()).unwrap();
    let mut service = NetworkService::new(Protocol::new(), Seed::insecure(1));
    service.add_module(client.module(|client| client)).unwrap();
    if service.start_replay(capture, connection).is_err() {
        return;
    }
    for frame in 0..8 {
        if frame == 3 {
            service.replay_mut().unwrap().seek(from);
        }
        let now = Duration::from_millis(400 * frame).into();
        service.receive(now);
        while service.poll(&mut client).is_some() {}
        client.update(&service);
        service.flush(now);
        assert_eq!(client.entities().count(), client.entity_count());
        for (_, pose) in client.poses() {
            let rotation = pose.rotation.to_quaternion(Axis::Y);
            assert!(pose.position.iter().chain(&rotation).all(|part| part.is_finite()));
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [choice, input @ ..] = input else { return };
    let file = match choice & 7 {
        0 => input.to_vec(),
        1 => appended(input),
        other => edited(STORED[usize::from(other & 1)], input),
    };
    let Ok(capture) = Capture::from_bytes(file) else { return };
    let profile = capture.profile(None).unwrap();
    let records_bits: u64 = profile.prefabs.iter().map(PrefabCost::bits).sum();
    assert!(records_bits + profile.stream_overhead_bits <= profile.to_client.message_bytes * 8);
    assert!(profile.intervals.len() <= 600);
    for connection in 0..capture.connections().len().min(2) {
        let time = capture.duration() / 32 * u32::from(choice >> 3);
        for entity in capture.entities(connection, time).unwrap() {
            entity
                .components
                .iter()
                .flat_map(|(_, fields)| fields)
                .for_each(|field| _ = field.value());
        }
        play(&capture, connection, time);
    }
});
