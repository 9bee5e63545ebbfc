use crate::connection::Channel;

/// Copies of what a connection has queued since the last flush, which its queues' caps bound.
///
/// Each connection has its own, since connections are written to on several threads.
#[derive(Debug, Default)]
pub(super) struct Tap {
    /// The connection already had entities, which the capture has missed.
    pub(super) began_late: bool,
    /// Each record's channel, tick and length.
    labels: Vec<(Channel, u32, usize)>,
    records: Vec<u8>,
}

impl Tap {
    #[cold]
    pub(super) fn push(&mut self, channel: Channel, tick: u32, record: &[u8]) {
        self.labels.push((channel, tick, record.len()));
        self.records.extend_from_slice(record);
    }

    pub(super) fn drain(&mut self, mut take: impl FnMut(Channel, u32, &[u8])) {
        let mut start = 0;
        for (channel, tick, length) in self.labels.drain(..) {
            take(channel, tick, &self.records[start..][..length]);
            start += length;
        }
        self.records.clear();
    }
}
