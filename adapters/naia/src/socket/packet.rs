//! Looks into naia's own packets, to keep from its server those that would crash it.

use naia_shared::handshake::HandshakeHeader;
use naia_shared::{
    BitReader, BitWriter, PacketType, PingIndex, Serde, SerdeErr, StandardHeader, Tick,
    UnsignedInteger,
};

use super::frame;
use crate::plugin::{MAX_DATAGRAM_BYTES, read_datagram};

/// The ready-made protocol has two messages of naia's own, and then netcore's.
const DATAGRAM_KIND: i128 = 2;

/// What a well-formed packet from a client says of that client.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sender {
    MayBeJoining,
    HasJoined,
    IsLeaving,
}

/// `None` if naia must not see it. Data is checked only where the protocol is `netcore_alone`.
pub(super) fn screen(packet: &[u8], token: &str, netcore_alone: bool) -> Option<Sender> {
    let reader = &mut BitReader::new(packet);
    match StandardHeader::de(reader).ok()?.packet_type {
        PacketType::Data if netcore_alone => read_data(reader).ok().map(|()| Sender::HasJoined),
        PacketType::Data | PacketType::Heartbeat => Some(Sender::HasJoined),
        PacketType::Ping | PacketType::Pong => {
            PingIndex::de(reader).ok().map(|_| Sender::MayBeJoining)
        }
        PacketType::Handshake => match HandshakeHeader::de(reader).ok()? {
            HandshakeHeader::ClientConnectRequest => Some(Sender::MayBeJoining),
            HandshakeHeader::Disconnect => is_next(token, reader).then_some(Sender::IsLeaving),
            _ => is_next(token, reader).then_some(Sender::MayBeJoining),
        },
    }
}

pub(super) fn is_disconnect(packet: &[u8]) -> bool {
    let reader = &mut BitReader::new(packet);
    StandardHeader::de(reader).is_ok_and(|header| header.packet_type == PacketType::Handshake)
        && matches!(HandshakeHeader::de(reader), Ok(HandshakeHeader::Disconnect))
}

/// Runs every parser of this crate on `bytes`, and returns the frame in them, written out again.
pub fn parse_for_fuzzing(bytes: &[u8]) -> Option<Vec<u8>> {
    let frame = frame::Frame::parse(bytes)?;
    if let frame::Body::Packet(packet) = frame.body {
        screen(packet, &"a".repeat(frame::TOKEN_BYTES), true);
        is_disconnect(packet);
    }
    Some(frame.write(&mut [0; frame::BUFFER_BYTES]).to_vec())
}

/// A handshake packet as the other end's naia would write it.
pub(super) fn handshake(header: HandshakeHeader, token: Option<&str>) -> Box<[u8]> {
    let mut writer = BitWriter::new();
    StandardHeader::new(PacketType::Handshake, 0, 0, 0).ser(&mut writer);
    header.ser(&mut writer);
    if let Some(token) = token {
        token.to_owned().ser(&mut writer);
    }
    writer.to_bytes()
}

/// Compares bits, because to read a string naia allocates whatever length it claims.
fn is_next(token: &str, reader: &mut BitReader) -> bool {
    let (token, mut writer) = (token.to_owned(), BitWriter::new());
    token.ser(&mut writer);
    let written = writer.to_packet();
    let mut expected = BitReader::new(written.slice());
    (0..token.bit_length()).all(|_| reader.read_bit().ok() == expected.read_bit().ok())
}

fn read_data(reader: &mut BitReader) -> Result<(), SerdeErr> {
    Tick::de(reader)?;
    let has_tick_buffered_messages = bool::de(reader)?;
    if has_tick_buffered_messages {
        return Err(SerdeErr);
    }
    // Each list has a set bit before each item. The only channel's number takes no bits.
    let mut buffer = [0; MAX_DATAGRAM_BYTES];
    while bool::de(reader)? {
        while bool::de(reader)? {
            if UnsignedInteger::<2>::de(reader)?.get() != DATAGRAM_KIND {
                return Err(SerdeErr);
            }
            read_datagram(reader, &mut buffer)?;
        }
    }
    let (has_updates, has_entity_commands) = (bool::de(reader)?, bool::de(reader)?);
    if has_updates || has_entity_commands { Err(SerdeErr) } else { Ok(()) }
}
