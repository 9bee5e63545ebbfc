//! What netcore adds to a naia protocol: one channel and one message.

use std::sync::Arc;

use naia_shared::{
    BitReader, BitWrite, Channel, ChannelDirection, ChannelMode, Message, Protocol, ProtocolPlugin,
    Serde, SerdeErr, UnsignedInteger,
};
use netcore::transport::Description;

/// The largest datagram: naia's 400 bytes, less the length and the widest message kind.
pub const MAX_DATAGRAM_BYTES: usize = 396;

pub(crate) const DESCRIPTION: Description = Description::new("naia", MAX_DATAGRAM_BYTES);

const LENGTH_BITS: u8 = 9;

/// Adds [`NetcoreChannel`] and [`NetcoreDatagram`] to a naia protocol.
///
/// naia numbers what it is given in order, so both ends must add it at the same place.
#[derive(Clone, Copy, Debug, Default)]
pub struct NetcorePlugin;

impl ProtocolPlugin for NetcorePlugin {
    fn build(&self, protocol: &mut Protocol) {
        let mode = ChannelMode::UnorderedUnreliable;
        protocol.add_channel::<NetcoreChannel>(ChannelDirection::Bidirectional, mode);
        protocol.add_message::<NetcoreDatagram>();
    }
}

/// The protocol of the ready-made pair.
pub(crate) fn netcore_alone() -> Protocol {
    Protocol::builder().add_plugin(NetcorePlugin).build()
}

/// The unordered, unreliable naia channel that netcore uses in both directions.
#[derive(Channel, Debug)]
pub struct NetcoreChannel;

/// One netcore datagram as a naia message. The bridges make and take these.
///
/// ```
/// use netcore_naia::{MAX_DATAGRAM_BYTES, NetcoreDatagram};
///
/// assert_eq!(NetcoreDatagram::new(b"hello").unwrap().bytes(), b"hello");
/// assert!(NetcoreDatagram::new(&[0; MAX_DATAGRAM_BYTES + 1]).is_none());
/// ```
#[derive(Message, Debug)]
pub struct NetcoreDatagram {
    content: Content,
}

impl NetcoreDatagram {
    /// Copies a datagram, or returns `None` if it is longer than [`MAX_DATAGRAM_BYTES`].
    pub fn new(bytes: &[u8]) -> Option<Self> {
        (bytes.len() <= MAX_DATAGRAM_BYTES).then(|| Self { content: Content(bytes.into()) })
    }

    /// The datagram.
    pub fn bytes(&self) -> &[u8] {
        &self.content.0
    }
}

/// Bytes with a checked length. naia's own lists allocate whatever length a peer claims.
///
/// They are shared, because naia clones each message that it is given.
#[derive(Clone, Debug, PartialEq)]
struct Content(Arc<[u8]>);

impl Serde for Content {
    fn ser(&self, writer: &mut dyn BitWrite) {
        UnsignedInteger::<LENGTH_BITS>::new(self.0.len() as u16).ser(writer);
        self.0.iter().for_each(|&byte| writer.write_byte(byte));
    }

    fn de(reader: &mut BitReader) -> Result<Self, SerdeErr> {
        Ok(Self(read_datagram(reader, &mut [0; MAX_DATAGRAM_BYTES])?.into()))
    }

    fn bit_length(&self) -> u32 {
        u32::from(LENGTH_BITS) + 8 * self.0.len() as u32
    }
}

pub(crate) fn read_datagram<'a>(
    reader: &mut BitReader,
    buffer: &'a mut [u8; MAX_DATAGRAM_BYTES],
) -> Result<&'a [u8], SerdeErr> {
    let length = UnsignedInteger::<LENGTH_BITS>::de(reader)?.get() as usize;
    let bytes = buffer.get_mut(..length).ok_or(SerdeErr)?;
    for byte in &mut *bytes {
        *byte = u8::de(reader)?;
    }
    Ok(bytes)
}
