//! What a worker and the gateway have in common, whether they are threads or processes.

use std::ops::ControlFlow;
use std::time::{Duration, SystemTime};

use netcore::mesh::directory::Directory;
use netcore::mesh::{MeshConfig, NodeSetup, NodeState};
use netcore::{Seed, Wire};
use netcore_udp::UdpClient;

use super::game::{self, Strips};
use super::gateway::GatewayNode;
use super::options::{Role, Shape};
use super::worker::WorkerNode;
use crate::Result;
use crate::clock::Clock;

/// Input and handovers wait for a frame.
const FRAME_INTERVAL: Duration = Duration::from_millis(4);
pub(super) const LOOPBACK: &str = "127.0.0.1:0";

/// What a node tells the run. It never goes over the mesh.
#[derive(Wire, Debug)]
pub(super) enum Bulletin {
    /// The gateway's address for clients.
    Listening(String),
    Roll(Roll),
    Failed(String),
}

/// A worker's account of one tick.
#[derive(Wire, Debug, Default)]
pub(super) struct Roll {
    pub(super) tick: u32,
    pub(super) node: u32,
    /// The numbers of the entities of which it is the authority.
    #[wire(max_len = 1 << 20)]
    pub(super) numbers: Vec<u32>,
    pub(super) ghosts: u32,
    pub(super) totals: Totals,
}

/// Since the worker started.
#[derive(Wire, Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    pub(super) handovers: u64,
    pub(super) player_handovers: u64,
    pub(super) recovered: u64,
    pub(super) checkpoints: u64,
    pub(super) expulsions: u64,
    pub(super) late_ticks: u64,
    pub(super) lost_links: u64,
}

pub(super) trait Node {
    /// It reads the clock again before it flushes, or its own work would count as the link's delay.
    fn frame(&mut self, clock: Clock, tell: &mut dyn FnMut(Bulletin) -> Result) -> Result;

    fn state(&self) -> NodeState;
}

/// All that it takes to run one node.
pub(super) struct Launch {
    pub(super) role: Role,
    pub(super) shape: Shape,
    pub(super) secret: [u8; 32],
    pub(super) directory: Box<dyn Directory>,
    pub(super) clock: Clock,
}

impl Launch {
    /// Runs frames until `proceed` breaks, and then stops as if it had crashed. An error is told.
    pub(super) fn run(
        self,
        mut tell: impl FnMut(Bulletin) -> Result,
        proceed: impl Fn() -> ControlFlow<()>,
    ) -> Result {
        let clock = self.clock;
        let outcome = self.start().and_then(|mut node| {
            while proceed().is_continue() {
                let now = clock.now();
                node.frame(clock, &mut tell)?;
                if let NodeState::Failed(error) = node.state() {
                    return Err(error.into());
                }
                clock.sleep_until(now + FRAME_INTERVAL);
            }
            // Dropping it would say goodbye to the others.
            std::mem::forget(node);
            Ok(())
        });
        outcome.or_else(|error| tell(Bulletin::Failed(error.to_string())))
    }

    fn start(self) -> Result<Box<dyn Node>> {
        let city = game::city(self.shape)?;
        let strips = Strips::new(&city, self.shape);
        let config: MeshConfig = strips.config(self.shape, self.secret)?;
        let origin = SystemTime::UNIX_EPOCH.elapsed()? - self.clock.now().since_origin();
        let dial = |address: &str| Ok(UdpClient::connect(address)?);
        let setup = NodeSetup::new(self.directory, dial, origin, Seed::from_system()?);
        Ok(match self.role {
            Role::Worker => Box::new(WorkerNode::new(config, setup, city, strips)?),
            Role::Gateway => Box::new(GatewayNode::new(config, setup)?),
        })
    }
}
