//! A packet of exact state: every field that has changed since the tick that the client confirmed.
//!
//! Laid over any state that the client has from that tick on, it gives this tick's. So neither side
//! keeps old states to code against.

use super::{narrow, widen};
use crate::prediction::format::Format;
use crate::prediction::snapshot::{MAX_MEMBERS, Member, Snapshot};
use crate::replication::bitset::ones;
use crate::replication::stream::codes::{read_narrow, read_signed, write_signed, write_unsigned};
use crate::replication::{ComponentId, EntityId, PrefabId, Schema};
use crate::time::Tick;
use crate::wire::{BitReader, BitWriter, Decode, DecodeError, Encode, EncodeError};

const LEAD_STEPS_PER_TICK: f64 = 16.0;
/// The most that the fields before the members take, but for the counts of presses.
const MAX_HEADER_BITS: usize = 64 + 58 + 1 + 8 + 81 + 17 + 1;

/// How early a packet of input came.
#[derive(Clone, Copy, Debug)]
pub(in crate::prediction) struct Lead {
    /// The tick of its last frame.
    pub(in crate::prediction) tick: Tick,
    /// From its arrival until that tick. It is negative if the packet was late.
    pub(in crate::prediction) ticks: f64,
}

impl Lead {
    // Inlined, the rounding is hoisted above the test of an `Option<Lead>`, which valgrind reports.
    #[inline(never)]
    fn steps(self) -> i32 {
        (self.ticks * LEAD_STEPS_PER_TICK).round() as i32
    }
}

/// The tick in which each part of a snapshot last changed.
#[derive(Debug, Default)]
pub(in crate::prediction) struct Stamps {
    pub(in crate::prediction) shape: Tick,
    pub(in crate::prediction) applied: Tick,
    /// For each row, the tick in which it was added.
    pub(in crate::prediction) rows: Vec<Tick>,
    pub(in crate::prediction) codes: Vec<Tick>,
}

pub(in crate::prediction) fn max_header_bits(format: &Format) -> usize {
    MAX_HEADER_BITS + 8 * format.press_count()
}

/// The most that a member with these components takes, whatever their values.
pub(in crate::prediction) fn max_member_bits<'a>(
    member: &Member,
    schemas: impl Iterator<Item = &'a Schema>,
) -> usize {
    let unsigned_bits =
        |value: usize, order: u32| (2 * (value + (1usize << order)).ilog2() + 1 - order) as usize;
    let mut bits = 8 * (member.server_id.to_bits().ilog2() as usize / 7 + 1);
    bits += 2 + unsigned_bits(member.prefab.get().into(), 2);
    if member.id.is_local() {
        bits +=
            unsigned_bits(member.id.index(), 8) + unsigned_bits(member.id.local_key().into(), 4);
    }
    let mut row_count = 0;
    for schema in schemas {
        row_count += 1;
        bits += unsigned_bits(schema.id.0.into(), 2) + 2;
        bits += schema.fields.iter().map(|kind| 1 + kind.max_bits()).sum::<usize>();
    }
    bits + unsigned_bits(row_count, 0)
}

pub(in crate::prediction) fn write(
    format: &Format,
    (tick, snapshot, stamps): (Tick, &Snapshot, &Stamps),
    base: Option<Tick>,
    lead: Option<Lead>,
    writer: &mut BitWriter<'_>,
) -> Result<(), EncodeError> {
    let is_news = |stamp: Tick| base.is_none_or(|base| stamp.is_after(base));
    writer.write_bool(base.is_some())?;
    if let Some(base) = base {
        write_unsigned(writer, tick.since(base).unsigned_abs().into(), 3)?;
    }
    writer.write_bool(lead.is_some())?;
    if let Some(lead) = lead {
        writer.write_bits(narrow(lead.tick), 16)?;
        write_signed(writer, lead.steps(), 6)?;
    }
    writer.write_bool(is_news(stamps.shape))?;
    if is_news(stamps.shape) {
        write_shape(format, snapshot, stamps.rows.iter().map(|&added| is_news(added)), writer)?;
    }
    writer.write_bool(is_news(stamps.applied))?;
    for &count in snapshot.applied.iter().filter(|_| is_news(stamps.applied)) {
        writer.write_bits(count.into(), 8)?;
    }
    for (row, &added) in snapshot.rows.iter().zip(&stamps.rows) {
        let (schema, codes) = (&format.registry.components[row.place], &snapshot.codes[row.span()]);
        let is_sent = |field: usize| match is_news(added) {
            true => codes[field] != schema.fields[field].blank(),
            false => is_news(stamps.codes[row.span()][field]),
        };
        let fields = (0..codes.len()).rfold(0, |mask, field| mask << 1 | u64::from(is_sent(field)));
        writer.write_bool(fields != 0)?;
        if fields != 0 {
            writer.write_bits(fields, codes.len() as u32)?;
            ones(fields)
                .try_for_each(|field| schema.fields[field].write(codes[field], &[], writer))?;
        }
    }
    Ok(())
}

fn write_shape(
    format: &Format,
    snapshot: &Snapshot,
    mut rows_are_new: impl Iterator<Item = bool>,
    writer: &mut BitWriter<'_>,
) -> Result<(), EncodeError> {
    writer.write_bits(snapshot.control.into(), 8)?;
    snapshot.controlled.encode(writer)?;
    write_unsigned(writer, snapshot.members.len() as u64, 0)?;
    for member in &snapshot.members {
        member.server_id.encode(writer)?;
        writer.write_bool(member.is_owned)?;
        write_unsigned(writer, member.prefab.get().into(), 2)?;
        writer.write_bool(member.id.is_local())?;
        if member.id.is_local() {
            write_unsigned(writer, member.id.index() as u64, 8)?;
            write_unsigned(writer, member.id.local_key().into(), 4)?;
        }
        let rows = snapshot.rows_of(member.id);
        write_unsigned(writer, rows.len() as u64, 0)?;
        for (row, is_new) in rows.iter().zip(&mut rows_are_new) {
            write_unsigned(writer, format.registry.components[row.place].id.0.into(), 2)?;
            writer.write_bool(is_new)?;
        }
    }
    Ok(())
}

/// Reads the packet of `tick` into `out`, given the newest state before it, if there is one.
pub(in crate::prediction) fn read(
    format: &Format,
    packet: &[u8],
    tick: Tick,
    known: Option<(Tick, &Snapshot)>,
    out: &mut Snapshot,
) -> Result<Option<Lead>, DecodeError> {
    const NO_BASE: DecodeError = DecodeError::Invalid("base");
    let mut reader = BitReader::new(packet);
    let mut base = None;
    if reader.read_bool()? {
        let age_ticks: i32 = read_narrow(&mut reader, 3)?;
        let usable = known.filter(|&(known_tick, _)| tick.since(known_tick) <= age_ticks);
        base = Some(usable.ok_or(NO_BASE)?.1);
    }
    let mut lead = None;
    if reader.read_bool()? {
        let tick = widen(reader.read_bits(16)?, tick);
        let ticks = f64::from(read_signed(&mut reader, 6)?) / LEAD_STEPS_PER_TICK;
        lead = Some(Lead { tick, ticks });
    }
    if reader.read_bool()? {
        read_shape(format, &mut reader, base, out)?;
    } else {
        out.copy_from(base.ok_or(NO_BASE)?);
    }
    if reader.read_bool()? {
        for count in &mut out.applied {
            *count = reader.read_bits(8)? as u8;
        }
    } else {
        out.applied.clone_from(&base.ok_or(NO_BASE)?.applied);
    }
    for row in &out.rows {
        let (kinds, codes) =
            (&format.registry.components[row.place].fields, &mut out.codes[row.span()]);
        let fields = if reader.read_bool()? { reader.read_bits(kinds.len() as u32)? } else { 0 };
        for field in ones(fields) {
            codes[field] = kinds[field].read(&mut reader, &mut Vec::new())?;
        }
    }
    reader.finish().map(|()| lead)
}

/// Leaves each row as it was in `base`, or blank if it is new.
fn read_shape(
    format: &Format,
    reader: &mut BitReader<'_>,
    base: Option<&Snapshot>,
    out: &mut Snapshot,
) -> Result<(), DecodeError> {
    out.clear_entities();
    (out.control, out.controlled) = (reader.read_bits(8)? as u8, Decode::decode(reader)?);
    let member_count: usize = read_narrow(reader, 0)?;
    if member_count > MAX_MEMBERS {
        return Err(DecodeError::Invalid("entity count"));
    }
    for _ in 0..member_count {
        let member = read_member(format, reader)?;
        if out.members.last().is_some_and(|last| last.id >= member.id) {
            return Err(DecodeError::Invalid("order of entities"));
        }
        out.members.push(member);
        for _ in 0..read_narrow::<u16>(reader, 0)? {
            let place = format
                .predicted_place(ComponentId(read_narrow(reader, 2)?))
                .ok()
                .filter(|&place| out.rows.last().is_none_or(|last| last.key() < (member.id, place)))
                .ok_or(DecodeError::Invalid("component"))?;
            let kinds = &format.registry.components[place].fields;
            let codes = out.row_mut(member.id, place, kinds.len());
            if reader.read_bool()? {
                codes.iter_mut().zip(kinds).for_each(|(code, kind)| *code = kind.blank());
            } else {
                let before = base.and_then(|base| base.row(member.id, place));
                codes.copy_from_slice(before.ok_or(DecodeError::Invalid("base"))?);
            }
        }
    }
    Ok(())
}

fn read_member(format: &Format, reader: &mut BitReader<'_>) -> Result<Member, DecodeError> {
    let (server_id, is_owned) = (EntityId::decode(reader)?, reader.read_bool()?);
    let prefab = PrefabId::new(read_narrow(reader, 2)?);
    format.registry.prefab_place(prefab).or(Err(DecodeError::Invalid("prefab")))?;
    let id = match reader.read_bool()? {
        true => EntityId::local(read_narrow(reader, 8)?, read_narrow(reader, 4)?),
        false => Some(server_id),
    };
    let id = id.filter(|_| !server_id.is_local()).ok_or(DecodeError::Invalid("entity id"))?;
    Ok(Member { id, server_id, prefab, is_owned })
}
