//! Files that are cut, damaged, or from a later release.

use netcore::capture::CaptureError;

use super::*;

const PREAMBLE_BYTES: usize = 12;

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

#[test]
fn what_a_later_release_adds_is_skipped_or_refused() {
    let file = traffic_file(perfect(), secs(1));
    let grown = edited(&file, |bodies| {
        for body in bodies {
            // The header and the moments are short, and come first.
            body.insert(2 + usize::from(body[1]), 0xee);
            body[1] += 1;
            body.extend([64, 2, 1, 2]);
        }
    });
    assert_eq!(grown.unwrap().profile(None).unwrap(), open(file.clone()).profile(None).unwrap());

    let refusal = |edit: fn(&mut Vec<Vec<u8>>)| edited(&file, edit).unwrap_err().to_string();
    assert!(refusal(|bodies| bodies[2].extend([63, 0])).ends_with("it has an entry of kind 63"));
    assert!(refusal(|bodies| bodies[0][2] = 99).ends_with("it has wire version 99"));
    assert!(refusal(|bodies| bodies.swap(2, 3)).contains("time"));
    assert!(refusal(|bodies| drop(bodies.remove(1))).contains("connection"));
    assert!(refusal(|bodies| drop(bodies.remove(0))).contains("header"));
}
