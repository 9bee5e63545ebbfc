//! The links between nodes and to the directory, and the faults that a test gives them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use netcore::mesh::NodeSetup;
use netcore::mesh::directory::{Directory, MemoryDirectory, Reply, Request};
use netcore::transport::{
    Arrival, Description, LinkConditions, MemoryNetwork, MemoryTransport, Peer, Simulated,
    TransportError,
};
use netcore::{Instant, Seed, Transport};
use netcore_test_support::{Dice, ms};

/// The tick count wraps round 20 s into every test.
pub(crate) const UNIX_TIME_AT_ORIGIN: Duration = Duration::from_millis((8 << 32) * 50 - 20_000);

/// Machines go by numbers, which are also their addresses.
#[derive(Clone)]
pub(crate) struct Wiring(Arc<Mutex<Board>>);

pub(crate) struct Board {
    pub(crate) directory: MemoryDirectory,
    /// For links that are dialled from now on.
    pub(crate) conditions: LinkConditions,
    /// For every link from now on, in place of its own.
    pub(crate) weather: Option<LinkConditions>,
    /// Nothing gets from the first machine to the second.
    pub(crate) cuts: BTreeSet<(usize, usize)>,
    /// The machines that cannot reach the directory.
    pub(crate) isolated: BTreeSet<usize>,
    /// How often a request to the directory, or its answer, is lost or very late.
    pub(crate) directory_mishaps: f32,
    networks: BTreeMap<usize, MemoryNetwork>,
    dice: Dice,
}

impl Wiring {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Arc::new(Mutex::new(Board {
            directory: MemoryDirectory::new(),
            conditions: LinkConditions::default().with_delay(ms(1)),
            weather: None,
            cuts: BTreeSet::new(),
            isolated: BTreeSet::new(),
            directory_mishaps: 0.0,
            networks: BTreeMap::new(),
            dice: Dice::new(seed),
        })))
    }

    pub(crate) fn board(&self) -> MutexGuard<'_, Board> {
        self.0.lock().unwrap()
    }

    pub(crate) fn network(&self, machine: usize) -> MemoryNetwork {
        self.board().networks.entry(machine).or_default().clone()
    }

    pub(crate) fn seed(&self) -> Seed {
        Seed::insecure(self.board().dice.bits())
    }

    pub(crate) fn setup(&self, machine: usize) -> NodeSetup {
        let wiring = self.clone();
        let dial = move |address: &str| {
            let ends = (machine, address.parse().map_err(TransportError::new)?);
            let (inner, mut board) = (wiring.network(ends.1).client(), wiring.board());
            let inner = Simulated::new(inner, board.conditions, board.dice.bits());
            Ok(Cable { inner, ends, wiring: wiring.clone() })
        };
        let inner = self.board().directory.client();
        let directory = Remote {
            inner,
            machine,
            wiring: self.clone(),
            requests: Vec::new(),
            replies: VecDeque::new(),
        };
        NodeSetup::new(directory, dial, UNIX_TIME_AT_ORIGIN, self.seed())
    }
}

struct Cable {
    inner: Simulated<MemoryTransport>,
    ends: (usize, usize),
    wiring: Wiring,
}

impl Transport for Cable {
    fn description(&self) -> Description {
        self.inner.description()
    }

    fn receive(&mut self, now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        if self.wiring.board().cuts.contains(&(self.ends.1, self.ends.0)) {
            while self.inner.receive(now)?.is_some() {}
        }
        self.inner.receive(now)
    }

    fn send(&mut self, now: Instant, to: Peer, datagram: &[u8]) {
        if !self.wiring.board().cuts.contains(&self.ends) {
            self.inner.send(now, to, datagram);
        }
    }

    fn flush(&mut self, now: Instant) -> Result<(), TransportError> {
        if let Some(weather) = self.wiring.board().weather {
            self.inner.set_conditions(weather);
        }
        self.inner.flush(now)
    }

    fn close(&mut self, peer: Peer) {
        self.inner.close(peer);
    }
}

/// A directory that is a few milliseconds away.
struct Remote {
    inner: MemoryDirectory,
    machine: usize,
    wiring: Wiring,
    requests: Vec<(Instant, u64, Request)>,
    replies: VecDeque<(u64, Reply)>,
}

impl Directory for Remote {
    fn submit(&mut self, now: Instant, token: u64, request: Request) {
        let board = &mut *self.wiring.board();
        let delay_ms = if board.dice.chance(board.directory_mishaps) { 8000 } else { 8 };
        if !board.isolated.contains(&self.machine) {
            self.requests.push((now + ms(board.dice.below(delay_ms) as u64), token, request));
        }
    }

    fn poll(&mut self, now: Instant) -> Option<(u64, Reply)> {
        let board = &mut *self.wiring.board();
        for (_, token, request) in self.requests.extract_if(.., |request| request.0 <= now) {
            self.inner.submit(now, token, request);
            let is_lost = board.isolated.contains(&self.machine)
                || board.dice.chance(board.directory_mishaps);
            self.replies.extend(self.inner.poll(now).filter(|_| !is_lost));
        }
        self.replies.pop_front()
    }
}
