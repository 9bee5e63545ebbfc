use std::ffi::{c_char, c_void};
use std::fmt::{Display, Write};

use bumpalo::Bump;
use netcore::connection::{Rejection, TicketError};
use netcore::{DisconnectReason, Event, Side};

use super::{NcService, Service, client_number};
use crate::arguments::tagged_structs;
use crate::handle::answer_tagged;
use crate::protocol::{delivery_of, message_id};
use crate::{NcDelivery, NcStatus};

/// What an event is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcEventKind {
    /// Nothing is left until the next `nc_receive`.
    None,
    /// A valid message has come from `peer`.
    Message,
    /// The server has started.
    ServerStarted,
    /// The server has stopped, and let go of its transports.
    ServerStopped,
    /// The client has started.
    ClientStarted,
    /// The client has stopped.
    ClientStopped,
    /// Server: `peer` asks to join. Answer with `nc_accept` or `nc_reject`.
    JoinRequested,
    /// Server: `peer`, who asked to join, is gone without connecting.
    JoinAbandoned,
    /// Server: `peer` has connected.
    ClientConnected,
    /// Server: `peer` is gone, for `reason`.
    ClientDisconnected,
    /// Server: a transport has failed as `description` says, and its clients are gone or suspended.
    TransportFailed,
    /// Client: it is in, and `peer` is its own id.
    Connected,
    /// Client: it never got in, for `reason`.
    ConnectFailed,
    /// Client: its connection has ended, for `reason`.
    Disconnected,
    /// Server: `peer` is away, and keeps its place for the grace period.
    ClientSuspended,
    /// Server: `peer` is back.
    ClientResumed,
    /// Server: `peer` has another address or transport.
    ClientMoved,
    /// Client: it has lost the server, and is trying to get back.
    Suspended,
    /// Client: it is back, with its id and all that it had.
    Resumed,
}

/// Why a connection ended, or never began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcReason {
    /// It has not.
    None,
    /// The client said goodbye.
    Left,
    /// The server said goodbye to everyone.
    ServerStopped,
    /// The server's game removed the client.
    Kicked,
    /// Nothing was heard for too long.
    TimedOut,
    /// No server ever answered.
    NoAnswer,
    /// The server does not hold the pinned key.
    WrongServerKey,
    /// A new connection was made from the same address.
    Replaced,
    /// The same account connected again.
    LoggedInElsewhere,
    /// A reliable broadcast found the client's queue full.
    Backlog,
    /// One side sent what the protocol forbids.
    Violation,
    /// The transport lost its own connection.
    TransportClosed,
    /// Every place is taken.
    ServerFull,
    /// The server runs another version of the game or of the wire protocol.
    Version,
    /// The two sides' messages, components or prefabs differ.
    Schema,
    /// The server requires encryption.
    Encryption,
    /// The ticket is missing, forged or under an unknown key.
    BadTicket,
    /// The ticket's time has passed.
    ExpiredTicket,
    /// The ticket's account is already playing.
    AlreadyLoggedIn,
    /// The server's game rejected the client.
    Rejected,
    /// The server has sent the client on, to where `nc_redirection` says.
    Redirected,
    /// The server is closed to newcomers.
    NotAdmitting,
    /// The session that the client would resume is over.
    UnknownSession,
    /// One that this version does not know.
    Unknown,
}

/// Something that happened. What it points to lasts until the next `nc_poll`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcEvent {
    /// How much of it was filled.
    pub struct_size: u32,
    /// What it is about.
    pub kind: NcEventKind,
    /// Why a connection ended.
    pub reason: NcReason,
    /// A client, or `NC_SERVER`.
    pub peer: u64,
    /// A message's id.
    pub message: u32,
    /// The tick in which the server sent the message, or received it.
    pub tick: u32,
    /// How the message came.
    pub delivery: NcDelivery,
    /// On which lane.
    pub lane: u8,
    /// The message's struct.
    pub value: *const c_void,
    /// Its size.
    pub size: usize,
    /// The reason or the failure as a sentence, or empty. It may quote the peer, so escape it.
    pub description: *const c_char,
    /// Only the words that the peer's game gave with the reason, or empty.
    pub text: *const c_char,
}

tagged_structs!(NcEvent..=text;);

const NO_EVENT: NcEvent = NcEvent {
    struct_size: 0,
    kind: NcEventKind::None,
    reason: NcReason::None,
    peer: 0,
    message: 0,
    tick: 0,
    delivery: NcDelivery::ReliableOrdered,
    lane: 0,
    value: std::ptr::null(),
    size: 0,
    description: c"".as_ptr(),
    text: c"".as_ptr(),
};

pub(super) fn reason_of(reason: &DisconnectReason) -> (NcReason, &str) {
    use DisconnectReason::*;
    let code = match reason {
        Left(text) => return (NcReason::Left, text),
        ServerStopped(text) => return (NcReason::ServerStopped, text),
        Kicked(text) => return (NcReason::Kicked, text),
        Rejected(Rejection::Game(text)) => return (NcReason::Rejected, text),
        TimedOut => NcReason::TimedOut,
        NoAnswer => NcReason::NoAnswer,
        WrongServerKey => NcReason::WrongServerKey,
        Replaced => NcReason::Replaced,
        LoggedInElsewhere => NcReason::LoggedInElsewhere,
        Backlog => NcReason::Backlog,
        Violation(_) => NcReason::Violation,
        TransportClosed(_) => NcReason::TransportClosed,
        Rejected(Rejection::Full) => NcReason::ServerFull,
        Rejected(Rejection::Version { .. } | Rejection::WireVersion { .. }) => NcReason::Version,
        Rejected(Rejection::Schema(_)) => NcReason::Schema,
        Rejected(Rejection::Encryption) => NcReason::Encryption,
        Rejected(Rejection::Ticket(TicketError::Expired)) => NcReason::ExpiredTicket,
        Rejected(Rejection::Ticket(_)) => NcReason::BadTicket,
        Rejected(Rejection::AlreadyLoggedIn) => NcReason::AlreadyLoggedIn,
        Redirected => NcReason::Redirected,
        Rejected(Rejection::NotAdmitting) => NcReason::NotAdmitting,
        Rejected(Rejection::UnknownSession) => NcReason::UnknownSession,
        _ => NcReason::Unknown,
    };
    (code, "")
}

fn c_string(text: impl Display, arena: &Bump) -> *const c_char {
    let mut string = bumpalo::collections::String::new_in(arena);
    // Writing to a string cannot fail.
    let _ = write!(string, "{text}\0");
    string.into_bump_str().as_ptr().cast()
}

impl Service {
    fn next_event(&mut self) -> NcEvent {
        use NcEventKind::*;
        loop {
            self.event_arena.reset();
            let arena = &self.event_arena;
            let about = |kind, peer| NcEvent { kind, peer, ..NO_EVENT };
            let ending = |kind, peer, cause: &DisconnectReason| {
                let (reason, text) = reason_of(cause);
                let (description, text) = (c_string(cause, arena), c_string(text, arena));
                NcEvent { reason, description, text, ..about(kind, peer) }
            };
            let Some(event) = self.network.poll(&mut self.systems) else { return NO_EVENT };
            return match event {
                Event::Message(incoming) => {
                    let (message, sender) = (message_id(incoming.id()), incoming.sender());
                    let decoded = (self.definitions.message(message))
                        .and_then(|definition| definition.decode(incoming.payload(), arena));
                    let Ok((value, size)) = decoded else {
                        tracing::debug!(%sender, message_id = message, "a malformed message was dropped");
                        self.network.note_invalid_message(sender);
                        continue;
                    };
                    NcEvent {
                        message,
                        tick: incoming.tick().get(),
                        delivery: delivery_of(incoming.channel()),
                        lane: incoming.channel().lane(),
                        value,
                        size,
                        ..about(Message, client_number(sender.client()))
                    }
                }
                Event::Started(Side::Server) => about(ServerStarted, 0),
                Event::Started(Side::Client) => about(ClientStarted, 0),
                Event::Stopped(Side::Server) => about(ServerStopped, 0),
                Event::Stopped(Side::Client) => about(ClientStopped, 0),
                Event::JoinRequested(client) => about(JoinRequested, client.get()),
                Event::JoinAbandoned(client) => about(JoinAbandoned, client.get()),
                Event::ClientConnected(client) => about(ClientConnected, client.get()),
                Event::ClientDisconnected(client, cause) => {
                    ending(ClientDisconnected, client.get(), &cause)
                }
                Event::TransportFailed { transport, error } => {
                    let description = c_string(format_args!("{transport}: {error}"), arena);
                    NcEvent { description, ..about(TransportFailed, 0) }
                }
                Event::Connected(client) => about(Connected, client.get()),
                Event::ConnectFailed(cause) => ending(ConnectFailed, 0, &cause),
                Event::Disconnected(cause) => ending(Disconnected, 0, &cause),
                Event::ClientSuspended(client) => about(ClientSuspended, client.get()),
                Event::ClientResumed(client) => about(ClientResumed, client.get()),
                Event::ClientMoved(client) => about(ClientMoved, client.get()),
                Event::Suspended => about(Suspended, 0),
                Event::Resumed => about(Resumed, 0),
                _ => continue,
            };
        }
    }
}

/// Fills a struct of `size` bytes with the next event. Call it until that is `NC_EVENT_KIND_NONE`.
///
/// A message that is malformed is dropped, and counted in the statistics.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_poll(
    service: *mut NcService,
    out: *mut NcEvent,
    size: usize,
) -> NcStatus {
    answer_tagged(service, out, size, |service| Ok(service.next_event()))
}
