//! The command line of `city mesh`, and of the processes that it starts.

use std::time::Duration;

use clap::{Args, ValueEnum, value_parser};

#[derive(Debug, Args)]
pub(crate) struct MeshOptions {
    #[command(flatten)]
    pub(super) shape: Shape,
    /// Run each node as a process, with the directory in the etcd at these URLs [default: as
    /// threads, with the directory in memory]
    #[arg(long, value_name = "URL", value_delimiter = ',')]
    pub(super) etcd: Vec<String>,
    /// How many clients to run, each with a player who runs to and fro across a border
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u32).range(1..=256))]
    pub(super) clients: u32,
    /// How long to play, beside the time that starting and recovering take
    #[arg(long, value_name = "S", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    pub(super) seconds: u32,
    /// Kill the oldest worker on the way
    #[arg(long)]
    pub(super) kill_one: bool,
    /// Stop the oldest living worker until its lease has ended, and then let it run again
    #[arg(long)]
    pub(super) freeze_one: bool,
    /// End with the figures as one line of JSON, in place of the table
    #[arg(long)]
    pub(super) json: bool,
}

/// What every node must know.
#[derive(Clone, Copy, Debug, Args)]
pub(super) struct Shape {
    /// How many workers share the city
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u32).range(1..=16))]
    pub(super) workers: u32,
    /// The size of the city; a fifth are vehicles
    #[arg(long, value_name = "N", default_value_t = 5000)]
    pub(super) entities: u32,
    /// How long a silent worker counts as alive
    #[arg(long, value_name = "S", default_value_t = 3, value_parser = value_parser!(u64).range(2..=60))]
    pub(super) lease_s: u64,
}

#[derive(Debug, Args)]
pub(crate) struct NodeOptions {
    pub(super) role: Role,
    #[command(flatten)]
    pub(super) shape: Shape,
    #[arg(long, required = true)]
    pub(super) etcd: Vec<String>,
    #[arg(long)]
    pub(super) prefix: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Role {
    Worker,
    Gateway,
}

impl Shape {
    pub(super) fn lease(self) -> Duration {
        Duration::from_secs(self.lease_s)
    }

    pub(super) fn to_arguments(self) -> [String; 3] {
        let Self { workers, entities, lease_s } = self;
        [
            format!("--workers={workers}"),
            format!("--entities={entities}"),
            format!("--lease-s={lease_s}"),
        ]
    }
}

impl Role {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Worker => "worker",
            Self::Gateway => "gateway",
        }
    }
}
