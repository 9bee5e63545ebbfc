//! Writes a trace, one frame at a time.

use std::io::Write;

use super::error::Fault;
use super::format::{check_row_count, check_rows, encode_row};
use super::{TraceError, TraceHeader};
use crate::Frame;

/// Writes an uncompressed `CTR1` trace. For a gzipped one, give it a gzip encoder to write to.
///
/// Each frame is one write and a flush, so a reader on a pipe sees it at once. A frame that a
/// [`TraceReader`](crate::TraceReader) would refuse is refused whole.
#[derive(Debug)]
pub struct TraceWriter<W> {
    name: String,
    sink: W,
    header: TraceHeader,
    ticks_written: u32,
    bytes: Vec<u8>,
}

impl<W: Write> TraceWriter<W> {
    /// Writes the header. Errors carry `name`.
    pub fn new(name: &str, sink: W, header: TraceHeader) -> Result<Self, TraceError> {
        let bytes = header.encode().concat();
        let mut writer = Self { name: name.to_owned(), sink, header, ticks_written: 0, bytes };
        header
            .checked()
            .and_then(|_| writer.write_bytes())
            .map_err(|fault| fault.at(name, None))?;
        Ok(writer)
    }

    /// Writes the next tick.
    pub fn write_frame(&mut self, frame: &Frame) -> Result<(), TraceError> {
        let written = self.encode(frame).and_then(|()| self.write_bytes());
        written.map_err(|fault| fault.at(&self.name, Some(self.ticks_written)))?;
        self.ticks_written = self.ticks_written.saturating_add(1);
        Ok(())
    }

    /// Gives the sink back, or an error if the header promised more ticks.
    pub fn finish(self) -> Result<W, TraceError> {
        if self.header.tick_count.is_some_and(|count| count > self.ticks_written) {
            return Err(Fault::CutShort.at(&self.name, Some(self.ticks_written)));
        }
        Ok(self.sink)
    }

    fn encode(&mut self, frame: &Frame) -> Result<(), Fault> {
        if self.header.tick_count == Some(self.ticks_written) {
            return Err(Fault::TooLong(self.ticks_written));
        }
        if frame.lights.len() != self.header.light_count {
            return Err(Fault::LightCount {
                found: frame.lights.len(),
                expected: self.header.light_count,
            });
        }
        check_row_count(frame.rows.len())?;
        check_rows(&frame.rows)?;
        self.bytes.clear();
        self.bytes.extend((frame.rows.len() as u32).to_le_bytes());
        for row in &frame.rows {
            self.bytes.extend_from_slice(encode_row(row).as_flattened());
        }
        self.bytes.extend(frame.lights.iter().map(|&light| light as u8));
        Ok(())
    }

    fn write_bytes(&mut self) -> Result<(), Fault> {
        self.sink.write_all(&self.bytes).and_then(|()| self.sink.flush()).map_err(Fault::Unwritable)
    }
}
