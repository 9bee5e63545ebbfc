use std::ops::AddAssign;

use netcore::city::CityClientEvent;

use crate::report::Report;

/// What players have done, as the server or a client counts it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Deeds {
    pub(super) entries: u64,
    pub(super) exits: u64,
    pub(super) horns: u64,
    pub(super) ragdolls: u64,
}

impl Deeds {
    pub(super) fn note(&mut self, event: &CityClientEvent) {
        match event {
            CityClientEvent::Entered(..) => self.entries += 1,
            CityClientEvent::Exited(..) => self.exits += 1,
            CityClientEvent::HornStarted(_) => self.horns += 1,
            CityClientEvent::Ragdoll(_) => self.ragdolls += 1,
            _ => {}
        }
    }

    pub(crate) fn add_to(&self, report: &mut Report, key_suffix: &str) {
        let counts = [
            ("entries", "got into a car", self.entries),
            ("horns", "sounded the horn", self.horns),
            ("ragdolls", "knocked someone over", self.ragdolls),
            ("exits", "got out", self.exits),
        ];
        for (key, label, count) in counts {
            report.count(&format!("{key}{key_suffix}"), label, count);
        }
    }
}

impl AddAssign for Deeds {
    fn add_assign(&mut self, other: Self) {
        self.entries += other.entries;
        self.exits += other.exits;
        self.horns += other.horns;
        self.ragdolls += other.ragdolls;
    }
}
