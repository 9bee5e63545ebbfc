//! `--capture`: keeps a file in step with a service's capture.

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use netcore::Network;
use netcore::capture::CaptureConfig;

use crate::Result;
use crate::cli::positive;

#[derive(Debug, Args)]
pub(crate) struct CaptureOptions {
    /// Record the stream, for `city replay` and `netcore-profile`; in the demo, one client's
    #[arg(long, value_name = "FILE")]
    capture: Option<PathBuf>,
    /// Keep only this much of it in memory, and write that at the end
    #[arg(long, value_name = "S", value_parser = positive, requires = "capture")]
    capture_last_s: Option<f64>,
}

/// The file, its name, and whether it is written only at the end.
#[derive(Default)]
pub(crate) struct Recording(Option<(File, String)>);

impl Recording {
    pub(crate) fn start(options: &CaptureOptions, network: &mut Network) -> Result<Self> {
        let Some(path) = &options.capture else { return Ok(Self(None)) };
        let name = path.display().to_string();
        let file = File::create(path).map_err(|error| format!("cannot create {name}: {error}"))?;
        let mut config = CaptureConfig::default();
        config.window = options
            .capture_last_s
            .map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        // The largest world's first tick.
        config.max_bytes = 256 << 20;
        network.start_capture(config)?;
        Ok(Self(Some((file, name))))
    }

    /// Call it after each flush. Nothing is buffered, so a crash loses at most one frame.
    pub(crate) fn follow(&mut self, network: &mut Network, is_last: bool) -> Result {
        let Some((file, name)) = &mut self.0 else { return Ok(()) };
        let outcome =
            if is_last { network.stop_capture(file) } else { network.write_capture(file) };
        Ok(outcome.map_err(|error| format!("cannot write {name}: {error}"))?)
    }
}
