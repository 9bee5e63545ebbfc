//! The bytes of a header and a row, and the rules that reader and writer share.

use super::error::Fault;
use crate::{Kind, Light, Row};

pub(super) const MAGIC: [u8; 4] = *b"CTR1";
pub(super) const ROW_BYTES: usize = 28;
const MAX_TICK_RATE_HZ: u32 = 1000;
const MAX_LIGHTS: u32 = 1_000_000;
const MAX_ROWS: u32 = 1_000_000;

/// What a trace says of itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TraceHeader {
    /// Ticks a second, from 1 to 1,000.
    pub tick_rate_hz: u32,
    /// `None`, stored as 0, for a trace that runs to the end of its stream.
    pub tick_count: Option<u32>,
    /// The traffic lights in every frame: at most a million.
    pub light_count: usize,
}

impl TraceHeader {
    /// Reads what follows the magic.
    pub(super) fn decode(bytes: &[u8; 12]) -> Result<Self, Fault> {
        let [tick_rate_hz, ticks, lights] = words(bytes);
        Self {
            tick_rate_hz,
            tick_count: (ticks > 0).then_some(ticks),
            light_count: lights as usize,
        }
        .checked()
    }

    pub(super) fn encode(self) -> [[u8; 4]; 4] {
        let [rate, ticks, lights] =
            [self.tick_rate_hz, self.tick_count.unwrap_or(0), self.light_count as u32]
                .map(u32::to_le_bytes);
        [MAGIC, rate, ticks, lights]
    }

    pub(super) fn checked(self) -> Result<Self, Fault> {
        check_range("the tick rate", self.tick_rate_hz.into(), 1, MAX_TICK_RATE_HZ)?;
        check_range("the light count", self.light_count as u64, 0, MAX_LIGHTS)?;
        Ok(self)
    }
}

pub(super) fn check_row_count(count: usize) -> Result<(), Fault> {
    check_range("the row count", count as u64, 0, MAX_ROWS)
}

pub(super) fn check_rows(rows: &[Row]) -> Result<(), Fault> {
    if let Some(pair) = rows.windows(2).find(|pair| pair[0].id >= pair[1].id) {
        return Err(Fault::Unsorted(pair[1].id));
    }
    match rows.iter().find(|row| !floats(row).iter().all(|value| value.is_finite())) {
        Some(row) => Err(Fault::NotFinite(row.id)),
        None => Ok(()),
    }
}

pub(super) fn decode_row(bytes: &[u8; ROW_BYTES]) -> Result<Row, Fault> {
    let [id, small_fields, floats @ ..] = words::<7>(bytes);
    let [kind, model, braking, reserved] = small_fields.to_le_bytes();
    let [x, y, z, yaw_degrees, speed_m_s] = floats.map(f32::from_bits);
    let kind = Kind::from_byte(kind)
        .ok_or_else(|| bad_byte("a row's kind", kind, Kind::Pedestrian as u8))?;
    check_range("a row's braking byte", braking.into(), 0, 1)?;
    check_range("a row's reserved byte", reserved.into(), 0, 0)?;
    Ok(Row { id, kind, model, braking: braking == 1, position: [x, y, z], yaw_degrees, speed_m_s })
}

pub(super) fn encode_row(row: &Row) -> [[u8; 4]; ROW_BYTES / 4] {
    let [x, y, z, yaw, speed] = floats(row).map(f32::to_le_bytes);
    [row.id.to_le_bytes(), [row.kind as u8, row.model, row.braking.into(), 0], x, y, z, yaw, speed]
}

pub(super) fn decode_light(&[byte]: &[u8; 1]) -> Result<Light, Fault> {
    Light::from_byte(byte).ok_or_else(|| bad_byte("a light's state", byte, Light::Off as u8))
}

fn floats(&Row { position: [x, y, z], yaw_degrees, speed_m_s, .. }: &Row) -> [f32; 5] {
    [x, y, z, yaw_degrees, speed_m_s]
}

fn words<const COUNT: usize>(bytes: &[u8]) -> [u32; COUNT] {
    std::array::from_fn(|index| u32::from_le_bytes(bytes.as_chunks().0[index]))
}

fn bad_byte(what: &'static str, value: u8, max: u8) -> Fault {
    Fault::OutOfRange { what, value: value.into(), min: 0, max: max.into() }
}

fn check_range(what: &'static str, value: u64, min: u32, max: u32) -> Result<(), Fault> {
    if (min.into()..=max.into()).contains(&value) {
        Ok(())
    } else {
        Err(Fault::OutOfRange { what, value, min, max })
    }
}
