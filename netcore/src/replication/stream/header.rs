use super::Scale;
use super::codes::{read_age, read_narrow, write_age, write_unsigned};
use crate::replication::RoomId;
use crate::wire::{BitReader, BitWriter, DecodeError, EncodeError};

/// What opens every packet of the stream. The packet's tick is the message's own.
#[derive(Clone, Copy, Debug)]
pub(in crate::replication) struct Header {
    /// Which of its tick's packets this is, from 0.
    pub(in crate::replication) part: u32,
    pub(in crate::replication) is_last: bool,
    /// The budget kept something of this tick back.
    pub(in crate::replication) was_cut: bool,
    pub(in crate::replication) gap_order: u32,
    /// The component that a record can name with one bit.
    pub(in crate::replication) usual_component: u16,
    /// Present until the client has acknowledged it.
    pub(in crate::replication) status: Option<Status>,
}

const MANY_ORIGINS: u32 = 1 << 16;

/// What a client must know of its stream, and that seldom changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::replication) struct Status {
    pub(in crate::replication) room: RoomId,
    /// When it entered the room. Nothing from an earlier tick counts any more.
    pub(in crate::replication) entered_at: i64,
    /// How many times it has been filled in since then.
    pub(in crate::replication) fills: u32,
    /// Without it, each spawn gives a whole id.
    pub(in crate::replication) origin: Option<u16>,
    pub(in crate::replication) scale: Scale,
}

impl Header {
    /// More than any header takes.
    pub(in crate::replication) const MAX_BYTES: usize = 64;

    /// Sets [`is_last`](Self::is_last) in a packet that is already written.
    pub(in crate::replication) fn mark_last(packet: &mut [u8]) {
        packet[0] |= 1;
    }

    pub(in crate::replication) fn write(
        &self,
        tick: i64,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), EncodeError> {
        writer.write_bool(self.is_last)?;
        write_unsigned(writer, self.part.into(), 0)?;
        writer.write_bool(self.was_cut)?;
        writer.write_bits(self.gap_order.into(), 4)?;
        write_unsigned(writer, self.usual_component.into(), 2)?;
        writer.write_bool(self.status.is_some())?;
        let Some(status) = &self.status else { return Ok(()) };
        write_unsigned(writer, status.room.get().into(), 0)?;
        write_age(writer, tick - status.entered_at)?;
        write_unsigned(writer, status.fills.into(), 0)?;
        write_unsigned(writer, status.origin.map_or(MANY_ORIGINS, u32::from).into(), 0)?;
        status.scale.write(writer)
    }

    pub(in crate::replication) fn read(
        tick: i64,
        reader: &mut BitReader<'_>,
    ) -> Result<Self, DecodeError> {
        Ok(Self {
            is_last: reader.read_bool()?,
            part: read_narrow(reader, 0)?,
            was_cut: reader.read_bool()?,
            gap_order: reader.read_bits(4)? as u32,
            usual_component: read_narrow(reader, 2)?,
            status: match reader.read_bool()? {
                false => None,
                true => Some(Status {
                    room: RoomId::new(read_narrow(reader, 0)?),
                    entered_at: tick - read_age(reader)?,
                    fills: read_narrow(reader, 0)?,
                    origin: match read_narrow(reader, 0)? {
                        MANY_ORIGINS => None,
                        origin => Some(origin.try_into().or(Err(DecodeError::Invalid("origin")))?),
                    },
                    scale: Scale::read(reader)?,
                }),
            },
        })
    }
}

/// What a record says about its entity. The commoner, the shorter its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::replication) enum RecordKind {
    Motion,
    Fields,
    Both,
    /// All of the entity, whether or not the client has it.
    Spawn,
    Despawn,
}

impl RecordKind {
    /// Its bits, and how many they are.
    #[inline]
    pub(in crate::replication) const fn code(self) -> (u64, u32) {
        match self {
            Self::Despawn => (0, 4),
            other => (1 << other as u32, other as u32 + 1),
        }
    }

    #[inline]
    pub(in crate::replication) fn read(reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        const KINDS: [RecordKind; 5] = [
            RecordKind::Motion,
            RecordKind::Fields,
            RecordKind::Both,
            RecordKind::Spawn,
            RecordKind::Despawn,
        ];
        let kind = KINDS[reader.peek().trailing_zeros().min(4) as usize];
        reader.skip(kind.code().1).map(|()| kind)
    }
}
