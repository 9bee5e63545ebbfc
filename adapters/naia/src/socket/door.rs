//! The sessions behind a server's socket: who may speak to naia, and when they stop.

use std::collections::{HashMap, VecDeque};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use naia_shared::handshake::HandshakeHeader;
use netcore_socket::PlainSocket;

use super::cookie::Cookies;
use super::frame::{self, BUFFER_BYTES, Body, Cookie, Frame, SessionId};
use super::packet::{self, Sender};
use super::{Failure, MAX_READS_PER_PASS};
use crate::{NaiaConfig, NaiaError};

/// How long a client may be silent before it has joined. naia waits as long for a verdict on it.
const JOIN_TIMEOUT: Duration = Duration::from_secs(10);
const SWEEP_INTERVAL: Duration = Duration::from_millis(250);

struct Session {
    id: SessionId,
    cookie_issued: Duration,
    last_heard: Instant,
    standing: Standing,
}

enum Standing {
    /// naia has yet to accept or reject it.
    Asking,
    Admitted {
        token: String,
        has_joined: bool,
    },
    /// naia has rejected or disconnected it. It stays for a moment, to answer for late frames.
    Ended,
}

/// naia reads it in passes, one for each `receive_all_packets`: first requests, then packets.
pub(super) struct Door {
    pub(super) socket: PlainSocket,
    pub(super) failure: Failure,
    pub(super) netcore_alone: bool,
    /// Auth messages that naia has yet to read: at most one for each session.
    pub(super) requests: VecDeque<(SocketAddr, Box<[u8]>)>,
    config: NaiaConfig,
    cookies: Cookies,
    sessions: HashMap<SocketAddr, Session>,
    /// Packets written in a departed client's name, which naia reads first.
    stand_ins: VecDeque<(SocketAddr, Box<[u8]>)>,
    /// Disconnects for the next pass. naia drops the messages that come in the same one.
    farewells: HashMap<SocketAddr, Box<[u8]>>,
    reads_in_pass: usize,
    swept_at: Instant,
}

impl Door {
    pub(super) fn new(socket: PlainSocket, config: NaiaConfig) -> Result<Self, NaiaError> {
        Ok(Self {
            socket,
            failure: Failure::default(),
            netcore_alone: false,
            requests: VecDeque::new(),
            config,
            cookies: Cookies::new()?,
            sessions: HashMap::new(),
            stand_ins: VecDeque::new(),
            farewells: HashMap::new(),
            reads_in_pass: 0,
            swept_at: Instant::now(),
        })
    }

    /// Puts the next packet for naia into `packet` and returns its sender, or ends the pass.
    pub(super) fn next_packet(&mut self, packet: &mut Vec<u8>) -> Option<SocketAddr> {
        packet.clear();
        let mut buffer = [0; BUFFER_BYTES];
        loop {
            if let Some((from, stand_in)) = self.stand_ins.pop_front() {
                packet.extend_from_slice(&stand_in);
                return Some(from);
            }
            self.reads_in_pass += 1;
            if self.reads_in_pass > MAX_READS_PER_PASS {
                break;
            }
            let Some((bytes, from)) = self.failure.catch(self.socket.receive(&mut buffer)) else {
                break;
            };
            let Some(Frame { session, body }) = Frame::parse(bytes) else { continue };
            match body {
                Body::Packet(bytes) if self.lets_through(from, session, bytes) => {
                    packet.extend_from_slice(bytes);
                    return Some(from);
                }
                Body::Knock { cookie, auth } => self.answer_knock(from, session, cookie, auth),
                _ => {}
            }
        }
        self.reads_in_pass = 0;
        self.stand_ins.extend(self.farewells.drain());
        self.sweep();
        None
    }

    pub(super) fn send_packet(&mut self, to: SocketAddr, packet: &[u8]) {
        let Some(Session { id, standing, .. }) = self.sessions.get_mut(&to) else { return };
        match standing {
            Standing::Asking => return,
            Standing::Admitted { .. } if packet::is_disconnect(packet) => {
                *standing = Standing::Ended;
            }
            Standing::Admitted { .. } | Standing::Ended => {}
        }
        frame::send(&self.socket, to, *id, Body::Packet(packet));
    }

    /// Passes on naia's verdict: a token, or `None` for a rejection.
    pub(super) fn decide(&mut self, client: SocketAddr, token: Option<&str>) {
        if let Some(session @ Session { standing: Standing::Asking, .. }) =
            self.sessions.get_mut(&client)
        {
            let admitted =
                |token: &str| Standing::Admitted { token: token.into(), has_joined: false };
            session.standing = token.map_or(Standing::Ended, admitted);
            session.send_verdict(&self.socket, client);
        }
    }

    fn lets_through(&mut self, from: SocketAddr, id: SessionId, packet: &[u8]) -> bool {
        let session = self.sessions.get_mut(&from).filter(|session| session.id == id);
        let Some(Session {
            last_heard, standing: Standing::Admitted { token, has_joined }, ..
        }) = session
        else {
            frame::send(&self.socket, from, id, Body::Refuse);
            return false;
        };
        let Some(sender) = packet::screen(packet, token, self.netcore_alone) else { return false };
        *last_heard = Instant::now();
        *has_joined |= sender == Sender::HasJoined;
        if sender == Sender::IsLeaving {
            self.release(from);
        }
        sender != Sender::IsLeaving
    }

    fn answer_knock(&mut self, from: SocketAddr, id: SessionId, cookie: &Cookie, auth: &[u8]) {
        let known = self.sessions.get(&from);
        if let Some(session) = known.filter(|session| session.id == id) {
            return session.send_verdict(&self.socket, from);
        }
        let Some(cookie_issued) = self.cookies.verify(cookie, from, id) else {
            let cookie = self.cookies.issue(from, id);
            return frame::send(&self.socket, from, id, Body::Challenge(&cookie));
        };
        if let Some(earlier) = known {
            // naia's verdicts name only an address, so one that is due must not go to a newcomer.
            if matches!(earlier.standing, Standing::Asking) || cookie_issued < earlier.cookie_issued
            {
                return;
            }
            self.release(from);
        }
        // naia must be rid of the address's old connection first, and the client knocks again.
        if self.farewells.contains_key(&from) {
            return;
        }
        if self.sessions.len() >= self.config.max_peers {
            return frame::send(&self.socket, from, id, Body::Refuse);
        }
        let (last_heard, standing) = (Instant::now(), Standing::Asking);
        self.sessions.insert(from, Session { id, cookie_issued, last_heard, standing });
        self.requests.push_back((from, auth.into()));
    }

    /// Forgets a session, and has naia let go of its user.
    fn release(&mut self, client: SocketAddr) {
        let standing = self.sessions.remove(&client).map(|session| session.standing);
        if let Some(Standing::Admitted { token, .. }) = standing {
            // naia keeps a user for ever who stops halfway through its handshake, so finish that.
            let connect = packet::handshake(HandshakeHeader::ClientConnectRequest, None);
            self.stand_ins.push_back((client, connect));
            let disconnect = packet::handshake(HandshakeHeader::Disconnect, Some(&token));
            self.farewells.insert(client, disconnect);
        }
    }

    fn sweep(&mut self) {
        if self.swept_at.elapsed() < SWEEP_INTERVAL {
            return;
        }
        self.swept_at = Instant::now();
        let expired = self.sessions.iter().filter(|(_, session)| {
            let patience = match session.standing {
                Standing::Admitted { has_joined: true, .. } => self.config.timeout,
                Standing::Admitted { .. } => self.config.timeout.min(JOIN_TIMEOUT),
                Standing::Asking => JOIN_TIMEOUT + SWEEP_INTERVAL,
                Standing::Ended => SWEEP_INTERVAL,
            };
            self.swept_at.duration_since(session.last_heard) > patience
        });
        for client in expired.map(|(&client, _)| client).collect::<Vec<_>>() {
            self.release(client);
        }
    }
}

impl Session {
    fn send_verdict(&self, socket: &PlainSocket, to: SocketAddr) {
        match &self.standing {
            Standing::Asking => {}
            Standing::Admitted { token, .. } => {
                frame::send(socket, to, self.id, Body::Admit { token });
            }
            Standing::Ended => frame::send(socket, to, self.id, Body::Refuse),
        }
    }
}
