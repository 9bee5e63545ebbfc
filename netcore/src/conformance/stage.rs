//! A server and its clients, over the transport under test and a simulated bad link.

use std::time::Duration;

use super::Harness;
use super::node::Node;
use super::report::{Stop, Verdict};
use super::rig::Rig;
use super::tap::Tap;
use crate::connection::ConnectionConfig;
use crate::time::{Instant, Tick};
use crate::transport::{LinkConditions, Simulated};
use crate::{ClientConfig, ClientId, ServerConfig};

/// Longer, at the usual [`FRAME`], than any wait: load alone cannot end a connection.
pub(super) const TIMEOUT: Duration = Duration::from_secs(300);
pub(super) const MAX_MESSAGE_BYTES: usize = 64 << 10;
pub(super) const QUEUE_BYTES: usize = 256 << 10;
/// The core's clock moves by this much each frame, however long the frame really took.
const FRAME: Duration = Duration::from_millis(5);
const HURRIED_FRAME: Duration = Duration::from_millis(500);

pub(super) fn good_link() -> LinkConditions {
    LinkConditions::default()
}

pub(super) fn bad_link() -> LinkConditions {
    LinkConditions::default()
        .with_loss(0.1)
        .with_duplication(0.05)
        .with_delay(Duration::from_millis(10))
        .with_reordering(0.1, Duration::from_millis(15))
}

fn connection_config() -> ConnectionConfig {
    ConnectionConfig {
        max_message_bytes: MAX_MESSAGE_BYTES,
        reliable_queue_bytes: QUEUE_BYTES,
        connect_timeout: TIMEOUT,
        timeout: TIMEOUT,
        initial_bits_per_second: 10_000_000,
        max_bits_per_second: 20_000_000,
        ..ConnectionConfig::default()
    }
}

fn client_config() -> ClientConfig {
    ClientConfig { connection: connection_config(), ..ClientConfig::default() }
}

/// How the server starts.
#[derive(Default)]
pub(super) struct Opening {
    pub(super) as_host: bool,
    pub(super) uptime: Duration,
    pub(super) first_tick: Tick,
}

pub(super) struct Stage<'a, H: Harness> {
    pub(super) rig: Rig<'a, H>,
    pub(super) server: Node,
    pub(super) clients: Vec<Node>,
    /// The core's clock.
    pub(super) now: Instant,
    last_seed: u64,
}

impl<'a, H: Harness> Stage<'a, H> {
    pub(super) fn open(mut rig: Rig<'a, H>, opening: Opening) -> Verdict<Self> {
        rig.now += opening.uptime;
        let transport = Tap::new(rig.harness.server()?, rig.now);
        let config = ServerConfig {
            connection: connection_config(),
            first_tick: opening.first_tick,
            rate_limit: None,
            ..ServerConfig::default()
        };
        let mut server = Node::new(0)?;
        if opening.as_host {
            server.service.start_host(transport, config, client_config())?;
        } else {
            server.service.start_server(transport, config)?;
        }
        Ok(Self { rig, server, clients: Vec::new(), now: opening.uptime.into(), last_seed: 0 })
    }

    /// A server with one client, which has connected over this link.
    pub(super) fn pair(rig: Rig<'a, H>, link: LinkConditions) -> Verdict<(Self, ClientId)> {
        let mut stage = Self::open(rig, Opening::default())?;
        let id = stage.join(link)?;
        Ok((stage, id))
    }

    /// Lends the harness and the server's transport.
    pub(super) fn with_harness<R>(
        &mut self,
        work: impl FnOnce(&mut H, &mut H::Server) -> R,
    ) -> Verdict<R> {
        let tap = self.server.service.transport_mut::<Tap<H::Server>>();
        let server = tap.and_then(|tap| tap.transport.as_mut()).ok_or_else(gone)?;
        Ok(work(self.rig.harness, server))
    }

    pub(super) fn new_transport(&mut self) -> Verdict<H::Client> {
        Ok(self.with_harness(H::client)??)
    }

    pub(super) fn new_node(&mut self) -> Verdict<Node> {
        self.last_seed += 1;
        Node::new(self.last_seed)
    }

    /// Has `node` begin to connect, as the last of the clients.
    pub(super) fn start(
        &mut self,
        mut node: Node,
        transport: H::Client,
        link: LinkConditions,
    ) -> Verdict {
        let transport = Simulated::new(Tap::new(transport, self.rig.now), link, self.last_seed);
        node.service.start_client(transport, client_config())?;
        self.clients.push(node);
        Ok(())
    }

    pub(super) fn start_new(&mut self, link: LinkConditions) -> Verdict {
        let (node, transport) = (self.new_node()?, self.new_transport()?);
        self.start(node, transport, link)
    }

    /// Waits until both sides know that the last of the clients is in.
    pub(super) fn await_entry(&mut self) -> Verdict<ClientId> {
        let id = |stage: &Self| stage.clients.last()?.service.client_id();
        self.until("a client to connect", |stage| {
            stage.server.service.clients().any(|known| Some(known) == id(stage))
        })?;
        id(self).ok_or_else(gone)
    }

    pub(super) fn join(&mut self, link: LinkConditions) -> Verdict<ClientId> {
        self.start_new(link)?;
        self.await_entry()
    }

    pub(super) fn link(&mut self, client: usize) -> Verdict<&mut Simulated<Tap<H::Client>>> {
        self.clients[client].service.transport_mut().ok_or_else(gone)
    }

    /// Removes a client, which says no goodbye, and returns its transport.
    pub(super) fn unplug(&mut self, client: usize) -> Verdict<H::Client> {
        let transport = self.link(client)?.inner_mut().transport.take().ok_or_else(gone)?;
        self.clients.remove(client);
        Ok(transport)
    }

    pub(super) fn frame(&mut self) -> Verdict {
        for client in self.clients.iter_mut().filter(|client| !client.is_frozen) {
            if let Some(link) = client.service.transport_mut::<Simulated<Tap<H::Client>>>() {
                link.inner_mut().now = self.rig.now;
            }
            client.frame(self.now)?;
        }
        if let Some(tap) = self.server.service.transport_mut::<Tap<H::Server>>() {
            tap.now = self.rig.now;
        }
        self.server.frame(self.now)?;
        self.rig.pause();
        self.now += FRAME;
        Ok(())
    }

    pub(super) fn until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) -> Verdict {
        let since = self.rig.waited;
        while !holds(self) {
            self.rig.keep_waiting(since, what)?;
            self.frame()?;
        }
        Ok(())
    }

    /// Gives anything that should not happen the time to.
    pub(super) fn linger(&mut self) -> Verdict {
        (0..60).try_for_each(|_| self.frame())
    }

    /// Moves the core's clock on by `duration`, in a few long frames.
    pub(super) fn hurry(&mut self, duration: Duration) -> Verdict {
        let end = self.now + duration;
        while self.now < end {
            self.now += HURRIED_FRAME;
            self.frame()?;
        }
        Ok(())
    }
}

pub(super) fn gone() -> Stop {
    Stop::Failed("a side stopped by itself".to_owned())
}
