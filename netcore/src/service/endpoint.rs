use super::catalog::{Catalog, Key};
use super::{MessageId, Protocol, SendError, Side};
use crate::connection::{Channel, Connection, Refusal, Traffic, parse};
use crate::wire::DecodeError;

/// What one connection has carried of one message type, each message's id and length included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MessageTraffic {
    /// The type's id.
    pub id: MessageId,
    /// The type's name.
    pub name: &'static str,
    /// What was queued for sending. Resends are not counted, and dropped messages are.
    pub sent: Traffic,
    /// What arrived.
    pub received: Traffic,
}

/// An encoded message, ready for any number of connections.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outgoing<'a> {
    pub(super) name: &'static str,
    pub(super) type_index: usize,
    pub(super) channel: Channel,
    pub(super) record: &'a [u8],
    pub(super) message_bytes: usize,
    /// Names an unreliable message in the report of what became of it.
    pub(super) token: Option<u32>,
}

/// A connection, and what is known of the message types that cross it.
pub(super) struct Endpoint {
    pub(super) connection: Connection,
    /// The feature bits that both sides have: the game's in the low half.
    pub(super) features: u64,
    /// The optional definitions that the peer does not have.
    pub(super) lacking: Vec<Key>,
    usage: Box<[Usage]>,
    #[cfg(feature = "metrics")]
    pub(super) published: super::meter::Published,
    #[cfg(feature = "capture")]
    pub(super) tap: Option<Box<super::tap::Tap>>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Usage {
    sent: Traffic,
    received: Traffic,
    peer_lacks: bool,
}

impl Endpoint {
    pub(super) fn new(connection: Connection, protocol: &Protocol) -> Self {
        let usage = vec![Usage::default(); protocol.types().len()].into();
        Self {
            connection,
            features: 0,
            lacking: Vec::new(),
            usage,
            #[cfg(feature = "metrics")]
            published: super::meter::Published::new(protocol),
            #[cfg(feature = "capture")]
            tap: None,
        }
    }

    pub(super) fn learn_catalog(&mut self, protocol: &Protocol, peers: &Catalog<'_>) {
        for (usage, kind) in self.usage.iter_mut().zip(protocol.types()) {
            usage.peer_lacks = !peers.contains(kind.id.into());
        }
        let keys = protocol.definitions().iter().map(|definition| definition.key);
        self.lacking = keys.filter(|&key| !peers.contains(key)).collect();
    }

    pub(super) fn peer_has(&self, type_index: usize) -> bool {
        !self.usage[type_index].peer_lacks
    }

    #[inline]
    pub(super) fn send(&mut self, tick: u32, outgoing: &Outgoing<'_>) -> Result<(), SendError> {
        let &Outgoing { name: message, type_index, channel, record, message_bytes, token } =
            outgoing;
        let usage = &mut self.usage[type_index];
        if usage.peer_lacks {
            return Ok(());
        }
        self.connection.send(channel, tick, record, message_bytes, token).map_err(|refusal| {
            match refusal {
                Refusal::TooLarge { limit_bytes } => SendError::TooLarge { message, limit_bytes },
                Refusal::QueueFull { limit_bytes } => SendError::QueueFull { message, limit_bytes },
            }
        })?;
        usage.sent.add(record.len());
        #[cfg(feature = "capture")]
        if let Some(tap) = &mut self.tap {
            tap.push(channel, tick, record);
        }
        Ok(())
    }

    /// Checks the framing of records that arrived at `side`, and returns how many there are.
    pub(super) fn count_received(
        &mut self,
        protocol: &Protocol,
        side: Side,
        channel: Channel,
        mut records: &[u8],
    ) -> Result<usize, DecodeError> {
        let limit_bytes = self.connection.max_message_bytes(channel);
        let mut count = 0;
        while !records.is_empty() {
            let length_before = records.len();
            let (id, payload) = parse::record(&mut records)?;
            if payload.len() > limit_bytes {
                return Err(DecodeError::Invalid("message: it is larger than the agreed limit"));
            }
            match protocol.find(MessageId::from_wire(id)) {
                Some((index, kind)) if kind.direction.reaches(side) => {
                    self.usage[index].received.add(length_before - records.len());
                }
                _ => self.connection.note_invalid_message(),
            }
            count += 1;
        }
        Ok(count)
    }

    pub(super) fn traffic(&self, protocol: &Protocol) -> impl Iterator<Item = MessageTraffic> {
        protocol.types().iter().zip(&self.usage).map(|(kind, &Usage { sent, received, .. })| {
            MessageTraffic { id: kind.id, name: kind.name, sent, received }
        })
    }
}
