//! The last seconds of a capture.
//!
//! The stream of entities is coded against what came before. So a frame that leaves the window goes
//! to a follower, whose state is the baseline that a dump begins with.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Write};
use std::time::Duration;

use super::entry::{Entry, Moment, Terms};
use super::frame;
use crate::connection::parse;
use crate::replication::{Follower, Registry};
use crate::service::Side;

const OWN: &str = "the recorder wrote it";

pub(super) struct Window {
    /// The preamble and the schema.
    start: Vec<u8>,
    registry: Registry,
    length: Duration,
    /// Frames' bodies, from `first_byte` on, and each one's time and size.
    bytes: Vec<u8>,
    first_byte: usize,
    frames: VecDeque<(Duration, usize)>,
    /// The latest moment that has left, and the connections that were open at it.
    past: Moment,
    followers: BTreeMap<u64, (Terms, Follower)>,
}

impl Window {
    pub(super) fn new(start: Vec<u8>, registry: Registry, length: Duration) -> Self {
        let (bytes, frames, past, followers) = Default::default();
        Self { start, registry, length, bytes, first_byte: 0, frames, past, followers }
    }

    pub(super) fn push(&mut self, body: &[u8], time: Duration, max_bytes: usize) {
        // Moving what is kept only once a quarter as much has left makes it a few copies a byte.
        if self.first_byte > (self.bytes.len() - self.first_byte) / 4 {
            self.bytes.drain(..std::mem::take(&mut self.first_byte));
        }
        self.bytes.extend_from_slice(body);
        self.frames.push_back((time, body.len()));
        while let Some(&(oldest, size_bytes)) = self.frames.front()
            && (time - oldest > self.length || self.bytes.len() - self.first_byte > max_bytes)
        {
            self.frames.pop_front();
            self.follow(size_bytes);
        }
    }

    /// Writes a whole file.
    pub(super) fn dump(&self, mut out: impl Write) -> io::Result<()> {
        out.write_all(&self.start)?;
        let (mut framed, scratch, tick) =
            (Vec::new(), &mut Vec::new(), self.past.server_time.tick());
        let mut write_frame = |body: &[u8]| {
            framed.clear();
            frame::write(body, &mut framed);
            out.write_all(&framed)
        };
        for (&number, (terms, follower)) in &self.followers {
            let mut body = Vec::new();
            Entry::Moment(self.past).write(tick, scratch, &mut body);
            Entry::Open(number, terms.clone(), follower.baseline().as_deref())
                .write(tick, scratch, &mut body);
            write_frame(&body)?;
        }
        let mut offset = self.first_byte;
        for &(_, size_bytes) in &self.frames {
            write_frame(&self.bytes[offset..][..size_bytes])?;
            offset += size_bytes;
        }
        let mut body = Vec::new();
        Entry::End.write(tick, scratch, &mut body);
        write_frame(&body)?;
        // A buffered writer that is only dropped keeps its failure to itself.
        out.flush()
    }

    /// Moves on past the oldest frame.
    fn follow(&mut self, size_bytes: usize) {
        let mut entries = &self.bytes[self.first_byte..][..size_bytes];
        self.first_byte += size_bytes;
        while let Ok((kind, body)) = parse::record(&mut entries) {
            match Entry::read(kind, body, self.past.server_time.tick()).expect(OWN) {
                Some(Entry::Moment(moment)) => self.past = moment,
                Some(Entry::Open(number, terms, baseline)) => {
                    let follow = |baseline| Follower::new(&self.registry, &terms.lacking, baseline);
                    let follower = follow(baseline).or_else(|_| follow(None)).expect(OWN);
                    self.followers.insert(number, (terms, follower));
                }
                Some(Entry::Message(number, message)) if message.to == Side::Client => {
                    if let Some((_, follower)) = self.followers.get_mut(&number) {
                        follower.take(message.id, message.tick, message.payload, None);
                    }
                }
                Some(Entry::Close(number, _)) => drop(self.followers.remove(&number)),
                _ => {}
            }
        }
    }
}
