//! Puts netcore's datagrams into laminar's packets, and finds them again.

use std::cell::RefCell;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Instant;

use laminar::{
    Config, Connection, ConnectionMessenger, DeliveryGuarantee, OrderingGuarantee, Packet,
    SocketEvent, VirtualConnection,
};

/// The first bytes of every laminar payload that holds a netcore datagram.
pub const TAG: [u8; 4] = *b"\xffnc1";

/// laminar's header for a whole, unreliable, unordered packet. Two bytes of version come first.
pub(crate) const HEADER: [u8; 5] = [0x54, 0x09, 0, 0, 0];

pub(crate) fn wrap(to: SocketAddr, datagram: &[u8]) -> Packet {
    Packet::unreliable(to, [&TAG, datagram].concat())
}

pub(crate) fn is_netcore(packet: &Packet) -> bool {
    packet.delivery_guarantee() == DeliveryGuarantee::Unreliable
        && packet.order_guarantee() == OrderingGuarantee::None
        && packet.payload().starts_with(&TAG)
}

/// The datagram in a packet that [`is_netcore`].
pub(crate) fn datagram_in(packet: &Packet) -> &[u8] {
    &packet.payload()[TAG.len()..]
}

/// Whether a UDP payload is laminar's at all, and so worth a connection.
pub(crate) fn is_laminar(bytes: &[u8]) -> bool {
    bytes.len() >= HEADER.len() && bytes[..2] == HEADER[..2]
}

/// One laminar connection that serves every peer.
///
/// That is sound because an unreliable, unordered packet neither reads nor leaves any state in it.
pub(crate) struct Codec {
    connection: VirtualConnection,
    config: Config,
    /// laminar wants a time, but these packets make no use of it.
    made_at: Instant,
}

impl Codec {
    pub(crate) fn new() -> Self {
        let (config, made_at) = (Config::default(), Instant::now());
        let nobody = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
        Self { connection: VirtualConnection::new(nobody, &config, made_at), config, made_at }
    }

    pub(crate) fn encode(
        &mut self,
        to: SocketAddr,
        datagram: &[u8],
        on_packet: impl FnMut(SocketAddr, &[u8]),
    ) {
        self.connection.remote_address = to;
        let mut messenger = Messenger { config: &self.config, on_packet, on_event: drop };
        self.connection.process_event(&mut messenger, wrap(to, datagram), self.made_at);
    }

    /// The packet in a UDP payload, if it is netcore's. No other reaches the shared connection.
    pub(crate) fn decode(&mut self, from: SocketAddr, bytes: &[u8]) -> Option<Packet> {
        bytes.strip_prefix(&HEADER)?.strip_prefix(&TAG)?;
        self.connection.remote_address = from;
        let packets = self.connection.process_incoming(bytes, self.made_at).ok()?;
        packets.into_iter().next().map(|(packet, _)| packet)
    }
}

/// Where a laminar connection puts what it has to say.
pub(crate) struct Messenger<'a, P, E> {
    pub(crate) config: &'a Config,
    pub(crate) on_packet: P,
    pub(crate) on_event: E,
}

impl<P, E> ConnectionMessenger<SocketEvent> for Messenger<'_, P, E>
where
    P: FnMut(SocketAddr, &[u8]),
    E: FnMut(SocketEvent),
{
    fn config(&self) -> &Config {
        self.config
    }

    fn send_event(&mut self, _address: &SocketAddr, event: SocketEvent) {
        (self.on_event)(event);
    }

    fn send_packet(&mut self, address: &SocketAddr, payload: &[u8]) {
        (self.on_packet)(*address, payload);
    }
}

/// The netcore datagram in a UDP payload, if it holds one.
pub fn parse_for_fuzzing(bytes: &[u8]) -> Option<Vec<u8>> {
    thread_local!(static CODEC: RefCell<Codec> = RefCell::new(Codec::new()));
    let packet =
        CODEC.with_borrow_mut(|codec| codec.decode(codec.connection.remote_address, bytes))?;
    Some(datagram_in(&packet).to_vec())
}
