//! Which of a worker's entities each gateway gets.

use super::Worker;
use super::publish::Reader;
use crate::mesh::framing::push_bytes;
use crate::mesh::messages::Record;
use crate::mesh::titles::Title;
use crate::mesh::{Epoch, NodeId};
use crate::replication::server::meshed::News;

/// What decides whether a gateway gets an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Range {
    /// Whether it watches the region in this place.
    Region(u16),
    /// Nothing: some client may need it wherever it is.
    Everywhere,
}

/// One gateway, over one connection.
#[derive(Debug)]
pub(super) struct Watcher {
    pub(super) gateway: NodeId,
    /// A bit for each region, as of this tick and as of the last.
    regions: Vec<u8>,
    earlier_regions: Option<Vec<u8>>,
    /// This tick's records of entities.
    pub(super) run: Vec<u8>,
}

fn covers(regions: &[u8], range: Range) -> bool {
    let Range::Region(place) = range else { return true };
    regions.get(usize::from(place / 8)).is_some_and(|byte| byte >> (place % 8) & 1 == 1)
}

impl Watcher {
    pub(super) fn has_changed(&self) -> bool {
        self.earlier_regions.as_ref() != Some(&self.regions)
    }

    pub(super) fn end_tick(&mut self) {
        self.earlier_regions.get_or_insert_default().clone_from(&self.regions);
        self.run.clear();
    }
}

impl Worker {
    pub(super) fn take_watch(&mut self, gateway: NodeId, regions: &[u8]) {
        let watchers = &mut self.term.watchers;
        match watchers.iter_mut().find(|watcher| watcher.gateway == gateway) {
            Some(watcher) => regions.clone_into(&mut watcher.regions),
            None => watchers.push(Watcher {
                gateway,
                regions: regions.into(),
                earlier_regions: None,
                run: Vec::new(),
            }),
        }
    }

    /// `told` is the range as of the last tick, unless the entity is new here. No record is encoded twice.
    pub(super) fn publish_to_gateways(
        &mut self,
        (handle, title): (usize, &Title),
        news: Option<News>,
        (told, range): (Option<Range>, Range),
    ) {
        let mut watchers = std::mem::take(&mut self.term.watchers);
        let had = |watcher: &Watcher| {
            told.zip(watcher.earlier_regions.as_ref())
                .is_some_and(|(told, regions)| covers(regions, told))
        };
        let is_restructured = news.is_some_and(|news| news.is_restructured);
        for (is_whole, news) in [(true, None), (false, news)] {
            let is_due = |watcher: &&mut Watcher| {
                covers(&watcher.regions, range)
                    && is_whole == (is_restructured || !had(watcher))
                    && (is_whole || news.is_some())
            };
            let mut due = watchers.iter_mut().filter(is_due).peekable();
            if due.peek().is_some() {
                let record = self.encode(handle, title, Reader::Gateway, news);
                due.for_each(|watcher| push_bytes(&mut watcher.run, record));
            }
        }
        // Its last authority may have given it to any of them.
        let is_inherited = told.is_none() && title.stamp.epoch != Epoch::FIRST;
        for watcher in &mut watchers {
            if !covers(&watcher.regions, range) && (is_inherited || had(watcher)) {
                self.pen.push(&mut watcher.run, &Record::Gone(title.stamp));
            }
        }
        self.term.watchers = watchers;
    }
}
