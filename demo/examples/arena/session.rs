//! A server and its clients in one thread, on virtual time.

use std::time::Duration;

use fastrand::Rng;
use netcore::Instant;
use netcore::transport::{LinkConditions, MemoryNetwork};

use crate::bots::{Bot, Part};
use crate::client::{Client, Link};
use crate::figures::Figures;
use crate::rules::HERTZ;
use crate::server::Server;
use crate::{Options, Result};

const FRAME: Duration = Duration::from_nanos(1_000_000_000u64.div_ceil(HERTZ as u64));
/// Before the match, for everyone to get a body, and after it, for the last presses to land.
const PAUSE_S: u32 = 3;
const MAX_JOINING_S: u32 = 30;

pub(crate) struct Session {
    server: Server,
    clients: Vec<Client>,
    now: Instant,
    pub(crate) figures: Figures,
}

impl Session {
    /// A match that is about to begin.
    pub(crate) fn new(options: &Options, cast: &[Part], compensates: bool) -> Result<Self> {
        let (network, mut seeds) = (MemoryNetwork::new(), Rng::with_seed(options.seed));
        let conditions = LinkConditions::default()
            .with_delay(Duration::from_millis(options.round_trip_ms) / 2)
            .with_jitter(Duration::from_millis(options.jitter_ms))
            .with_loss(options.loss_percent / 100.0);
        let server = Server::start(network.server(), seeds.u64(..), compensates)?;
        let mut clients = Vec::new();
        for (place, &part) in cast.iter().enumerate().filter(|(_, part)| part.has_client) {
            let link = Link::new(network.client(), conditions, seeds.u64(..));
            clients.push(Client::start(link, seeds.u64(..), place, Bot::new(part, seeds.u64(..)))?);
        }
        let mut session = Self { server, clients, now: Instant::ZERO, figures: Figures::new(cast) };

        session.join()?;
        for (place, &part) in cast.iter().enumerate() {
            let client = session.clients.iter().find(|client| client.place == place);
            session.server.admit(part, client.and_then(Client::id), seeds.u64(..))?;
        }
        session.server.name_rivals()?;
        session.run(PAUSE_S, false)?;
        Ok(session)
    }

    /// Plays the match to its end.
    pub(crate) fn play(mut self, seconds: u32) -> Result<Figures> {
        let sent_before = Vec::from_iter(self.clients.iter_mut().map(Client::sent_bytes));
        self.run(seconds, true)?;
        let sent =
            self.clients.iter_mut().zip(sent_before).map(|(it, before)| it.sent_bytes() - before);
        self.figures.input_kbit_s = sent.max().unwrap_or(0) as f64 * 8e-3 / f64::from(seconds);
        self.run(PAUSE_S, false)?;
        self.figures.rejected_ticks = self.server.rejected_ticks();
        Ok(self.figures)
    }

    /// Each client's frames fall at a moment of their own between two of the server's.
    pub(crate) fn run(&mut self, seconds: u32, is_on: bool) -> Result {
        let gap = FRAME / (self.clients.len() as u32 + 1);
        for _ in 0..seconds * HERTZ {
            self.server.frame(self.now, is_on, &mut self.figures)?;
            for (turn, client) in (1..).zip(&mut self.clients) {
                client.frame(self.now + gap * turn, is_on, &mut self.figures)?;
            }
            self.now += FRAME;
        }
        Ok(())
    }

    fn join(&mut self) -> Result {
        for _ in 0..MAX_JOINING_S {
            self.run(1, false)?;
            if self.clients.iter().all(|client| client.id().is_some_and(|id| self.server.knows(id)))
            {
                return Ok(());
            }
        }
        Err("not every client could join over this link".into())
    }
}
