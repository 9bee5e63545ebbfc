use std::fmt;
use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use super::entry::Entry;
use super::index::{Index, Mark, Track};
use super::{CaptureError, RecordedConnection, frame};
use crate::connection::parse;
use crate::replication::Follower;
use crate::service::Side;

const CHECKED: &str = "the file was checked when it was opened";

/// A capture, checked and held in memory. It needs none of the game's code, and is cheap to clone.
///
/// Times count from its first moment. A connection is named by its place in
/// [`connections`](Self::connections).
#[derive(Clone)]
pub struct Capture {
    bytes: Arc<Vec<u8>>,
    pub(super) index: Arc<Index>,
}

impl Capture {
    /// Opens a file. One that was cut short holds all up to its last whole frame.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, CaptureError> {
        Ok(Self { index: Arc::new(Index::of(&bytes)?), bytes: Arc::new(bytes) })
    }

    /// As [`from_bytes`](Self::from_bytes). Of anything but a capture, it reads only a few bytes.
    pub fn read(mut input: impl Read) -> Result<Self, CaptureError> {
        let mut bytes = Vec::new();
        input.by_ref().take(frame::PREAMBLE_BYTES as u64).read_to_end(&mut bytes)?;
        frame::check_preamble(&bytes)?;
        input.read_to_end(&mut bytes)?;
        Self::from_bytes(bytes)
    }

    /// The time of its last moment.
    pub fn duration(&self) -> Duration {
        self.index.duration()
    }

    /// Whether it has its end, and so was not cut short.
    pub fn is_complete(&self) -> bool {
        self.index.is_complete
    }

    /// The [version](crate::Protocol::set_version) of the game that made it.
    pub fn game_version(&self) -> u32 {
        self.index.schema.game_version
    }

    /// The release of this library that made it.
    pub fn library_version(&self) -> &str {
        &self.index.schema.library_version
    }

    /// Its connections, in the order in which they began.
    pub fn connections(&self) -> &[RecordedConnection] {
        &self.index.connections
    }

    pub(super) fn track(&self, index: usize) -> Result<&Track, CaptureError> {
        let tracks = &self.index.tracks;
        tracks.get(index).ok_or(CaptureError::NoConnection { index, count: tracks.len() })
    }

    pub(super) fn time_of(&self, mark: Mark) -> Duration {
        self.index.moments[mark.moment].time
    }

    /// How many of the track's entries there are up to and including `time`.
    pub(super) fn count_until(&self, track: &Track, time: Duration) -> usize {
        track.marks.partition_point(|&mark| self.time_of(mark) <= time)
    }

    pub(super) fn entry(&self, mark: Mark) -> Entry<'_> {
        let (kind, body) = parse::record(&mut &self.bytes[mark.offset..]).expect(CHECKED);
        let tick = self.index.moments[mark.moment].server_time.tick();
        Entry::read(kind, body, tick).ok().flatten().expect(CHECKED)
    }

    /// A follower at the track's start, or at a baseline that one of its followers gave.
    pub(super) fn follower(&self, track: &Track, later: Option<&[u8]>) -> Follower {
        let follow =
            |baseline| Follower::new(&self.index.schema.registry, &track.terms.lacking, baseline);
        // Only a stream with ages of millions of years leads to a baseline that does not read back.
        follow(later.or(track.baseline.as_deref())).or_else(|_| follow(None)).expect(CHECKED)
    }

    pub(super) fn follow(&self, follower: &mut Follower, mark: Mark) {
        if let Entry::Message(_, message) = self.entry(mark)
            && message.to == Side::Client
        {
            follower.take(message.id, message.tick, message.payload, None);
        }
    }
}

impl fmt::Debug for Capture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Capture");
        fields.field("duration", &self.duration()).field("connections", &self.connections().len());
        fields.finish_non_exhaustive()
    }
}
