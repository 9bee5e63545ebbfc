//! Files that are cut, damaged, or from a later release.

use netcore::capture::CaptureError;

use super::*;

const PREAMBLE_BYTES: usize = 12;
const STORED: &[u8] = include_bytes!("../../../../protocol/vectors/capture.ncap");
const STORED_ROLLING: &[u8] = include_bytes!("../../../../protocol/vectors/capture-rolling.ncap");

/// Each frame's offset and body, as protocol/capture.md has them.
fn frames(file: &[u8]) -> Vec<(usize, Vec<u8>)> {
    let (mut offset, mut frames) = (PREAMBLE_BYTES, Vec::new());
    while offset < file.len() {
        let length = u32::from_le_bytes(*file[offset..].first_chunk().unwrap()) as usize;
        frames.push((offset, file[offset + 8..][..length].to_vec()));
        offset += length + 12;
    }
    frames
}

fn edited(file: &[u8], edit: impl FnOnce(&mut Vec<Vec<u8>>)) -> Result<Capture, CaptureError> {
    let mut bodies = frames(file).into_iter().map(|(_, body)| body).collect();
    edit(&mut bodies);
    let mut out = file[..PREAMBLE_BYTES].to_vec();
    for body in bodies {
        for checked in [&(body.len() as u32).to_le_bytes()[..], &body] {
            out.extend(checked);
            out.extend(crc32fast::hash(checked).to_le_bytes());
        }
    }
    Capture::from_bytes(out)
}

#[test]
fn a_file_cut_anywhere_holds_its_whole_frames() {
    let file = traffic_file(perfect(), secs(1));
    let (whole, frames) = (open(file.clone()), frames(&file));
    let all = Vec::from_iter(whole.messages(0).unwrap());
    for length in 0..file.len() {
        let outcome = Capture::read(&file[..length]);
        let Some(&(boundary, _)) = frames[1..].iter().rfind(|(offset, _)| *offset <= length) else {
            assert!(matches!(outcome, Err(CaptureError::Empty)), "{length}");
            continue;
        };
        let (cut, clean) = (outcome.unwrap(), open(file[..boundary].to_vec()));
        let [messages, expected] =
            [&cut, &clean].map(|each| Vec::from_iter(each.messages(0).into_iter().flatten()));
        assert!(!cut.is_complete() && messages == expected && all.starts_with(&messages));
        assert!(length + 1 < file.len() || messages.len() + 1 >= all.len());
    }
    let mut viewer = Viewer::of(&open(file[..file.len() * 4 / 5].to_vec()), 0, &registry());
    viewer.finish();
    assert_eq!(viewer.client.entity_count(), 12);
}

#[test]
fn any_changed_byte_is_an_error_that_names_its_frame() {
    let file = traffic_file(perfect(), ms(500));
    let frames = frames(&file);
    for place in 0..file.len() {
        let mut damaged = file.clone();
        damaged[place] ^= 2 << (place % 7);
        match (place, Capture::from_bytes(damaged).unwrap_err()) {
            (0..8, CaptureError::NotACapture) | (8..12, CaptureError::TooNew { .. }) => {}
            (_, CaptureError::Damaged { offset, .. }) => {
                assert_eq!(offset, frames.iter().rfind(|(start, _)| *start <= place).unwrap().0);
            }
            other => panic!("{other:?}"),
        }
    }
    assert!(matches!(Capture::read(std::io::repeat(0)), Err(CaptureError::NotACapture)));
    assert!(matches!(Capture::from_bytes(file.repeat(2)), Err(CaptureError::Damaged { .. })));
}

fn take_varint(input: &mut &[u8]) -> usize {
    let length = input.iter().position(|byte| byte & 0x80 == 0).unwrap() + 1;
    let bytes = input.split_off(..length).unwrap();
    bytes.iter().rev().fold(0, |number, byte| number << 7 | usize::from(byte & 0x7f))
}

/// Copies a number, and returns it.
fn copy_varint(input: &mut &[u8], out: &mut Vec<u8>) -> usize {
    let before = *input;
    let number = take_varint(input);
    out.extend(&before[..before.len() - input.len()]);
    number
}

/// Copies a run with bytes appended to it. `copy_start` may copy the first of its content.
fn grow_run(
    input: &mut &[u8],
    out: &mut Vec<u8>,
    copy_start: impl FnOnce(&mut &[u8], &mut Vec<u8>),
) {
    let length = take_varint(input);
    let (mut rest, mut content) = (input.split_off(..length).unwrap(), Vec::new());
    copy_start(&mut rest, &mut content);
    content.extend([rest, &[0xee; 3]].concat());
    let mut length = content.len();
    while length > 0x7f {
        out.push(length as u8 | 0x80);
        length >>= 7;
    }
    out.push(length as u8);
    out.extend(content);
}

fn grow_definition(input: &mut &[u8], out: &mut Vec<u8>) {
    let is_component = copy_varint(input, out) >> 16 == 1;
    out.extend(input.split_off(..8).unwrap());
    grow_run(input, out, |input, out| {
        copy_varint(input, out);
        let name_bytes = copy_varint(input, out);
        out.extend(input.split_off(..name_bytes).unwrap());
        if is_component {
            (0..copy_varint(input, out)).for_each(|_| grow_run(input, out, |_, _| {}));
        }
    });
}

fn grow_open(input: &mut &[u8], out: &mut Vec<u8>) {
    (0..5).for_each(|_| _ = copy_varint(input, out));
    (0..copy_varint(input, out)).for_each(|_| _ = copy_varint(input, out));
    if input[0] != 0 {
        grow_run(input, out, |_, _| {});
    }
}

#[test]
fn bytes_after_any_entry_definition_field_or_baseline_and_entries_from_64_up_are_skipped() {
    for file in [STORED, STORED_ROLLING] {
        let grown = edited(file, |bodies| {
            for body in bodies {
                let (input, mut out) = (&mut &body[..], Vec::new());
                while !input.is_empty() {
                    match copy_varint(input, &mut out) {
                        2 => grow_run(input, &mut out, grow_definition),
                        4 => grow_run(input, &mut out, grow_open),
                        _ => grow_run(input, &mut out, |_, _| {}),
                    }
                    out.extend([64, 2, 1, 2]);
                }
                *body = out;
            }
        });
        let [grown, plain] = [grown.unwrap(), open(file.to_vec())].map(|capture| {
            let entities = capture.entities(0, capture.duration()).unwrap();
            (capture.connections().to_vec(), capture.profile(None).unwrap(), entities)
        });
        assert_eq!(grown, plain);
    }
}

#[test]
fn what_only_a_later_release_can_read_is_too_new_and_not_damaged() {
    let too_new = |edit: &dyn Fn(&mut Vec<Vec<u8>>)| match edited(STORED, edit).unwrap_err() {
        CaptureError::TooNew { feature, number } => format!("{feature} {number}"),
        other => panic!("{other}"),
    };
    assert_eq!(too_new(&|bodies| bodies[2].extend([63, 0])), "an entry of kind 63");
    assert_eq!(too_new(&|bodies| bodies[0][2] = 99), "wire version 99");

    for (name, distance, expected) in [
        ("Lights", -2, "strategy 99"),
        ("brake", 5, "audience 99"),
        ("brake", 7, "a field of kind 99"),
        ("drone", -2, "motion 99"),
        // The last byte of its key, which the layout and a length follow.
        ("drone", -12, "a definition of kind 24"),
    ] {
        let change = |bodies: &mut Vec<Vec<u8>>| {
            let place = bodies[0].windows(name.len()).position(|bytes| bytes == name.as_bytes());
            bodies[0][place.unwrap().wrapping_add_signed(distance)] = 99;
        };
        assert_eq!(too_new(&change), expected);
    }
}

#[test]
fn a_file_that_breaks_the_rules_is_damaged() {
    let file = traffic_file(perfect(), secs(1));
    let reason = |edit: fn(&mut Vec<Vec<u8>>)| match edited(&file, edit).unwrap_err() {
        CaptureError::Damaged { reason, .. } => reason,
        other => panic!("{other}"),
    };
    assert!(reason(|bodies| bodies.swap(2, 3)).contains("time"));
    assert!(reason(|bodies| drop(bodies.remove(1))).contains("connection"));
    assert!(reason(|bodies| drop(bodies.remove(0))).contains("header"));
    assert!(reason(|bodies| bodies[0][2] = 0).contains("wire version"));
}
