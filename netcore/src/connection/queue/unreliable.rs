use crate::connection::packet::{ChunkId, Frame, FrameWriter};
use crate::connection::{Channel, parse};
use crate::prefetch::prefetch_line;

/// Grown from nothing, the queue would allocate for a rare long input packet minutes into a game.
const FIRST_BYTES: usize = 1200;

/// Unreliable and sequenced messages, from their send to the next flush.
#[derive(Debug, Default)]
pub(crate) struct UnreliableQueue {
    records: Vec<u8>,
    runs: Vec<QueuedRun>,
    written_bytes: usize,
    written_runs: usize,
}

#[derive(Clone, Copy, Debug)]
struct QueuedRun {
    channel: Channel,
    tick: u32,
    end: u32,
    /// Set for a message whose sender wants to know what became of it.
    token: Option<u32>,
}

impl UnreliableQueue {
    #[inline]
    pub(crate) fn prefetch(&self) {
        prefetch_line(self.records.as_ptr());
        prefetch_line(self.records.as_ptr().wrapping_add(64));
        prefetch_line(self.runs.as_ptr());
    }

    pub(crate) fn queued_bytes(&self) -> usize {
        self.records.len() - self.written_bytes
    }

    #[inline]
    pub(crate) fn push(&mut self, channel: Channel, tick: u32, record: &[u8], token: Option<u32>) {
        if self.records.is_empty() {
            self.records.reserve(FIRST_BYTES);
        }
        self.records.extend_from_slice(record);
        let end = self.records.len() as u32;
        match self.runs.last_mut() {
            Some(run)
                if run.channel == channel && run.tick == tick && run.token.or(token).is_none() =>
            {
                run.end = end
            }
            _ => self.runs.push(QueuedRun { channel, tick, end, token }),
        }
    }

    /// Moves as many messages into the packet as fit, in order, and names those with a token.
    pub(crate) fn write(&mut self, packet: &mut FrameWriter<'_>, mut track: impl FnMut(ChunkId)) {
        while let Some(&QueuedRun { channel, tick, end, token }) = self.runs.get(self.written_runs)
        {
            let waiting = &self.records[self.written_bytes..end as usize];
            let records = whole_records(waiting, packet.room_for_records(tick));
            if records.is_empty() || !packet.push_at(tick, Frame::Records { channel, records }) {
                return;
            }
            if let Some(token) = token {
                track(ChunkId { channel, sequence: token.into() });
            }
            self.written_bytes += records.len();
            if records.len() < waiting.len() {
                return;
            }
            self.written_runs += 1;
        }
    }

    /// Drops the next message, which fits in no packet.
    pub(crate) fn skip(&mut self) {
        let mut rest = &self.records[self.written_bytes..];
        if parse::record(&mut rest).is_ok() {
            self.written_bytes = self.records.len() - rest.len();
            self.written_runs +=
                usize::from(self.runs[self.written_runs].end as usize == self.written_bytes);
        }
    }

    pub(crate) fn unwritten_tokens(&self) -> impl Iterator<Item = u32> {
        self.runs[self.written_runs..].iter().filter_map(|run| run.token)
    }

    /// Empties the queue, and returns how many messages were never written.
    pub(crate) fn clear(&mut self) -> u64 {
        let mut rest = &self.records[self.written_bytes..];
        let unwritten = std::iter::from_fn(|| parse::record(&mut rest).ok()).count();
        self.records.clear();
        self.runs.clear();
        (self.written_bytes, self.written_runs) = (0, 0);
        unwritten as u64
    }
}

/// The longest front part of `records` that ends between two and is at most `limit_bytes`.
fn whole_records(records: &[u8], limit_bytes: usize) -> &[u8] {
    let Some(mut rest) = records.get(..limit_bytes) else { return records };
    let mut length = 0;
    while parse::record(&mut rest).is_ok() {
        length = limit_bytes - rest.len();
    }
    &records[..length]
}
