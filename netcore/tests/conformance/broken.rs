//! Transports with one flaw each.

use std::time::Duration;

use netcore::Instant;
use netcore::conformance::{self, Harness};
use netcore::transport::{
    Arrival, Description, MemoryNetwork, MemoryTransport, Peer, Transport, TransportError,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Flaw {
    None,
    Mute,
    ChangesDescription,
    CutsLongDatagrams,
    CutsOversizedDatagrams,
    LosesOneSize,
    JoinsDatagrams,
    SendsToEveryone,
    PanicsOnUnknownPeer,
    CloseDiscardsQueue,
    CloseKillsTransport,
    HidesBacklog,
    OverstatesCapacity,
    Blocks,
    StopsAt65536,
    KeepsMillisecondsIn32Bits,
    NeverForgetsPeers,
    Amplifies,
}

struct Flawed {
    inner: MemoryTransport,
    flaw: Flaw,
    queue: Vec<(Peer, Vec<u8>)>,
    heard: Vec<(Peer, Vec<u8>)>,
    sent_count: usize,
    has_closed: bool,
}

impl Transport for Flawed {
    fn description(&self) -> Description {
        let changed = self.flaw == Flaw::ChangesDescription && self.sent_count > 0;
        self.inner.description().with_encrypted(changed)
    }

    fn receive(&mut self, now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        match self.flaw {
            Flaw::Blocks => std::thread::sleep(Duration::from_millis(1)),
            Flaw::CloseKillsTransport if self.has_closed => {
                return Err(TransportError::new("the socket is closed"));
            }
            _ => {}
        }
        let arrival = self.inner.receive(now)?;
        if let Some(Arrival::Datagram { from, bytes }) = arrival {
            if self.heard.iter().all(|(known, _)| *known != from) {
                self.heard.push((from, vec![0; 2000]));
            }
            if self.flaw == Flaw::Amplifies && bytes.is_empty() {
                self.queue.push((from, b"what do you mean?".to_vec()));
            }
        }
        Ok(arrival)
    }

    fn send(&mut self, now: Instant, to: Peer, datagram: &[u8]) {
        self.sent_count += 1;
        let cut = |length: usize| datagram[..datagram.len().min(length)].to_vec();
        match (self.flaw, self.queue.last_mut()) {
            (Flaw::Mute, _) => {}
            (Flaw::LosesOneSize, _) if datagram.len() == 777 => {}
            (Flaw::StopsAt65536, _) if self.sent_count > 65_536 => {}
            (Flaw::KeepsMillisecondsIn32Bits, _) if now.since_origin().as_millis() >> 32 > 0 => {}
            (Flaw::CutsLongDatagrams, _) => self.queue.push((to, cut(1199))),
            (Flaw::CutsOversizedDatagrams, _) => self.queue.push((to, cut(1200))),
            (Flaw::JoinsDatagrams, Some((_, last))) => last.extend(datagram),
            (Flaw::PanicsOnUnknownPeer, _) if to == Peer::Handle(u64::MAX) => panic!("who?"),
            (Flaw::SendsToEveryone, _) if to != Peer::Server => {
                self.queue.extend(self.heard.iter().map(|(peer, _)| (*peer, datagram.to_vec())));
            }
            _ => self.queue.push((to, datagram.to_vec())),
        }
    }

    fn flush(&mut self, now: Instant) -> Result<(), TransportError> {
        self.queue.drain(..).for_each(|(to, datagram)| self.inner.send(now, to, &datagram));
        Ok(())
    }

    fn close(&mut self, peer: Peer) {
        self.has_closed = true;
        if self.flaw == Flaw::CloseDiscardsQueue {
            self.queue.retain(|(to, _)| *to != peer);
        }
        if self.flaw != Flaw::NeverForgetsPeers {
            self.heard.retain(|(known, _)| *known != peer);
        }
    }

    fn send_capacity_bytes(&self, peer: Peer) -> usize {
        match self.flaw {
            Flaw::HidesBacklog => usize::MAX,
            // It forgets its own queue.
            _ => self.inner.send_capacity_bytes(peer),
        }
    }
}

struct Workshop {
    network: MemoryNetwork,
    flaw: Flaw,
    began: std::time::Instant,
    skipped: Duration,
}

impl Workshop {
    fn new(flaw: Flaw) -> Self {
        let is_reliable = matches!(flaw, Flaw::HidesBacklog | Flaw::OverstatesCapacity);
        let description = Description::new("flawed", 1200).with_reliable(is_reliable);
        let network = MemoryNetwork::with_description(description).with_queue_bytes(1 << 20);
        Self { network, flaw, began: std::time::Instant::now(), skipped: Duration::ZERO }
    }

    fn spoil(&self, inner: MemoryTransport) -> Flawed {
        let (queue, heard) = Default::default();
        Flawed { inner, flaw: self.flaw, queue, heard, sent_count: 0, has_closed: false }
    }
}

impl Harness for Workshop {
    type Server = Flawed;
    type Client = Flawed;

    fn server(&mut self) -> Result<Flawed, TransportError> {
        Ok(self.spoil(self.network.server()))
    }

    fn client(&mut self, _server: &mut Flawed) -> Result<Flawed, TransportError> {
        Ok(self.spoil(self.network.client()))
    }

    fn wait(&mut self, duration: Duration) -> Duration {
        self.skipped += duration;
        self.began.elapsed() + self.skipped
    }

    fn live_bytes(&mut self) -> Option<isize> {
        Some(netcore_test_support::live_bytes())
    }
}

#[test]
fn without_a_flaw_it_passes_all_that_its_harness_supports() {
    let report = conformance::check(Workshop::new(Flaw::None)).unwrap();
    assert_eq!(report.not_run().collect::<Vec<_>>(), ["a_client_restarts_from_the_same_address"]);
}

#[test]
fn each_flaw_fails_the_check_for_it_and_the_error_says_why() {
    let cases = [
        (Flaw::ChangesDescription, "the_description_is_usable_and_constant", "became"),
        (Flaw::CutsLongDatagrams, "datagrams_of_every_size_arrive_whole", "1199 bytes arrived"),
        (Flaw::LosesOneSize, "datagrams_of_every_size_arrive_whole", "777 bytes"),
        (Flaw::JoinsDatagrams, "datagrams_of_every_size_arrive_whole", "never sent as one"),
        (Flaw::SendsToEveryone, "peers_are_told_apart", "also reached"),
        (Flaw::CutsOversizedDatagrams, "what_cannot_be_sent_is_dropped", "1200 bytes arrived"),
        (Flaw::PanicsOnUnknownPeer, "what_cannot_be_sent_is_dropped", "panicked: who?"),
        (Flaw::CloseDiscardsQueue, "close_sends_what_was_queued", "was lost"),
        (Flaw::CloseKillsTransport, "one_peers_end_disturbs_no_other", "the socket is closed"),
        (Flaw::HidesBacklog, "a_backed_up_link_says_so_or_drops", "went unread"),
        (Flaw::OverstatesCapacity, "a_backed_up_link_says_so_or_drops", "there was capacity"),
        (Flaw::Blocks, "no_call_blocks", "a flush take"),
        (Flaw::StopsAt65536, "nothing_is_lost_where_counters_wrap", "in vain"),
        (Flaw::KeepsMillisecondsIn32Bits, "long_uptime_changes_nothing", "a client to connect"),
        (Flaw::NeverForgetsPeers, "departed_clients_leave_no_memory", "bytes behind"),
        (Flaw::Amplifies, "garbage_from_strangers_changes_nothing", "in reply"),
        (Flaw::CloseKillsTransport, "a_vanished_client_ends_with_one_event", "socket is closed"),
    ];
    for (flaw, check, why) in cases {
        let Err(failure) = conformance::check_only(Workshop::new(flaw), |name| name == check)
        else {
            panic!("{flaw:?} passed {check}");
        };
        let text = failure.to_string();
        let line = text.lines().find(|line| line.starts_with(&format!("FAILED   {check}: ")));
        assert!(line.is_some_and(|line| line.contains(why)), "{flaw:?}: {text}");
    }
}

#[test]
fn a_transport_that_carries_nothing_fails_once_and_the_rest_is_not_run() {
    let failure = conformance::check(Workshop::new(Flaw::Mute)).unwrap_err();
    let report = failure.report();
    let failed: Vec<_> = report.failed().map(|(name, _)| name).collect();
    assert_eq!(failed, ["a_datagram_crosses_each_way"]);
    assert_eq!(report.not_run().count(), report.outcomes().count() - 1);
}
