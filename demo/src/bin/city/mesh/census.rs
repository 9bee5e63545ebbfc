//! Lays the workers' own lists side by side, tick by tick.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use netcore::Instant;

/// How many ticks are kept for rolls that come late.
const MAX_SHEETS: usize = 200;
/// An entity that is in no list for so many ticks at the end is lost, and not just on its way.
const LAST_TICKS: usize = 20;

pub(super) struct Census {
    population: usize,
    sheets: VecDeque<Sheet>,
    /// The numbers that were listed twice in one tick.
    pub(super) duplicated: BTreeSet<u32>,
    /// The latest tick in which everyone had an authority.
    pub(super) whole: Option<Whole>,
    pub(super) longest_gap: Duration,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Whole {
    /// When its first roll came, and the one that made it whole.
    pub(super) began_at: Instant,
    pub(super) at: Instant,
    /// A bit for each worker whose roll is in it.
    pub(super) workers: u32,
}

struct Sheet {
    tick: u32,
    began_at: Instant,
    workers: u32,
    is_held: Vec<bool>,
    held: usize,
}

impl Census {
    pub(super) fn new(population: usize) -> Self {
        let (sheets, duplicated, whole, longest_gap) = Default::default();
        Self { population, sheets, duplicated, whole, longest_gap }
    }

    pub(super) fn take(&mut self, worker: usize, tick: u32, numbers: &[u32], now: Instant) {
        let known = self.sheets.iter().rposition(|sheet| sheet.tick == tick);
        let place = known.unwrap_or_else(|| {
            self.sheets.drain(..self.sheets.len().saturating_sub(MAX_SHEETS));
            let is_held = vec![false; self.population];
            self.sheets.push_back(Sheet { tick, began_at: now, workers: 0, is_held, held: 0 });
            self.sheets.len() - 1
        });
        let sheet = &mut self.sheets[place];
        sheet.workers |= 1 << worker;
        for &number in numbers {
            match sheet.is_held.get_mut(number as usize).map(|held| std::mem::replace(held, true)) {
                Some(false) => sheet.held += 1,
                _ => drop(self.duplicated.insert(number)),
            }
        }
        if sheet.held == self.population {
            let whole = Whole { began_at: sheet.began_at, at: now, workers: sheet.workers };
            if let Some(last) = self.whole.replace(whole) {
                self.longest_gap = self.longest_gap.max(now - last.at);
            }
        }
    }

    /// How many had no authority in any of the last ticks that began after `since`.
    pub(super) fn missing(&self, since: Instant) -> usize {
        let sheets =
            self.sheets.iter().rev().take(LAST_TICKS).filter(|sheet| sheet.began_at >= since);
        let is_missing = |&number: &usize| !sheets.clone().any(|sheet| sheet.is_held[number]);
        (0..self.population).filter(is_missing).count()
    }
}
