//! Writes a tick's records, and sends each node its frame.

use super::Worker;
use super::survey::Audience;
use super::watchers::{Range, Watcher};
use crate::mesh::framing::push_bytes;
use crate::mesh::links::Link;
use crate::mesh::messages::{FRAME, Frame, MAX_FRAME_BYTES, Marks, ORDERED, Record, State, Whole};
use crate::mesh::mirror::{Mirror, origin_among};
use crate::mesh::titles::Title;
use crate::mesh::{MeshEvent, NodeId};
use crate::prediction::PredictionServer;
use crate::replication::server::meshed::{News, Origin};

/// Working space for frames.
#[derive(Debug, Default)]
pub(super) struct Outbox {
    /// What every gateway gets after its entities: events, and then the ends of entities, so that a
    /// last event finds its own.
    pub(super) tail: Vec<u8>,
    pub(super) components: Vec<u8>,
    frame: Vec<u8>,
}

/// Who a record is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reader {
    Gateway,
    Ghost,
    Successor,
}

/// One of this worker's entities, ready to be written.
pub(super) struct Subject<'a> {
    pub(super) mirror: &'a Mirror,
    pub(super) prediction: &'a PredictionServer,
    pub(super) handle: usize,
    pub(super) title: &'a Title,
    pub(super) origin: Origin,
}

impl<'a> Subject<'a> {
    fn state(&self, reader: Reader, has_motion: bool, components: &'a [u8]) -> State<'a> {
        let (world, is_ghost) = (&self.mirror.world, reader == Reader::Ghost);
        State {
            stamp: self.title.stamp,
            region: self.title.region,
            body: (has_motion && reader != Reader::Gateway)
                .then(|| world.body(self.handle, self.origin))
                .flatten(),
            stretch: (has_motion && !is_ghost)
                .then(|| world.stretch(self.handle, self.origin))
                .flatten(),
            steering: self.prediction.steering(self.title.stamp.entity).filter(|_| !is_ghost),
            components,
        }
    }

    pub(super) fn whole(&self, reader: Reader, components: &'a [u8]) -> Whole<'a> {
        Whole {
            traits: self.mirror.world.traits(self.handle),
            is_bot: self.title.is_bot,
            is_client_driven: self.title.is_client_driven,
            local_id: self.prediction.local_id(self.title.stamp.entity),
            state: self.state(reader, true, components),
        }
    }
}

impl Worker {
    pub(super) fn publish(&mut self) {
        let watch_has_changed = self.term.watchers.iter().any(Watcher::has_changed);
        for handle in 0..self.mirror.world.handles() {
            if self.mirror.world.own_id_at(handle).is_some() {
                self.publish_entity(handle, watch_has_changed);
            }
        }
    }

    /// Brings an entity's title up to date, and returns it with the tick's news.
    #[inline]
    fn take_stock(&mut self, handle: usize) -> Option<(Title, News)> {
        let mirror = &mut self.mirror;
        let mut news = mirror.world.take_news(handle);
        let region = mirror.titles.get(mirror.world.root_at(handle))?.region;
        let parent = mirror.world.parent_at(handle).and_then(|parent| mirror.world.id_at(parent));
        let container = mirror.container(parent, region);
        let title = mirror.titles.get_mut(handle)?;
        let (entity, from) = (title.stamp.entity, title.container);
        (title.region, title.container) = (region, container);
        title.is_client_driven = self.prediction.is_client_driven(entity);
        let facts = Some((region, title.is_bot, title.is_client_driven));
        news.is_restructured |=
            std::mem::replace(&mut self.term.tenures[handle].facts, facts) != facts;
        if from != container {
            mirror.events.push_back(MeshEvent::ContainerChanged { entity, from, to: container });
        }
        Some((*title, news))
    }

    #[inline]
    fn publish_entity(&mut self, handle: usize, watch_has_changed: bool) {
        let Some((title, news)) = self.take_stock(handle) else { return };
        let root = self.mirror.world.root_at(handle);
        let tenures = &self.term.tenures;
        // A family is ghosted together. One under a ghost is about to leave, and is left as it is.
        let wanted = self
            .mirror
            .world
            .own_id_at(root)
            .map_or(&tenures[handle].audience, |_| &tenures[root].wanted);
        let has_news =
            news.is_restructured || news.was_cut || news.altered != 0 || title.is_client_driven;
        if !(wanted.is_empty() && tenures[handle].audience.is_empty()) {
            self.publish_to_ghosts(handle, (&title, news), wanted.clone());
        }
        let is_local = self.mirror.world.own_id_at(root).is_some()
            && self.term.tenures[root].needed_everywhere_at != Some(self.mirror.tick);
        let range = if is_local { Range::Region(title.region) } else { Range::Everywhere };
        let told = self.term.tenures[handle].range.replace(range);
        if has_news || watch_has_changed || told != Some(range) {
            self.publish_to_gateways((handle, &title), has_news.then_some(news), (told, range));
        }
    }

    fn publish_to_ghosts(
        &mut self,
        handle: usize,
        (title, news): (&Title, News),
        wanted: Audience,
    ) {
        let body = self.mirror.world.body(handle, Origin::default());
        let tenure = &mut self.term.tenures[handle];
        let news = News { was_cut: std::mem::replace(&mut tenure.body, body) != body, ..news };
        let had = std::mem::replace(&mut tenure.audience, wanted.clone());
        for &worker in had.iter().filter(|worker| !wanted.contains(worker)) {
            self.tell(worker, &Record::Gone(title.stamp));
        }
        for worker in wanted {
            let Some(session) = self.node.links.session_mut(worker) else { continue };
            let is_whole = news.is_restructured || !session.is_primed || !had.contains(&worker);
            if is_whole || news.was_cut || news.altered != 0 {
                let mut run = std::mem::take(&mut session.records);
                push_bytes(
                    &mut run,
                    self.encode(handle, title, Reader::Ghost, (!is_whole).then_some(news)),
                );
                self.node.links.session_mut(worker).expect("it was just there").records = run;
            }
        }
    }

    /// The record of the news, or without any, of the whole entity.
    pub(super) fn encode(
        &mut self,
        handle: usize,
        title: &Title,
        reader: Reader,
        news: Option<News>,
    ) -> &[u8] {
        let Self { mirror, prediction, outbox, pen, .. } = self;
        mirror.world.write_components(
            handle,
            news.map_or(u64::MAX, |news| news.altered),
            &mut outbox.components,
        );
        let origin = origin_among(&mirror.chart.origins, title.region, title.container.parent());
        let subject = Subject { mirror, prediction, handle, title, origin };
        let record = match news {
            Some(news) => Record::Changed(subject.state(reader, news.was_cut, &outbox.components)),
            None => Record::Whole(subject.whole(reader, &outbox.components)),
        };
        pen.encode(&record)
    }

    /// Adds a record to one node's next frame, if there is a link to it.
    pub(super) fn tell(&mut self, node: NodeId, record: &Record<'_>) {
        if let Some(session) = self.node.links.session_mut(node) {
            self.pen.push(&mut session.records, record);
        }
    }

    /// The same for these workers, and every gateway.
    pub(super) fn tell_all(&mut self, workers: &[NodeId], record: &Record<'_>) {
        self.pen.push(&mut self.outbox.tail, record);
        workers.iter().for_each(|&worker| self.tell(worker, record));
    }

    pub(super) fn send_frames(&mut self) {
        let Self { node, outbox, pen, term, mirror, .. } = self;
        let (tick, silence_ticks) = (mirror.tick, node.clock.ticks_in(node.silence));
        let mut oldest = term.ledger.values().filter_map(|account| account.unacknowledged().next());
        let is_stuck = oldest.any(|escrow| tick.since(escrow.tick) > silence_ticks);
        let mut next = node.links.first();
        while let Some(peer) = next {
            next = node.links.after(peer);
            let is_worker = node.links.peers.get(&peer).is_some_and(Link::is_worker);
            let Some(session) = node.links.session_mut(peer) else { continue };
            let was_primed = std::mem::replace(&mut session.is_primed, true);
            outbox.frame.clear();
            if let Some(watcher) = term.watchers.iter_mut().find(|watcher| watcher.gateway == peer)
            {
                outbox.frame.extend_from_slice(&watcher.run);
                outbox.frame.extend_from_slice(&outbox.tail);
                watcher.end_tick();
            }
            outbox.frame.append(&mut session.records);
            let account = term.ledger.get(&peer);
            for escrow in account.iter().flat_map(|account| account.unacknowledged()) {
                if !was_primed || escrow.tick == tick {
                    let record = Record::Handover {
                        number: escrow.number,
                        tick: escrow.tick,
                        parcels: &escrow.parcels,
                    };
                    pen.push(&mut outbox.frame, &record);
                }
            }
            let greeted = Marks { received: session.greetings, ..Marks::default() };
            let marks = account.filter(|_| is_worker).map_or(greeted, |account| account.marks);
            let frame =
                Frame { tick, plan: term.survey.revision, is_stuck, marks, records: &outbox.frame };
            if outbox.frame.len() > MAX_FRAME_BYTES {
                tracing::error!(%peer, bytes = outbox.frame.len(), "a frame is too large to send");
                node.links.reset(peer);
            } else if node.links.send(peer, (FRAME, ORDERED), &frame).is_ok() {
                mirror.stats.sent_bytes += outbox.frame.len() as u64;
            }
        }
        outbox.tail.clear();
    }
}
