//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, value_parser};

use crate::admission::AdmissionOptions;
use crate::mesh::{MeshOptions, NodeOptions};
use crate::modes::{Mode, ModeOptions, Role};
use crate::recording::CaptureOptions;
use crate::replay::ReplayOptions;
use crate::status::StatusOptions;
use crate::transports::{Destination, TransportKind};
use crate::view::View;

/// The most clients that a server takes.
pub(crate) const MAX_CLIENTS: u32 = 4096;

/// Streams a city's vehicles, pedestrians and traffic lights with netcore.
///
/// Without a command, it runs the demo.
#[derive(Debug, Parser)]
#[command(name = "city", version, args_conflicts_with_subcommands = true)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    #[command(flatten)]
    pub(crate) demo: DemoOptions,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Runs a server and its clients over loopback, and reports what it measured
    Demo(DemoOptions),
    /// Plays a city to whoever connects
    Server(ServerOptions),
    /// Follows a server until it says goodbye
    Client(ClientOptions),
    /// Asks a server for its status, without joining
    Status(StatusOptions),
    /// Plays a capture through a client
    Replay(ReplayOptions),
    /// Serves a page on which you can watch the city, walk and drive
    Web(WebOptions),
    /// Shares the city among several workers, with a gateway and clients, and checks that it stays whole
    Mesh(MeshOptions),
    /// One of the processes that `mesh --etcd` starts
    #[command(hide = true)]
    MeshNode(NodeOptions),
}

#[derive(Debug, Args)]
pub(crate) struct DemoOptions {
    /// How many clients to run
    #[arg(long, value_name = "N", default_value_t = 4)]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_CLIENTS)))]
    pub(crate) clients: u32,
    /// How many of them decode and show the city; the others only decrypt and acknowledge it
    #[arg(long, value_name = "N", default_value_t = 32)]
    pub(crate) viewers: u32,
    /// Say each second why the oldest client does or does not see the vehicle or pedestrian with this id
    #[arg(long, value_name = "ID")]
    pub(crate) explain: Option<u32>,
    #[command(flatten)]
    pub(crate) world: WorldOptions,
    #[command(flatten)]
    pub(crate) mode: ModeOptions,
    #[command(flatten)]
    pub(crate) display: DisplayOptions,
    #[command(flatten)]
    pub(crate) common: CommonOptions,
}

#[derive(Debug, Args)]
pub(crate) struct ServerOptions {
    /// Where to listen; port 0 lets the system pick
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7777")]
    pub(crate) listen: String,
    /// Listen here too, as in `tcp://127.0.0.1:7777`
    #[arg(long, value_name = "TRANSPORT://ADDRESS")]
    pub(crate) also: Vec<Destination>,
    /// Start playing once this many clients are connected
    #[arg(long, value_name = "N", default_value_t = 0)]
    #[arg(value_parser = value_parser!(u32).range(..=i64::from(MAX_CLIENTS)))]
    pub(crate) wait_for: u32,
    /// Take the lines `drain [S]`, `admit` and `redirect ADDRESS` on standard input
    #[arg(long)]
    pub(crate) console: bool,
    #[command(flatten)]
    pub(crate) admission: AdmissionOptions,
    #[command(flatten)]
    pub(crate) world: WorldOptions,
    #[command(flatten)]
    pub(crate) mode: ModeOptions,
    #[command(flatten)]
    pub(crate) common: CommonOptions,
}

#[derive(Debug, Args)]
pub(crate) struct ClientOptions {
    /// The server's address
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7777")]
    pub(crate) connect: String,
    /// Write each tick as it is shown, as a CTR1 trace; `-` is standard output
    #[arg(long, value_name = "FILE")]
    pub(crate) dump: Option<PathBuf>,
    /// Give up on a server that is silent for this long
    #[arg(long, value_name = "MS", default_value_t = 5000)]
    #[arg(value_parser = value_parser!(u64).range(500..=600_000))]
    pub(crate) timeout_ms: u64,
    /// Take the lines `move [ADDRESS]` and `freeze S` on standard input
    #[arg(long)]
    pub(crate) console: bool,
    #[command(flatten)]
    pub(crate) display: DisplayOptions,
    #[command(flatten)]
    pub(crate) common: CommonOptions,
}

#[derive(Debug, Args)]
pub(crate) struct WebOptions {
    /// The page's port on 127.0.0.1; 0 lets the system pick
    #[arg(long, default_value_t = 8080)]
    pub(crate) port: u16,
    /// The size of the city; a fifth are vehicles
    #[arg(long, value_name = "N", default_value_t = 5000)]
    pub(crate) entities: u32,
    /// How many bot players walk and drive
    #[arg(long, value_name = "N", default_value_t = 8)]
    #[arg(value_parser = value_parser!(u16).range(..=256))]
    pub(crate) bots: u16,
    /// Where the built page is [default: demo/web/dist, in the source]
    #[arg(long, value_name = "FOLDER")]
    pub(crate) page: Option<PathBuf>,
}

/// What a server plays.
#[derive(Debug, Args)]
pub(crate) struct WorldOptions {
    /// Play this CTR1 trace, gzipped or not, in place of the built-in city
    #[arg(long, value_name = "FILE")]
    pub(crate) trace: Option<PathBuf>,
    /// The size of the built-in city; a fifth are vehicles
    #[arg(long, value_name = "N", default_value_t = 5000, conflicts_with = "trace")]
    pub(crate) entities: u32,
    /// Stop after this long [default: the whole trace; the built-in city for 10 s in the demo, and
    /// without end in a server]
    #[arg(long, value_name = "S", value_parser = positive)]
    pub(crate) seconds: Option<f64>,
}

/// What a client shows.
#[derive(Clone, Copy, Debug, Args)]
pub(crate) struct DisplayOptions {
    /// How far a client sees
    #[arg(long, value_name = "all|METRES", default_value = "all", value_parser = view)]
    pub(crate) view: View,
    /// How long after it usually arrives a tick is shown
    #[arg(long, value_name = "MS", default_value_t = 160)]
    #[arg(value_parser = value_parser!(u64).range(..=1000))]
    pub(crate) buffer_ms: u64,
}

#[derive(Debug, Args)]
pub(crate) struct CommonOptions {
    /// What carries the datagrams
    #[arg(long, value_enum, default_value_t)]
    pub(crate) transport: TransportKind,
    /// End with the figures as one line of JSON, in place of the table
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    pub(crate) capture: CaptureOptions,
}

impl DisplayOptions {
    pub(crate) fn role(&self) -> Role {
        Role::Viewer(Duration::from_millis(self.buffer_ms))
    }

    /// Refuses a view that the mode cannot give.
    pub(crate) fn check(&self, mode: Mode) -> crate::Result {
        if self.view != View::All && !mode.limits_view() {
            return Err(format!("mode {mode} sends the whole city, so it needs --view all").into());
        }
        Ok(())
    }
}

pub(crate) fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or("it must be a number above 0")
}

pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or("it must be a number of 0 or more")
}

pub(crate) fn tolerance_cm(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number| (0.01..=100_000.0).contains(number));
    number.ok_or("it must be a number from 0.01 to 100000")
}

fn view(text: &str) -> Result<View, &'static str> {
    match text {
        "all" => Ok(View::All),
        _ => positive(text)
            .map(|metres| View::Metres(metres as f32))
            .or(Err("it must be `all` or a number above 0")),
    }
}
