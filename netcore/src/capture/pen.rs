//! Gathers entries into frames, one for each moment.

use super::entry::{Carried, Entry, Link, Moment};
use super::window::Window;
use super::{CaptureError, frame};
use crate::service::{Network, Party, Side};
use crate::time::{Instant, TickTime};

/// A frame is closed early at this size, so that none outgrows its length.
const FULL_FRAME_BYTES: usize = 1 << 20;

pub(super) struct Pen {
    began_at: Option<Instant>,
    moment: Moment,
    body: Vec<u8>,
    scratch: Vec<u8>,
    max_bytes: usize,
    pub(super) frames: Frames,
    pub(super) ending: Option<Ending>,
}

pub(super) enum Frames {
    /// What is yet to be written of one file.
    Unwritten(Vec<u8>),
    Rolling(Box<Window>),
}

/// Why nothing more is recorded.
#[derive(Clone, Copy, Debug)]
pub(super) enum Ending {
    Stopped,
    Overflow,
    ProtocolChanged,
}

impl Pen {
    pub(super) fn new(frames: Frames, max_bytes: usize) -> Self {
        let (moment, body, scratch) = Default::default();
        Self { began_at: None, moment, body, scratch, max_bytes, frames, ending: None }
    }

    /// Why the capture is not all that was asked for, if it is not.
    pub(super) fn verdict(&self) -> Result<(), CaptureError> {
        match self.ending {
            None | Some(Ending::Stopped) => Ok(()),
            Some(Ending::Overflow) => Err(CaptureError::Overflow { limit_bytes: self.max_bytes }),
            Some(Ending::ProtocolChanged) => Err(CaptureError::ProtocolChanged),
        }
    }

    /// Closes the frame that is being gathered.
    pub(super) fn seal(&mut self) {
        match &mut self.frames {
            _ if self.body.is_empty() || self.ending.is_some() => {}
            Frames::Unwritten(bytes) if bytes.len() + self.body.len() > self.max_bytes => {
                self.ending = Some(Ending::Overflow);
            }
            Frames::Unwritten(bytes) => frame::write(&self.body, bytes),
            Frames::Rolling(window) => window.push(&self.body, self.moment.time, self.max_bytes),
        }
        self.body.clear();
    }

    pub(super) fn put(&mut self, network: &Network, entry: &Entry<'_>) {
        self.put_at((network.now(), network.server_time()), entry);
    }

    fn put_at(&mut self, (now, server_time): (Instant, Option<TickTime>), entry: &Entry<'_>) {
        let time = now - *self.began_at.get_or_insert(now);
        if time != self.moment.time || self.body.len() >= FULL_FRAME_BYTES {
            self.seal();
        }
        if self.body.is_empty() {
            self.moment =
                Moment { time, server_time: server_time.unwrap_or(self.moment.server_time) };
            self.write(&Entry::Moment(self.moment));
        }
        self.write(entry);
    }

    fn write(&mut self, entry: &Entry<'_>) {
        entry.write(self.moment.server_time.tick(), &mut self.scratch, &mut self.body);
    }

    /// Records what has been sent to the party, and perhaps how the link is doing.
    pub(super) fn note_connection(
        &mut self,
        network: &mut Network,
        party: Party,
        number: u64,
        with_link: bool,
    ) {
        let (at, own_tick) =
            ((network.now(), network.server_time()), network.tick().unwrap_or_default());
        let to = if party == Party::Server { Side::Server } else { Side::Client };
        network.drain_tap(party, |channel, tick, id, payload| {
            let carried = Carried { to, channel, tick: tick.unwrap_or(own_tick), id, payload };
            self.put_at(at, &Entry::Message(number, carried));
        });
        if with_link && let Some((stats, missing)) = network.link_state(party) {
            let link = Link {
                round_trip_us: stats.round_trip.as_micros() as u64,
                jitter_us: stats.jitter.as_micros() as u64,
                sent: [stats.sent.count, stats.sent.bytes, stats.lost_datagrams],
                received: [stats.received.count, stats.received.bytes, missing],
            };
            self.put_at(at, &Entry::Link(number, link));
        }
    }
}
