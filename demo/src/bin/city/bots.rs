//! Bot players: clients of the server's own, on a thread, behind a simulated link.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use netcore::transport::{LinkConditions, MemoryNetwork, Simulated};
use netcore::{ClientConfig, ClientId, Event, Instant, Network, NetworkService, Seed};

use crate::Result;
use crate::admission::Tickets;
use crate::clock::Clock;
use crate::modes::{Bot, Clients, Role, Servers};
use crate::show::{self, Show};
use crate::view::View;

const FRAME_INTERVAL: Duration = Duration::from_millis(16);
const ONE_WAY_DELAY: Duration = Duration::from_millis(30);
const BUFFER: Duration = Duration::from_millis(100);
const VIEW: View = View::Metres(150.0);
/// A bot waits for as long as its server does for an audience, however busy the machine is.
const TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct Bots {
    pub(crate) count: u16,
    is_over: Arc<AtomicBool>,
    thread: Option<JoinHandle<Result>>,
}

struct Player {
    service: NetworkService<Clients>,
    modes: Clients,
    bot: Bot,
}

/// The clients that are not bots, which alone come over a network in memory.
pub(crate) fn audience(network: &Network) -> impl Iterator<Item = ClientId> {
    let is_bot = |client| network.client_info(client).is_none_or(|info| info.transport == "memory");
    network.clients().filter(move |&client| !is_bot(client))
}

impl Bots {
    pub(crate) fn start(
        server: &mut NetworkService<Servers>,
        count: u16,
        tickets: &Tickets,
    ) -> Result<Self> {
        let mut bots = Self { count, is_over: Arc::default(), thread: None };
        if count > 0 {
            let network = MemoryNetwork::new();
            server.add_transport(network.server())?;
            let players =
                (0..count).map(|number| Player::connect(&network, number.into(), tickets.issue()?));
            let (players, is_over) = (players.collect::<Result<_>>()?, bots.is_over.clone());
            bots.thread = Some(thread::Builder::new().spawn(move || play(players, &is_over))?);
        }
        Ok(bots)
    }

    /// Stops them, and reports what went wrong, if anything did.
    pub(crate) fn finish(&mut self) -> Result {
        self.is_over.store(true, Ordering::Relaxed);
        self.thread.take().map_or(Ok(()), |thread| thread.join().or(Err("a bot panicked"))?)
    }
}

impl Drop for Bots {
    fn drop(&mut self) {
        self.finish().ok();
    }
}

fn play(mut players: Vec<Player>, is_over: &AtomicBool) -> Result {
    let clock = Clock::start();
    while !is_over.load(Ordering::Relaxed) {
        let now = clock.now();
        players.iter_mut().try_for_each(|player| player.frame(now))?;
        clock.sleep_until(now + FRAME_INTERVAL);
    }
    Ok(())
}

impl Player {
    fn connect(network: &MemoryNetwork, seed: u64, ticket: Vec<u8>) -> Result<Self> {
        let mut service = NetworkService::new(show::protocol()?, Seed::from_system()?);
        let modes = Clients::install(&mut service, Role::Viewer(BUFFER))?;
        let mut config = ClientConfig::default();
        (config.join_data, config.ticket) = (VIEW.to_join_data(), ticket);
        (config.connection.connect_timeout, config.connection.timeout) = (TIMEOUT, TIMEOUT);
        let link = LinkConditions::default().with_delay(ONE_WAY_DELAY);
        service.start_client(Simulated::new(network.client(), link, seed), config)?;
        Ok(Self { service, modes, bot: Bot::default() })
    }

    fn frame(&mut self, now: Instant) -> Result {
        self.service.receive(now);
        let mut has_begun = false;
        while let Some(event) = self.service.poll(&mut self.modes) {
            has_begun |= matches!(event, Event::Message(message) if message.is::<Show>());
        }
        if self.service.state() == netcore::State::Connected {
            if has_begun {
                self.modes.city().ready(&mut self.service)?;
            }
            self.bot.frame(self.modes.city(), &mut self.service, now)?;
        }
        self.service.flush(now);
        Ok(())
    }
}
