//! Checks a whole file once, and notes where each connection's entries lie.

use std::time::Duration;

use super::entry::{Entry, Moment, Terms};
use super::schema::FileSchema;
use super::{CaptureError, RecordedConnection, frame};
use crate::connection::parse;
use crate::replication::Follower;
use crate::replication::schema::description::Flaw;
use crate::wire::DecodeError;

#[derive(Debug)]
pub(super) struct Index {
    pub(super) schema: FileSchema,
    /// Their times count from the first.
    pub(super) moments: Vec<Moment>,
    pub(super) connections: Vec<RecordedConnection>,
    pub(super) tracks: Vec<Track>,
    pub(super) is_complete: bool,
    origin: Option<Duration>,
}

/// One connection's part of the file.
#[derive(Debug)]
pub(super) struct Track {
    number: u64,
    pub(super) terms: Terms,
    pub(super) baseline: Option<Vec<u8>>,
    /// Its messages and the samples of its link.
    pub(super) marks: Vec<Mark>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    pub(super) offset: usize,
    pub(super) moment: usize,
}

impl Index {
    pub(super) fn of(file: &[u8]) -> Result<Self, CaptureError> {
        frame::check_preamble(file)?;
        let first = frame::PREAMBLE_BYTES;
        let (body, mut offset) = frame::read(file, first)?.ok_or(CaptureError::Empty)?;
        let schema = FileSchema::read(&file[body]).map_err(|flaw| flaw.in_frame(first))?;
        let (moments, connections, tracks) = Default::default();
        let mut index =
            Self { schema, moments, connections, tracks, is_complete: false, origin: None };
        while !index.is_complete
            && let Some((body, next)) = frame::read(file, offset)?
        {
            index.add_frame(&file[body.clone()], body.end).map_err(|flaw| flaw.in_frame(offset))?;
            offset = next;
        }
        if index.is_complete && offset < file.len() {
            return Err(CaptureError::Damaged { offset, reason: "it is past the end".to_owned() });
        }
        let duration = index.duration();
        let open = index.connections.iter_mut().filter(|connection| connection.reason.is_none());
        open.for_each(|connection| connection.end = duration);
        Ok(index)
    }

    pub(super) fn duration(&self) -> Duration {
        self.moments.last().map_or(Duration::ZERO, |moment| moment.time)
    }

    fn add_frame(&mut self, mut entries: &[u8], end: usize) -> Result<(), Flaw> {
        while !entries.is_empty() {
            let offset = end - entries.len();
            let (kind, body) = parse::record(&mut entries)?;
            let tick = self.moments.last().map(|moment| moment.server_time.tick());
            match Entry::read(kind, body, tick.unwrap_or_default())? {
                Some(entry) => self.add(entry, offset)?,
                None => Flaw::skip(kind)?,
            }
        }
        Ok(())
    }

    fn add(&mut self, entry: Entry<'_>, offset: usize) -> Result<(), DecodeError> {
        let now = self.duration();
        match entry {
            _ if self.is_complete => return Err(DecodeError::Invalid("entry: it is past the end")),
            Entry::End => self.is_complete = true,
            Entry::Moment(moment) => {
                let time = moment.time.checked_sub(*self.origin.get_or_insert(moment.time));
                let time = time.filter(|&time| time >= now).ok_or(DecodeError::Invalid("time"))?;
                self.moments.push(Moment { time, ..moment });
            }
            _ if self.moments.is_empty() => {
                return Err(DecodeError::Invalid("entry: it has no time"));
            }
            Entry::Open(number, terms, baseline) => self.open(number, terms, baseline)?,
            Entry::Message(number, _) | Entry::Link(number, _) => {
                let (place, moment) = (self.place(number)?, self.moments.len() - 1);
                self.tracks[place].marks.push(Mark { offset, moment });
            }
            Entry::Close(number, reason) => {
                let place = self.place(number)?;
                (self.connections[place].end, self.connections[place].reason) = (now, Some(reason));
            }
        }
        Ok(())
    }

    fn open(
        &mut self,
        number: u64,
        terms: Terms,
        baseline: Option<&[u8]>,
    ) -> Result<(), DecodeError> {
        if self.tracks.last().is_some_and(|last| last.number >= number) {
            return Err(DecodeError::Invalid("connection"));
        }
        if baseline.is_some() {
            Follower::new(&self.schema.registry, &terms.lacking, baseline)?;
        }
        let (Terms { recorded_by, client, tick_rate, .. }, start) =
            (terms.clone(), self.duration());
        let (end, reason) = (start, None);
        self.connections.push(RecordedConnection {
            recorded_by,
            client,
            tick_rate,
            start,
            end,
            reason,
        });
        let baseline = baseline.map(<[u8]>::to_vec);
        self.tracks.push(Track { number, terms, baseline, marks: Vec::new() });
        Ok(())
    }

    /// Where the open connection with this number is.
    fn place(&self, number: u64) -> Result<usize, DecodeError> {
        let place = self.tracks.binary_search_by_key(&number, |track| track.number).ok();
        let open = place.filter(|&place| self.connections[place].reason.is_none());
        open.ok_or(DecodeError::Invalid("connection"))
    }
}
