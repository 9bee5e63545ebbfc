//! The oldest worker's duties: it deals out the regions, and clears away what the dead have left.
//!
//! No election is needed. A worker is the oldest only once every older one's lease has ended, and
//! the directory takes its commits only while its own lasts.

use std::collections::BTreeMap;

use super::chart::Chart;
use super::directory::{Change, Condition};
use super::durability::checkpoint;
use super::membership::roster::{self, Holding, Plan, Roster};
use super::membership::{Errand, Membership};
use super::{MeshConfig, NodeId};
use crate::time::Instant;

/// Workers this close, as a share of the mean load, are left as they are.
const TOLERATED_GAP: f32 = 0.25;
/// An empty region weighs this share of the mean, so that those are spread too.
const LEAST_WEIGHT: f32 = 0.01;
const MAX_SWEPT_AT_ONCE: usize = 40;

#[derive(Debug, Default)]
pub(super) struct Steward {
    /// The plan's revision, and since when it has not been balanced.
    plan_seen: Option<(u64, Instant)>,
}

impl Steward {
    /// Acts on a fresh roster.
    pub(super) fn review(
        &mut self,
        membership: &mut Membership,
        chart: &Chart,
        config: &MeshConfig,
    ) {
        membership.desk.answer(Errand::Stewardship);
        let (roster, now) = (&membership.roster, membership.desk.now);
        if !membership.desk.is_idle(Errand::Stewardship) {
            return;
        }
        self.plan_seen.take_if(|seen| seen.0 != roster.plan.revision);
        let (_, since) = self.plan_seen.get_or_insert((roster.plan.revision, now));
        let is_calm = roster.estates().next().is_none();
        let balances =
            is_calm && config.balance_interval.is_some_and(|interval| now - *since >= interval);
        if balances {
            *since = now;
        }
        let plan = revise(roster, chart, config.min_workers, balances)
            .filter(|plan| *plan != roster.plan.value);
        let litter = roster.litter().take(MAX_SWEPT_AT_ONCE).flat_map(|dead| {
            let head =
                Change::Delete { first: roster::head_key(dead), end: roster::head_key(dead) + "/" };
            [head, checkpoint::delete_before(dead, u64::MAX)]
        });
        let changes: Vec<_> = plan
            .map(|plan| roster::put(roster::PLAN_KEY, &plan))
            .into_iter()
            .chain(litter)
            .collect();
        if !changes.is_empty() {
            let unchanged =
                Condition { key: roster::PLAN_KEY.into(), revision: roster.plan.revision };
            let request = membership.commit(Some(unchanged), changes);
            membership.desk.ask(Errand::Stewardship, request);
        }
    }
}

/// Regions by their places in the atlas, and the loads that they add up to.
struct Deal<'a> {
    chart: &'a Chart,
    weights: Vec<f32>,
    holders: Vec<Option<NodeId>>,
    loads: BTreeMap<NodeId, f32>,
}

fn revise(roster: &Roster, chart: &Chart, min_workers: usize, balances: bool) -> Option<Plan> {
    let takers: Vec<_> = roster.staying_workers().collect();
    let old: BTreeMap<_, _> =
        roster.plan.value.holdings.iter().map(|holding| (holding.region, holding)).collect();
    if takers.is_empty() || (old.is_empty() && takers.len() < min_workers) {
        return None;
    }
    let mut deal = Deal {
        chart,
        weights: weigh(roster, chart),
        holders: vec![None; chart.regions.len()],
        loads: takers.iter().map(|&taker| (taker, 0.0)).collect(),
    };
    for (place, region) in chart.regions.iter().enumerate() {
        let in_runs = old.is_empty().then(|| takers[place * takers.len() / chart.regions.len()]);
        let holder = old.get(&region.id).map(|holding| holding.holder).or(in_runs);
        if let Some(holder) = holder.filter(|holder| deal.loads.contains_key(holder)) {
            deal.give(place, holder);
        }
    }
    deal.fill();
    // Each move evens the loads out a little, so this ends.
    while balances && deal.even_out().is_some() {}

    let holdings = chart.regions.iter().zip(&deal.holders).filter_map(|(region, &holder)| {
        let first_holder = old.get(&region.id).map(|holding| holding.first_holder).or(holder)?;
        Some(Holding { region: region.id, holder: holder?, first_holder })
    });
    Some(Plan { holdings: holdings.collect() })
}

fn weigh(roster: &Roster, chart: &Chart) -> Vec<f32> {
    let mut amounts = BTreeMap::new();
    let heads =
        roster.workers().chain(roster.estates()).filter_map(|worker| roster.heads.get(&worker));
    for load in heads.flat_map(|head| &head.value.loads) {
        *amounts.entry(load.region).or_insert(0.0) += load.amount.clamp(0.0, 1e12);
    }
    let mean = amounts.values().sum::<f32>() / chart.regions.len() as f32;
    let least = if mean > 0.0 { mean * LEAST_WEIGHT } else { 1.0 };
    chart
        .regions
        .iter()
        .map(|region| amounts.get(&region.id).map_or(least, |amount| amount.max(least)))
        .collect()
}

impl Deal<'_> {
    fn give(&mut self, place: usize, worker: NodeId) {
        if let Some(old) = self.holders[place].replace(worker) {
            self.loads.entry(old).and_modify(|load| *load -= self.weights[place]);
        }
        self.loads.entry(worker).and_modify(|load| *load += self.weights[place]);
    }

    fn idlest(&self) -> Option<(NodeId, f32)> {
        self.loads.iter().map(|(&worker, &load)| (worker, load)).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Gives each region that nobody holds to the idlest worker, the heaviest first.
    fn fill(&mut self) {
        let mut unheld: Vec<_> =
            (0..self.holders.len()).filter(|&place| self.holders[place].is_none()).collect();
        unheld.sort_by(|&a, &b| self.weights[b].total_cmp(&self.weights[a]));
        for place in unheld {
            self.idlest().into_iter().for_each(|(idlest, _)| self.give(place, idlest));
        }
    }

    /// Moves one region to the idlest worker, from the busiest that can spare one.
    fn even_out(&mut self) -> Option<()> {
        let (idlest, least) = self.idlest()?;
        let tolerated = TOLERATED_GAP * self.loads.values().sum::<f32>() / self.loads.len() as f32;
        let candidates = self.holders.iter().enumerate().filter_map(|(place, holder)| {
            let (gap, weight) = (self.loads.get(&(*holder)?)? - least, self.weights[place]);
            // Each border between two workers costs ghosts and handovers.
            let neighbours = self.chart.neighbours[place].iter();
            let shared_borders = neighbours
                .filter(|&&other| self.holders[usize::from(other)] == Some(idlest))
                .count();
            (gap > tolerated && weight < gap - tolerated / 2.0).then_some((
                (gap.to_bits(), shared_borders, weight.min(gap - weight).to_bits()),
                place,
            ))
        });
        self.give(candidates.max()?.1, idlest);
        Some(())
    }
}
