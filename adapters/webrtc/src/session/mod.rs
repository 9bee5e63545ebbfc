//! One peer connection and its data channel, on either end.

mod backlog;
mod setup;

use std::net::{IpAddr, SocketAddr};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use netcore::transport::{Description, Peer};
use rtc::data_channel::RTCDataChannelId;
use rtc::peer_connection::RTCPeerConnection;
use rtc::peer_connection::event::{RTCDataChannelEvent, RTCPeerConnectionEvent};
use rtc::peer_connection::message::RTCMessage;
use rtc::peer_connection::state::RTCPeerConnectionState;
use rtc::sansio::Protocol;
use rtc::shared::error::Error;
use rtc::shared::{TaggedBytesMut, TransportContext};

use self::backlog::Backlog;
pub(crate) use self::setup::{Identity, accept_answer};
use crate::WebRtcConfig;
use crate::inbox::Inbox;
use crate::sdp::MAX_MESSAGE_BYTES;
use crate::socket::{Packet, Socket};

pub(crate) const DESCRIPTION: Description =
    Description::new("webrtc", MAX_MESSAGE_BYTES).with_encrypted(true);

/// What may be queued or in flight, besides the configured backlog. More is dropped.
const MAX_UNACKNOWLEDGED_BYTES: usize = 256 * 1024;
/// How long a closed peer's backlog has to leave. SCTP takes a second to get over a loss.
const LINGER: Duration = Duration::from_secs(2);
/// The first byte of a packet that carries SCTP.
const DTLS_APPLICATION_DATA: u8 = 23;

/// Where a session's output goes.
pub(crate) struct Io<'a> {
    pub(crate) socket: &'a mut Socket,
    pub(crate) inbox: &'a mut Inbox,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Running,
    /// Closed by our side at this time, and sending its backlog.
    Closing(Instant),
    Ended,
}

pub(crate) struct Session {
    connection: Box<RTCPeerConnection>,
    peer: Peer,
    /// The candidate that `rtc` was given, which need not be the socket's address.
    candidate: SocketAddr,
    /// The address to send from, if the socket has several.
    pub(crate) source_ip: Option<IpAddr>,
    channel: Option<RTCDataChannelId>,
    phase: Phase,
    backlog: Backlog,
    backlog_limit_bytes: usize,
    unacknowledged_bytes: usize,
    has_unflushed: bool,
    timer: Option<Instant>,
    began_at: Instant,
    /// When the last datagram arrived.
    pub(crate) heard_at: Option<Instant>,
    /// Where the latest packet went.
    pub(crate) wrote_to: Option<SocketAddr>,
}

impl Session {
    pub(crate) fn new(
        mut connection: RTCPeerConnection,
        peer: Peer,
        candidate: SocketAddr,
        began_at: Instant,
        config: &WebRtcConfig,
    ) -> Self {
        Self {
            timer: connection.poll_timeout(),
            connection: Box::new(connection),
            peer,
            candidate,
            source_ip: None,
            channel: None,
            phase: Phase::Running,
            backlog: Backlog::default(),
            backlog_limit_bytes: config.send_queue_bytes,
            unacknowledged_bytes: 0,
            has_unflushed: false,
            began_at,
            heard_at: None,
            wrote_to: None,
        }
    }

    pub(crate) fn is_open(&self) -> bool {
        self.open_channel().is_some()
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.phase == Phase::Ended
    }

    /// The core meets a server's peer with its first datagram, and always knows a client's.
    fn is_known_to_core(&self) -> bool {
        self.peer == Peer::Server || self.heard_at.is_some()
    }

    fn open_channel(&self) -> Option<RTCDataChannelId> {
        self.channel.filter(|_| self.phase == Phase::Running)
    }

    pub(crate) fn send_capacity_bytes(&self) -> usize {
        let room_bytes = self.backlog.room_bytes(self.backlog_limit_bytes);
        if self.is_open() { room_bytes.min(self.queue_room_bytes()) } else { 0 }
    }

    fn queue_room_bytes(&self) -> usize {
        let limit_bytes = MAX_UNACKNOWLEDGED_BYTES.saturating_add(self.backlog_limit_bytes);
        limit_bytes.saturating_sub(self.unacknowledged_bytes)
    }

    /// Says whether the datagram was queued.
    pub(crate) fn send(&mut self, now: Instant, datagram: &[u8]) -> bool {
        let fits = datagram.len() <= MAX_MESSAGE_BYTES && self.queue_room_bytes() > 0;
        let channel = self.open_channel().and_then(|id| self.connection.data_channel(id));
        let Some(mut channel) = channel.filter(|_| fits) else { return false };
        if channel.send(now, datagram.into()).is_err() {
            return false;
        }
        self.backlog.on_queued(datagram.len());
        self.unacknowledged_bytes += datagram.len();
        self.has_unflushed = true;
        true
    }

    pub(crate) fn read(&mut self, now: Instant, packet: Packet, io: &mut Io<'_>) {
        let transport = TransportContext {
            local_addr: self.candidate,
            peer_addr: packet.from,
            ..Default::default()
        };
        let packet = TaggedBytesMut { now, transport, message: packet.bytes };
        self.step(now, io, |connection| connection.handle_read(packet));
    }

    /// Sends what is queued, and whatever a timer calls for.
    pub(crate) fn flush(&mut self, now: Instant, io: &mut Io<'_>) {
        let waiting_bytes = self.backlog.bytes();
        if self.timer.is_some_and(|due| due <= now) {
            self.step(now, io, |connection| connection.handle_timeout(now));
        } else if self.has_unflushed {
            self.step(now, io, |_| Ok(()));
        }
        if std::mem::take(&mut self.has_unflushed) {
            self.backlog.on_flushed(waiting_bytes);
        }
    }

    /// Ends a session that has waited too long. Call it only once the socket has been read.
    pub(crate) fn expire(&mut self, now: Instant, config: &WebRtcConfig, io: &mut Io<'_>) {
        let is_connected = self.channel.is_some() && self.is_known_to_core();
        let (since, timeout) = match self.phase {
            Phase::Closing(closed_at) => (closed_at, LINGER),
            _ if is_connected => (self.heard_at.unwrap_or(self.began_at), config.idle_timeout),
            _ => (self.began_at, config.connect_timeout),
        };
        if now - since >= timeout {
            self.end("it timed out", io);
        }
    }

    /// Ends the session once its backlog has left. Nothing more arrives from it.
    pub(crate) fn close(&mut self, now: Instant, io: &mut Io<'_>) {
        io.inbox.discard(self.peer);
        if self.phase == Phase::Running {
            self.phase = Phase::Closing(now);
            self.step(now, io, |_| Ok(()));
        }
    }

    /// Sends what SCTP's window allows, and then tells the peer that the connection is over.
    pub(crate) fn end(&mut self, why: &str, io: &mut Io<'_>) {
        let phase = std::mem::replace(&mut self.phase, Phase::Ended);
        if phase == Phase::Ended {
            return;
        }
        tracing::debug!(peer = %self.peer, why, "a WebRTC connection ended");
        if phase == Phase::Running && self.is_known_to_core() {
            io.inbox.push_closed(self.peer);
        }
        contain_panic(|| {
            let _ = self.connection.close();
            self.write(io.socket);
        });
    }

    /// Gives `rtc` one input, and takes everything that follows from it.
    fn step(
        &mut self,
        now: Instant,
        io: &mut Io<'_>,
        input: impl FnOnce(&mut RTCPeerConnection) -> Result<(), Error>,
    ) {
        if self.has_ended() {
            return;
        }
        let outcome = contain_panic(|| {
            input(&mut self.connection).map_err(|_| "the handshake failed")?;
            self.take_output(now, io)
        });
        match outcome.unwrap_or(Err("the WebRTC library panicked")) {
            Err(why) => self.end(why, io),
            Ok(()) if self.phase != Phase::Running && self.backlog.bytes() == 0 => {
                self.end("it was closed", io);
            }
            Ok(()) => {}
        }
    }

    fn take_output(&mut self, now: Instant, io: &mut Io<'_>) -> Result<(), &'static str> {
        // Datagrams come first, so that a peer's last words precede the news that it has gone.
        while let Some(tagged) = self.connection.poll_read() {
            if let RTCMessage::DataChannelMessage(id, message) = tagged.message
                && self.phase == Phase::Running
            {
                self.adopt(id)?;
                if !message.is_string && message.data.len() <= MAX_MESSAGE_BYTES {
                    self.heard_at = Some(now);
                    io.inbox.push_datagram(self.peer, message.data);
                }
            }
        }
        while let Some(event) = self.connection.poll_event() {
            self.handle_event(event)?;
        }
        self.write(io.socket);
        if let Some(channel) = self.channel.and_then(|id| self.connection.data_channel(id)) {
            self.unacknowledged_bytes = channel.outstanding_bytes();
            self.backlog.limit_to(self.unacknowledged_bytes);
        }
        self.timer = self.connection.poll_timeout();
        Ok(())
    }

    fn handle_event(&mut self, event: RTCPeerConnectionEvent) -> Result<(), &'static str> {
        use RTCPeerConnectionEvent::{OnConnectionStateChangeEvent, OnDataChannel};
        use RTCPeerConnectionState::{Closed, Failed};
        match event {
            OnDataChannel(RTCDataChannelEvent::OnOpen(id)) => self.adopt(id),
            OnDataChannel(RTCDataChannelEvent::OnClose(_)) => Err("the peer closed the channel"),
            OnConnectionStateChangeEvent(Closed | Failed) => Err("the connection was lost"),
            _ => Ok(()),
        }
    }

    fn adopt(&mut self, id: RTCDataChannelId) -> Result<(), &'static str> {
        if let Some(known) = self.channel {
            return if known == id { Ok(()) } else { Err("the peer opened a second channel") };
        }
        let channel = self.connection.data_channel(id).ok_or("the peer closed the channel")?;
        if channel.ordered() || channel.max_retransmits() != Some(0) {
            return Err("the channel must have `ordered: false` and `maxRetransmits: 0`");
        }
        self.channel = Some(id);
        Ok(())
    }

    fn write(&mut self, socket: &mut Socket) {
        while let Some(TaggedBytesMut { transport, message, .. }) = self.connection.poll_write() {
            if message.first() == Some(&DTLS_APPLICATION_DATA) {
                self.backlog.on_packet_sent(message.len());
            }
            socket.send(transport.peer_addr, self.source_ip, &message);
            self.wrote_to = Some(transport.peer_addr);
        }
    }
}

/// `rtc` parses strangers' packets. A bug in it must cost one peer, and not the whole server.
fn contain_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}
