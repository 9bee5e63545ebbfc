//! What a game calls to make a capture.

use std::any::Any;
use std::io::{self, Write};

use super::pen::Frames;
use super::recorder::Recorder;
use super::{CaptureConfig, CaptureError};
use crate::service::Network;

/// Making a [capture](crate::capture). It holds every message in the clear, but no key or ticket.
impl Network {
    /// Begins to record, through stops and starts. Add every module first.
    ///
    /// On a connection that is already up, the server sends all its entities once more.
    pub fn start_capture(&mut self, config: CaptureConfig) -> Result<(), CaptureError> {
        if self.is_capturing() {
            return Err(CaptureError::AlreadyCapturing);
        }
        self.witness = Some(Box::new(Recorder::start(&config, self)?));
        Ok(())
    }

    /// Whether a capture has been started, and not stopped.
    pub fn is_capturing(&self) -> bool {
        self.witness.is_some()
    }

    /// Appends what is new since the last call, so call it after each flush. A rolling capture has
    /// nothing to append until it stops.
    ///
    /// If `out` fails, what it did not take waits for the next call.
    pub fn write_capture(&mut self, out: impl Write) -> Result<(), CaptureError> {
        self.with_recorder(|recorder, network| match recorder.pen.frames {
            Frames::Rolling(_) => recorder.pen.verdict(),
            Frames::Unwritten(_) => write_so_far(recorder, network, out),
        })
    }

    /// Writes a whole file of what a [rolling](CaptureConfig::rolling) capture holds, and rolls on.
    ///
    /// Any other capture gives [`NotRolling`](CaptureError::NotRolling).
    pub fn dump_capture(&mut self, out: impl Write) -> Result<(), CaptureError> {
        self.with_recorder(|recorder, network| match recorder.pen.frames {
            Frames::Rolling(_) => write_so_far(recorder, network, out),
            Frames::Unwritten(_) => Err(CaptureError::NotRolling),
        })
    }

    /// Ends the capture, and writes the rest of its file. For a rolling capture that is all of it.
    ///
    /// If `out` fails, nothing more is recorded, but the rest waits for another call. To drop it,
    /// pass [`io::sink`].
    pub fn stop_capture(&mut self, mut out: impl Write) -> Result<(), CaptureError> {
        let verdict = self.with_recorder(|recorder, network| {
            recorder.stop(network);
            write(&mut recorder.pen.frames, &mut out)?;
            out.flush()?;
            Ok(recorder.pen.verdict())
        })?;
        self.witness = None;
        verdict
    }

    fn with_recorder<T>(
        &mut self,
        work: impl FnOnce(&mut Recorder, &mut Self) -> Result<T, CaptureError>,
    ) -> Result<T, CaptureError> {
        let mut witness = self.witness.take().ok_or(CaptureError::NotCapturing)?;
        let any: &mut dyn Any = &mut *witness;
        let outcome = work(any.downcast_mut().expect("only a recorder is a witness"), self);
        self.witness = Some(witness);
        outcome
    }
}

fn write_so_far(
    recorder: &mut Recorder,
    network: &mut Network,
    out: impl Write,
) -> Result<(), CaptureError> {
    recorder.note_connections(network, false);
    recorder.pen.seal();
    write(&mut recorder.pen.frames, out)?;
    recorder.pen.verdict()
}

fn write(frames: &mut Frames, mut out: impl Write) -> io::Result<()> {
    let bytes = match frames {
        Frames::Rolling(window) => return window.dump(out),
        Frames::Unwritten(bytes) => bytes,
    };
    let mut written = 0;
    let outcome = loop {
        if written == bytes.len() {
            break Ok(());
        }
        match out.write(&bytes[written..]) {
            Ok(0) => break Err(io::ErrorKind::WriteZero.into()),
            Ok(count) => written += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => break Err(error),
        }
    };
    bytes.drain(..written);
    outcome
}
