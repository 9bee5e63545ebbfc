//! Reading and writing traces, good and bad.

use std::io::{Cursor, Write};

use flate2::{Compression, write::GzEncoder};
use netcore_city::{
    Frame, Kind, Light, Row, TraceError, TraceHeader, TraceReader, TraceWriter, World,
};
use netcore_test_support::{allocations_during, live_bytes};

use crate::{city_of, frames};

fn encode(run: &[Frame], tick_count: Option<u32>) -> Vec<u8> {
    let header = TraceHeader { tick_rate_hz: 20, tick_count, light_count: run[0].lights.len() };
    let mut writer = TraceWriter::new("out", Vec::new(), header).unwrap();
    run.iter().for_each(|frame| writer.write_frame(frame).unwrap());
    writer.finish().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Opens the bytes as a file, and gives an error without the file's name, which it must begin with.
fn open(bytes: &[u8]) -> Result<TraceReader, String> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    let prefix = format!("{}: ", file.path().display());
    TraceReader::open(file.path())
        .map_err(|error| error.to_string().strip_prefix(&prefix).unwrap().to_owned())
}

fn small_frame() -> Frame {
    let car = Row {
        id: 7,
        model: 3,
        braking: true,
        position: [1.0, 2.0, -2.0],
        yaw_degrees: 90.0,
        ..Row::default()
    };
    let walker = Row { id: 258, kind: Kind::Pedestrian, speed_m_s: 1.5, ..Row::default() };
    Frame { rows: vec![car, walker], lights: vec![Light::Green, Light::Off] }
}

fn small_trace() -> Vec<u8> {
    encode(&[small_frame(), small_frame()], Some(2))
}

#[test]
fn the_bytes_are_as_documented() {
    let expected: [&[u8]; 5] = [
        b"CTR1\x14\0\0\0\x01\0\0\0\x02\0\0\0",
        b"\x02\0\0\0",
        b"\x07\0\0\0\0\x03\x01\0\0\0\x80\x3f\0\0\0\x40\0\0\0\xc0\0\0\xb4\x42\0\0\0\0",
        b"\x02\x01\0\0\x01\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\xc0\x3f",
        b"\x02\x04",
    ];
    assert_eq!(encode(&[small_frame()], Some(1)), expected.concat());
}

#[test]
fn a_recording_plays_back_exactly_however_it_is_stored() {
    let run = frames(&mut city_of(500, 1), 30);
    let plain = encode(&run, Some(30));
    let in_two_members = [gzip(&plain[..1001]), gzip(&plain[1001..])].concat();
    for bytes in [gzip(&plain), in_two_members, encode(&run, None), plain] {
        let mut reader = open(&bytes).unwrap();
        assert_eq!(
            (reader.tick_rate_hz(), reader.tick_count(), reader.light_count()),
            (20, Some(30), run[0].lights.len())
        );
        assert!(frames(&mut reader, 99) == run);
        assert_eq!(reader.next_frame().unwrap(), None);
    }
}

#[test]
fn playing_a_file_allocates_nothing() {
    let mut run = frames(&mut city_of(500, 1), 30);
    run[0].rows.clear();
    let mut reader = open(&gzip(&encode(&run, Some(30)))).unwrap();
    assert_eq!(
        allocations_during(|| (0..30).for_each(|_| assert!(reader.next_frame().unwrap().is_some()))),
        0
    );
}

#[test]
fn a_file_cut_at_any_byte_is_refused_on_opening() {
    for bytes in [small_trace(), gzip(&small_trace())] {
        for length in 2..bytes.len() {
            let message = open(&bytes[..length]).unwrap_err();
            assert!(message.ends_with("the trace is cut short"), "at {length} bytes: {message}");
        }
    }
}

#[test]
fn a_missing_file_and_a_folder_are_named() {
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path().join("absent.ctr"), folder.path().to_owned()] {
        let message = TraceReader::open(&path).unwrap_err().to_string();
        assert!(
            message.starts_with(&format!("{}: cannot read the trace: ", path.display())),
            "{message}"
        );
    }
}

#[test]
fn each_fault_has_its_own_line() {
    let cases: [(usize, &[u8], &str); 11] = [
        (0, b"PK", "not a CTR1 trace"),
        (4, &[0], "the tick rate is 0, outside 1 to 1000"),
        (8, &[1], "the trace goes on after the 1 ticks that its header promises"),
        (8, &[255; 4], "tick 2: the trace is cut short"),
        (12, &[255; 4], "the light count is 4294967295, outside 0 to 1000000"),
        (16, &[255; 4], "tick 0: the row count is 4294967295, outside 0 to 1000000"),
        (24, &[2], "tick 0: a row's kind is 2, outside 0 to 1"),
        (26, &[2], "tick 0: a row's braking byte is 2, outside 0 to 1"),
        (28, &[255; 4], "tick 0: id 7 has a position, yaw or speed that is not finite"),
        (48, &[7, 0], "tick 0: id 7 is repeated or out of order"),
        (139, &[5], "tick 1: a light's state is 5, outside 0 to 4"),
    ];
    for (offset, patch, expected) in cases {
        let mut bytes = small_trace();
        bytes[offset..][..patch.len()].copy_from_slice(patch);
        assert_eq!(open(&bytes).unwrap_err(), expected);
    }
    assert_eq!(open(&encode(&[small_frame()], None)[..16]).unwrap_err(), "the trace has no ticks");
}

#[test]
fn a_wrong_gzip_checksum_is_found_on_opening() {
    let mut bytes = gzip(&small_trace());
    let checksum = bytes.len() - 8;
    bytes[checksum] ^= 1;
    assert!(open(&bytes).unwrap_err().contains("checksum"));
}

#[test]
fn a_false_count_takes_no_memory() {
    let mut bytes = small_trace()[..76].to_vec();
    bytes[16..20].copy_from_slice(&1_000_000u32.to_le_bytes());
    let mut reader = TraceReader::from_stream("pipe", Cursor::new(bytes)).unwrap();
    let before = live_bytes();
    assert_eq!(
        reader.next_frame().unwrap_err().to_string(),
        "pipe: tick 0: the trace is cut short"
    );
    assert!(live_bytes() - before < 1024);
}

#[test]
fn the_writer_refuses_a_bad_frame_whole() {
    let header = TraceHeader { tick_rate_hz: 20, tick_count: Some(2), light_count: 2 };
    let message = |result: Result<(), TraceError>| result.unwrap_err().to_string();
    let mut writer = TraceWriter::new("out", Vec::new(), header).unwrap();
    let mut unsorted = small_frame();
    unsorted.rows.reverse();
    assert_eq!(
        message(writer.write_frame(&unsorted)),
        "out: tick 0: id 7 is repeated or out of order"
    );
    assert_eq!(
        message(writer.write_frame(&Frame::default())),
        "out: tick 0: the frame has 0 lights, but the header says 2"
    );
    (0..2).for_each(|_| writer.write_frame(&small_frame()).unwrap());
    assert!(message(writer.write_frame(&small_frame())).contains("goes on after the 2 ticks"));
    assert_eq!(writer.finish().unwrap(), small_trace());

    let unfinished = TraceWriter::new("out", Vec::new(), header).unwrap().finish();
    assert_eq!(message(unfinished.map(drop)), "out: tick 0: the trace is cut short");
}
