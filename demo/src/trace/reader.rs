//! Streams a trace, one frame in memory at a time.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use super::error::Fault;
use super::format::{MAGIC, check_row_count, check_rows, decode_light, decode_row};
use super::{TraceError, TraceHeader};
use crate::{Frame, World};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const BUFFER_BYTES: usize = 64 << 10;

/// Plays a `CTR1` trace, gzipped or not.
///
/// ```
/// use netcore_city::{Frame, TraceHeader, TraceReader, TraceWriter, World};
///
/// let header = TraceHeader { tick_rate_hz: 20, tick_count: Some(1), light_count: 0 };
/// let mut writer = TraceWriter::new("memory", Vec::new(), header)?;
/// writer.write_frame(&Frame::default())?;
///
/// let mut reader = TraceReader::from_stream("memory", std::io::Cursor::new(writer.finish()?))?;
/// assert_eq!(reader.next_frame()?, Some(&Frame::default()));
/// assert_eq!(reader.next_frame()?, None);
/// # Ok::<(), netcore_city::TraceError>(())
/// ```
pub struct TraceReader {
    name: String,
    source: Box<dyn BufRead + Send>,
    header: TraceHeader,
    ticks_read: u32,
    frame: Frame,
}

impl TraceReader {
    /// Opens a file and reads it through once, so that any fault shows before a run starts.
    ///
    /// The tick count is then always known, and playing allocates nothing.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, TraceError> {
        let name = path.as_ref().display().to_string();
        let unreadable = |error| Fault::Unreadable(error).at(&name, None);
        let mut file = File::open(path.as_ref()).map_err(unreadable)?;

        let mut trial = Self::from_stream(&name, file.try_clone().map_err(unreadable)?)?;
        while trial.next_frame()?.is_some() {}
        if trial.ticks_read == 0 {
            return Err(Fault::NoTicks.at(&name, None));
        }

        file.rewind().map_err(|_| Fault::NotRewindable.at(&name, None))?;
        let mut reader = Self::from_stream(&name, file)?;
        reader.header.tick_count = Some(trial.ticks_read);
        reader.frame = trial.frame;
        Ok(reader)
    }

    /// Reads a stream, such as a pipe, whose faults show only as they are reached. Errors carry `name`.
    pub fn from_stream(name: &str, stream: impl Read + Send + 'static) -> Result<Self, TraceError> {
        let begin = || {
            let mut source = decompressed(stream)?;
            let header = read_header(&mut source)?;
            Ok(Self {
                name: name.to_owned(),
                source,
                header,
                ticks_read: 0,
                frame: Frame::default(),
            })
        };
        begin().map_err(|fault: Fault| fault.at(name, None))
    }

    /// Reads the next frame. Returns `false` at the end.
    fn advance(&mut self) -> Result<bool, Fault> {
        // At the end of a gzip stream, this also checks its checksum.
        let ended = self.source.fill_buf()?.is_empty();
        match self.header.tick_count {
            Some(count) if count == self.ticks_read && !ended => return Err(Fault::TooLong(count)),
            Some(count) if count > self.ticks_read => {}
            _ if ended => return Ok(false),
            _ => {}
        }
        let row_count = u32::from_le_bytes(read_array(&mut self.source)?) as usize;
        check_row_count(row_count)?;
        read_records(&mut self.source, row_count, &mut self.frame.rows, decode_row)?;
        check_rows(&self.frame.rows)?;
        read_records(
            &mut self.source,
            self.header.light_count,
            &mut self.frame.lights,
            decode_light,
        )?;
        self.ticks_read = self.ticks_read.saturating_add(1);
        Ok(true)
    }
}

impl World for TraceReader {
    fn tick_rate_hz(&self) -> u32 {
        self.header.tick_rate_hz
    }

    fn tick_count(&self) -> Option<u32> {
        self.header.tick_count
    }

    fn light_count(&self) -> usize {
        self.header.light_count
    }

    fn next_frame(&mut self) -> Result<Option<&Frame>, TraceError> {
        let advanced = self.advance().map_err(|fault| {
            let within_ticks = self.header.tick_count != Some(self.ticks_read);
            fault.at(&self.name, within_ticks.then_some(self.ticks_read))
        })?;
        Ok(advanced.then_some(&self.frame))
    }
}

impl fmt::Debug for TraceReader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("TraceReader").field(&self.name).field(&self.header).finish()
    }
}

fn decompressed(mut stream: impl Read + Send + 'static) -> io::Result<Box<dyn BufRead + Send>> {
    let start = read_up_to(&mut stream, GZIP_MAGIC.len())?;
    let gzipped = start == GZIP_MAGIC;
    let whole = BufReader::with_capacity(BUFFER_BYTES, io::Cursor::new(start).chain(stream));
    Ok(if gzipped {
        Box::new(BufReader::with_capacity(BUFFER_BYTES, MultiGzDecoder::new(whole)))
    } else {
        Box::new(whole)
    })
}

fn read_header(source: &mut impl Read) -> Result<TraceHeader, Fault> {
    if !MAGIC.starts_with(&read_up_to(source, MAGIC.len())?) {
        return Err(Fault::WrongMagic);
    }
    TraceHeader::decode(&read_array(source)?)
}

/// Grows `records` only as their bytes arrive, so a false count costs no memory.
fn read_records<T, const BYTES: usize>(
    source: &mut impl BufRead,
    count: usize,
    records: &mut Vec<T>,
    decode: impl Fn(&[u8; BYTES]) -> Result<T, Fault>,
) -> Result<(), Fault> {
    records.clear();
    while records.len() < count {
        let buffered = source.fill_buf()?.as_chunks().0;
        let taken = buffered.len().min(count - records.len());
        for bytes in &buffered[..taken] {
            records.push(decode(bytes)?);
        }
        source.consume(taken * BYTES);
        if taken == 0 {
            // This record straddles the end of the buffer.
            records.push(decode(&read_array(source)?)?);
        }
    }
    Ok(())
}

fn read_array<const BYTES: usize>(source: &mut impl Read) -> io::Result<[u8; BYTES]> {
    let mut bytes = [0; BYTES];
    source.read_exact(&mut bytes).map(|()| bytes)
}

fn read_up_to(source: &mut impl Read, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(count as u64).read_to_end(&mut bytes).map(|_| bytes)
}
