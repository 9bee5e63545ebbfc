//! Turns what a service's game hears and says into frames.

use std::collections::BTreeMap;
use std::time::Duration;

use super::entry::{Carried, Entry, Terms};
use super::pen::{Ending, Frames, Pen};
use super::schema::FileSchema;
use super::window::Window;
use super::{CaptureConfig, CaptureError, frame};
use crate::connection::DisconnectReason;
use crate::replication::Latecomer;
use crate::service::{ClientId, Event, Network, Party, Witness};
use crate::time::Instant;

const LINK_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct Recorder {
    only_client: Option<ClientId>,
    schema: Vec<u8>,
    /// Each recorded connection's number, by its client; a client's own has no key.
    live: BTreeMap<Option<ClientId>, u64>,
    next_number: u64,
    latecomer: Option<Latecomer>,
    sampled_at: Instant,
    pub(super) pen: Pen,
}

impl Recorder {
    pub(super) fn start(
        config: &CaptureConfig,
        network: &mut Network,
    ) -> Result<Self, CaptureError> {
        let (schema, mut start) = (FileSchema::describe(network.protocol()), Vec::new());
        frame::write_preamble(&mut start);
        frame::write(&schema, &mut start);
        // Reading it back shows now, and not after the bug, that the file will open.
        let registry = FileSchema::read(&schema).map_err(|flaw| flaw.in_frame(0))?.registry;
        let frames = match config.window {
            None => Frames::Unwritten(start),
            Some(length) => Frames::Rolling(Box::new(Window::new(start, registry, length))),
        };
        let pen = Pen::new(frames, config.max_bytes);
        let (only_client, live, sampled_at) = (config.client, BTreeMap::new(), network.now());
        let mut recorder =
            Self { only_client, schema, live, next_number: 0, latecomer: None, sampled_at, pen };
        for client in network.clients().collect::<Vec<_>>() {
            recorder.open(network, client.into(), client, true);
        }
        recorder.dial(network);
        if let Some(own) = network.client_id().filter(|_| network.is_client_alone()) {
            recorder.open(network, Party::Server, own, true);
            recorder.latecomer = Some(Latecomer::join(network));
        }
        Ok(recorder)
    }

    /// Records what is queued and nothing after it. A file that is not rolling gets its end.
    pub(super) fn stop(&mut self, network: &mut Network) {
        self.note_connections(network, true);
        if matches!(self.pen.frames, Frames::Unwritten(_)) {
            self.pen.put(network, &Entry::End);
        }
        self.pen.seal();
        self.pen.ending.get_or_insert(Ending::Stopped);
        self.let_go(network);
    }

    fn let_go(&mut self, network: &mut Network) {
        network.untap(Party::Server);
        std::mem::take(&mut self.live).into_keys().for_each(|key| network.untap(party_of(key)));
    }

    fn open(&mut self, network: &mut Network, party: Party, client: ClientId, is_late: bool) {
        let is_wanted = match party {
            // A host's own client is recorded as its server sees it.
            Party::Server => network.is_client_alone(),
            Party::Client(_) => self.only_client.is_none_or(|only| only == client),
        };
        if !is_wanted || self.live.contains_key(&party.client()) {
            return;
        }
        let terms = Terms {
            recorded_by: party.listener(),
            client,
            tick_rate: network.tick_rate().unwrap_or_default(),
            features: network.features(party).unwrap_or(0),
            lacking: network.lacking(party).to_vec(),
        };
        let number = self.next_number;
        self.next_number += 1;
        self.live.insert(party.client(), number);
        self.pen.put(network, &Entry::Open(number, terms, network.replay_baseline()));
        network.tap(party, is_late);
        self.pen.note_connection(network, party, number, true);
    }

    fn close(&mut self, network: &mut Network, party: Party, reason: &DisconnectReason) {
        let Some(number) = self.live.remove(&party.client()) else { return };
        self.latecomer = None;
        // A client that has started again by now has another connection under the same name.
        if party != Party::Server || network.disconnect_reason().is_some() {
            self.pen.note_connection(network, party, number, true);
            network.untap(party);
        }
        self.pen.put(network, &Entry::Close(number, reason.clone()));
    }

    pub(super) fn note_connections(&mut self, network: &mut Network, with_links: bool) {
        for (&key, &number) in &self.live {
            self.pen.note_connection(network, party_of(key), number, with_links);
        }
    }
}

impl Witness for Recorder {
    fn dial(&mut self, network: &mut Network) {
        if network.is_client_alone() && self.pen.ending.is_none() {
            network.tap(Party::Server, false);
        }
    }

    fn event(&mut self, network: &mut Network, event: &Event<'_>) {
        match *event {
            _ if self.pen.ending.is_some() => {}
            Event::Message(message) => {
                let Some(&number) = self.live.get(&message.sender().client()) else { return };
                if self.latecomer.as_mut().is_some_and(|late| !late.admits(&message)) {
                    return;
                }
                let carried = Carried {
                    to: message.sender().listener(),
                    channel: message.channel(),
                    tick: message.tick(),
                    id: message.id(),
                    payload: message.payload(),
                };
                self.pen.put(network, &Entry::Message(number, carried));
            }
            Event::Started(_) if FileSchema::describe(network.protocol()) != self.schema => {
                self.pen.seal();
                self.pen.ending = Some(Ending::ProtocolChanged);
            }
            Event::ClientConnected(client) => self.open(network, client.into(), client, false),
            Event::Connected(own) => self.open(network, Party::Server, own, false),
            Event::ClientDisconnected(client, ref reason) => {
                self.close(network, client.into(), reason)
            }
            Event::Disconnected(ref reason) => self.close(network, Party::Server, reason),
            _ => {}
        }
    }

    fn flush(&mut self, network: &mut Network) {
        if self.pen.ending.is_some() {
            return self.let_go(network);
        }
        let is_due = network.now() - self.sampled_at >= LINK_INTERVAL;
        if is_due {
            self.sampled_at = network.now();
        }
        self.note_connections(network, is_due);
        self.pen.seal();
    }
}

fn party_of(key: Option<ClientId>) -> Party {
    key.map_or(Party::Server, Party::Client)
}
