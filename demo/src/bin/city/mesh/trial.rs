//! The stages of a run. All of them keep the clients playing and the census going.

use std::io;
use std::time::Duration;

use netcore::Instant;

use super::census::{Census, Whole};
use super::fleet::{Fleet, Order};
use super::node::{Bulletin, Roll};
use super::options::MeshOptions;
use super::player::Player;
use crate::Result;
use crate::clock::Clock;
use crate::report::say;

const FRAME_INTERVAL: Duration = Duration::from_millis(8);
/// The largest city takes a while to lay out.
const START_LIMIT: Duration = Duration::from_secs(60);
/// How long past a lease anything else is waited for.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Trial {
    clock: Clock,
    lease: Duration,
    fleet: Fleet,
    clients: u32,
    players: Vec<Player>,
    pub(super) population: usize,
    pub(super) census: Census,
    /// Each worker's latest.
    pub(super) rolls: Vec<Roll>,
}

impl Trial {
    /// Returns once everyone is in the world, on every screen and in a checkpoint.
    pub(super) fn start(options: &MeshOptions) -> Result<Self> {
        let (clock, shape, clients) = (Clock::start(), options.shape, options.clients);
        let population = shape.entities as usize + clients as usize;
        let (fleet, census) = (Fleet::start(options, clock)?, Census::new(population));
        let (lease, players) = (shape.lease(), Vec::new());
        let rolls = (0..shape.workers).map(|_| Roll::default()).collect();
        let mut trial = Self { clock, lease, fleet, clients, players, population, census, rolls };
        let is_in = |trial: &Self| {
            let all_play = trial.players.iter().all(Player::is_playing);
            trial.census.whole.is_some() && all_play && trial.fewest_shown() == population
        };
        if !trial.until(START_LIMIT, is_in)? {
            return Err(format!("the world was not whole {START_LIMIT:?} after the start").into());
        }
        // A crash may lose what is in no checkpoint, and the next may have begun before this moment.
        let saved: Vec<_> = trial.rolls.iter().map(|roll| roll.totals.checkpoints).collect();
        let is_saved = |trial: &Self| {
            let mut rolls = trial.rolls.iter().zip(&saved);
            rolls.all(|(roll, before)| roll.totals.checkpoints >= before + 2)
        };
        if (options.kill_one || options.freeze_one) && !trial.until(START_LIMIT, is_saved)? {
            return Err("the directory takes no checkpoints".into());
        }
        say(io::stdout(), "started")?;
        Ok(trial)
    }

    pub(super) fn play(&mut self, duration: Duration) -> Result {
        self.until(duration, |_| false).map(drop)
    }

    /// Returns how long it took until the others had every entity, if they ever did.
    pub(super) fn kill_one(&mut self) -> Result<Option<Duration>> {
        self.take_out(self.oldest(), Order::Die, "killed")
    }

    /// As [`kill_one`](Self::kill_one), and then waits for the worker to join again.
    pub(super) fn freeze_one(&mut self) -> Result<Option<Duration>> {
        let victim = self.oldest();
        let node = self.rolls[victim].node;
        let recovery = self.take_out(victim, Order::Freeze, "froze")?;
        // One that held nothing is not missed, and must still outstay its lease.
        let rest =
            (self.lease + Duration::from_secs(1)).saturating_sub(recovery.unwrap_or_default());
        self.play(rest)?;
        self.fleet.order(victim, Order::Run)?;
        say(io::stdout(), &format!("thawed node {node}"))?;
        self.until(self.lease + PATIENCE, |trial| trial.rolls[victim].node != node)?;
        Ok(recovery)
    }

    /// Waits for one more whole tick, and returns how many entities are lost if none comes.
    pub(super) fn finish(&mut self) -> Result<u64> {
        let end = self.clock.now();
        let is_whole = self.await_whole(end, |_| true)?.is_some();
        Ok(if is_whole { 0 } else { self.census.missing(end) as u64 })
    }

    pub(super) fn living(&self) -> impl Iterator<Item = usize> {
        (0..self.rolls.len()).filter(|&worker| !self.fleet.is_killed(worker))
    }

    pub(super) fn sum(&self, of: impl Fn(&Player) -> u64) -> u64 {
        self.players.iter().map(of).sum()
    }

    pub(super) fn fewest_shown(&self) -> usize {
        self.players.iter().map(Player::entities_shown).min().unwrap_or(0)
    }

    /// It also deals out the regions and recovers the dead, so it is the hardest to lose.
    fn oldest(&self) -> usize {
        self.living().min_by_key(|&worker| self.rolls[worker].node).unwrap_or(0)
    }

    fn take_out(&mut self, victim: usize, order: Order, verb: &str) -> Result<Option<Duration>> {
        let began = self.clock.now();
        self.fleet.order(victim, order)?;
        say(io::stdout(), &format!("{verb} node {}", self.rolls[victim].node))?;
        let whole = self.await_whole(began, |whole| whole.workers & (1 << victim) == 0)?;
        Ok(whole.map(|whole| whole.at - began))
    }

    fn await_whole(
        &mut self,
        since: Instant,
        counts: impl Fn(&Whole) -> bool,
    ) -> Result<Option<Whole>> {
        let found = |trial: &Self| {
            trial.census.whole.filter(|whole| whole.began_at >= since && counts(whole))
        };
        self.until(self.lease + PATIENCE, |trial| found(trial).is_some())?;
        Ok(found(self))
    }

    /// Returns whether it came true in time.
    fn until(&mut self, limit: Duration, is_done: impl Fn(&Self) -> bool) -> Result<bool> {
        let end = self.clock.now() + limit;
        while !is_done(self) {
            let now = self.clock.now();
            if now >= end {
                return Ok(false);
            }
            self.read_bulletins()?;
            self.players.iter_mut().try_for_each(|player| player.frame(self.clock.now()))?;
            self.clock.sleep_until(now + FRAME_INTERVAL);
        }
        Ok(true)
    }

    fn read_bulletins(&mut self) -> Result {
        for (index, at, bulletin) in self.fleet.bulletins.try_iter() {
            match bulletin {
                Bulletin::Listening(address) => {
                    let connect = |client| Player::connect(&address, client);
                    self.players = (0..self.clients as u16).map(connect).collect::<Result<_>>()?;
                }
                Bulletin::Roll(roll) => {
                    self.census.take(index, roll.tick, &roll.numbers, at);
                    self.rolls[index] = roll;
                }
                Bulletin::Failed(_) if self.fleet.is_killed(index) => {}
                Bulletin::Failed(reason) => {
                    return Err(format!("a node has failed: {reason}").into());
                }
            }
        }
        Ok(())
    }
}
