//! Motion as straight lines, each of which lasts until the truth strays from it.

use super::codes::{read_age, read_signed, read_unsigned, write_age, write_signed, write_unsigned};
use super::{LONG_AGO_TICKS, Scale};
use crate::wire::{BitReader, BitWriter, DecodeError, EncodeError};

// The exp-Golomb orders of a segment's numbers.
const POSITION_ORDER: u32 = 14;
const VELOCITY_ORDER: u32 = 4;
const POSITION_ERROR_ORDER: u32 = 2;
const VELOCITY_ERROR_ORDER: u32 = 2;
const TURN_ORDER: u32 = 3;
/// A segment that lasted longer says as little about the next one's velocity as this.
const MAX_PREDICTIVE_TICKS: i64 = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub(in crate::replication) struct Segment {
    pub(in crate::replication) start: i64,
    pub(in crate::replication) position: [i32; 3],
    pub(in crate::replication) velocity: [i32; 3],
    pub(in crate::replication) rotation: u32,
    /// From the entity's last teleport to `start`; [`Self::NEVER`] if there was none, or long ago.
    pub(in crate::replication) since_teleport_ticks: u32,
}

/// A segment as it was read, perhaps still relative to an earlier one.
#[derive(Clone, Copy, Debug)]
pub(in crate::replication) struct Course {
    numbers: Segment,
    pub(in crate::replication) is_full: bool,
    /// If it is relative: its base is the newest segment that starts before this.
    pub(in crate::replication) base_before: Option<i64>,
}

impl Segment {
    pub(in crate::replication) const NEVER: u32 = u32::MAX;

    /// Whether the entity teleported after `earlier_start`, on its way to this segment.
    #[inline]
    pub(in crate::replication) fn jumped_since(&self, earlier_start: i64) -> bool {
        self.since_teleport_ticks != Self::NEVER
            && self.start - i64::from(self.since_teleport_ticks) > earlier_start
    }

    /// What [`since_teleport_ticks`](Self::since_teleport_ticks) is for a successor without a teleport.
    #[inline]
    pub(in crate::replication) fn since_teleport_at(&self, start: i64) -> u32 {
        u32::try_from(i64::from(self.since_teleport_ticks) + (start - self.start))
            .unwrap_or(Self::NEVER)
    }

    /// The same line, as a segment that starts at `tick`.
    #[cfg(feature = "mesh")]
    pub(in crate::replication) fn restarted(&self, tick: i64, scale: &Scale) -> Self {
        Self {
            start: tick,
            position: self.expected_position(tick, scale),
            since_teleport_ticks: self.since_teleport_at(tick),
            ..*self
        }
    }

    /// The position in metres, this many ticks after the start.
    #[inline]
    pub(in crate::replication) fn position_m(&self, ticks: f64, scale: &Scale) -> [f32; 3] {
        let (step_m, travel_m) =
            (f64::from(scale.step_m), f64::from(scale.velocity_step_m()) * ticks);
        std::array::from_fn(|axis| {
            (f64::from(self.position[axis]) * step_m + f64::from(self.velocity[axis]) * travel_m)
                as f32
        })
    }

    #[inline]
    pub(in crate::replication) fn velocity_m(&self, scale: &Scale) -> [f32; 3] {
        self.velocity.map(|units| units as f32 * scale.velocity_step_m())
    }

    /// Writes the segment for a packet of `tick`.
    ///
    /// `base` is a segment that the client has, and the start of the one that followed it.
    #[inline]
    pub(in crate::replication) fn write(
        &self,
        base: Option<(&Self, i64)>,
        is_full: bool,
        tick: i64,
        scale: &Scale,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), EncodeError> {
        let base = base.filter(|(base, _)| !self.jumped_since(base.start));
        let numbers = base.map_or(*self, |(base, _)| self.errors(base, is_full, scale));
        let axes = scale.axes();
        let is_level = numbers.position[axes[2]] == 0 && numbers.velocity[axes[2]] == 0;
        // The start of a standstill matters only while it is recent, or if errors count from it.
        let age = if self.velocity == [0; 3] && base.is_none() {
            (tick - self.start).min(LONG_AGO_TICKS)
        } else {
            tick - self.start
        };

        let is_usual = base.is_some() && is_level && !is_full && age == 0;
        writer.write_bool(is_usual)?;
        if !is_usual {
            writer.write_bits(
                u64::from(base.is_some()) | u64::from(is_level) << 1 | u64::from(is_full) << 2,
                3,
            )?;
            write_age(writer, age)?;
        }
        let orders = if let Some((_, next_start)) = base {
            write_unsigned(writer, (tick - age - next_start) as u64, 0)?;
            (POSITION_ERROR_ORDER, VELOCITY_ERROR_ORDER)
        } else {
            let since_teleport_ticks = self.since_teleport_at(tick - age);
            writer.write_bool(since_teleport_ticks != Self::NEVER)?;
            if since_teleport_ticks != Self::NEVER {
                write_age(writer, since_teleport_ticks.into())?;
            }
            (POSITION_ORDER, VELOCITY_ORDER)
        };
        for &axis in &axes[..3 - usize::from(is_level)] {
            write_signed(writer, numbers.position[axis], orders.0)?;
            write_signed(writer, numbers.velocity[axis], orders.1)?;
        }
        if base.is_some() {
            writer.write_bool(numbers.rotation != 0)?;
        }
        match numbers.rotation {
            0 if base.is_some() => Ok(()),
            turn if base.is_some() && !is_full => {
                // The shorter way round, and without a code for no turn.
                let turn = (turn as i32) << (32 - scale.yaw_bits) >> (32 - scale.yaw_bits);
                write_signed(writer, turn - i32::from(turn > 0), TURN_ORDER)
            }
            code => writer.write_bits(code.into(), scale.rotation_bits(is_full)),
        }
    }

    /// How this segment differs from what `base` leads one to expect.
    #[inline]
    fn errors(&self, base: &Self, is_full: bool, scale: &Scale) -> Self {
        let expected = base.expected_position(self.start, scale);
        let position = std::array::from_fn(|axis| self.position[axis].wrapping_sub(expected[axis]));
        let expected = base.expected_velocity(self.start, position, scale);
        Self {
            position,
            velocity: std::array::from_fn(|axis| self.velocity[axis].wrapping_sub(expected[axis])),
            rotation: if is_full {
                self.rotation ^ base.rotation
            } else {
                self.rotation.wrapping_sub(base.rotation)
            },
            ..*self
        }
    }

    /// In whole numbers, so that both sides get exactly the same.
    #[inline]
    fn expected_position(&self, tick: i64, scale: &Scale) -> [i32; 3] {
        let half = (1 << scale.velocity_bits) >> 1;
        std::array::from_fn(|axis| {
            let travel =
                i64::from(self.velocity[axis]).wrapping_mul(tick - self.start).wrapping_add(half);
            self.position[axis].wrapping_add((travel >> scale.velocity_bits) as i32)
        })
    }

    /// An entity that has strayed has changed its velocity by about enough to explain that.
    #[inline]
    fn expected_velocity(&self, tick: i64, position_error: [i32; 3], scale: &Scale) -> [i32; 3] {
        let ticks = (tick - self.start).clamp(1, MAX_PREDICTIVE_TICKS);
        let gain = i64::from((3u32 << (scale.velocity_bits + 7)) / ticks as u32);
        std::array::from_fn(|axis| {
            self.velocity[axis]
                .wrapping_add(((i64::from(position_error[axis]) * gain + 128) >> 8) as i32)
        })
    }
}

impl Course {
    #[inline]
    pub(in crate::replication) fn read(
        reader: &mut BitReader<'_>,
        tick: i64,
        scale: &Scale,
    ) -> Result<Self, DecodeError> {
        let (form, age) = if reader.read_bool()? {
            (0b011, 0)
        } else {
            (reader.read_bits(3)?, read_age(reader)?)
        };
        let (is_relative, is_level, is_full) = (form & 1 != 0, form & 2 != 0, form & 4 != 0);
        let mut numbers = Segment {
            start: tick - age,
            since_teleport_ticks: Segment::NEVER,
            ..Segment::default()
        };
        let (mut base_before, mut orders) = (None, (POSITION_ORDER, VELOCITY_ORDER));
        if is_relative {
            base_before = Some(numbers.start.saturating_sub_unsigned(read_unsigned(reader, 0)?));
            orders = (POSITION_ERROR_ORDER, VELOCITY_ERROR_ORDER);
        } else if reader.read_bool()? {
            numbers.since_teleport_ticks = read_age(reader)?.try_into().unwrap_or(Segment::NEVER);
        }
        for &axis in &scale.axes()[..3 - usize::from(is_level)] {
            numbers.position[axis] = read_signed(reader, orders.0)?;
            numbers.velocity[axis] = read_signed(reader, orders.1)?;
        }
        numbers.rotation = if is_relative && !reader.read_bool()? {
            0
        } else if is_relative && !is_full {
            let turn = read_signed(reader, TURN_ORDER)?;
            turn.wrapping_add((turn >= 0).into()) as u32
        } else {
            reader.read_bits(scale.rotation_bits(is_full))? as u32
        };
        Ok(Self { numbers, is_full, base_before })
    }

    pub(in crate::replication) fn start(&self) -> i64 {
        self.numbers.start
    }

    /// The segment, given its base if it is relative.
    #[inline]
    pub(in crate::replication) fn resolve(&self, base: Option<&Segment>, scale: &Scale) -> Segment {
        let Some(base) = base else { return self.numbers };
        let Segment { start, position, velocity, rotation, .. } = self.numbers;
        let (expected_position, expected_velocity) =
            (base.expected_position(start, scale), base.expected_velocity(start, position, scale));
        let yaw = base.rotation.wrapping_add(rotation) & ((1 << scale.yaw_bits) - 1);
        Segment {
            start,
            position: std::array::from_fn(|axis| {
                expected_position[axis].wrapping_add(position[axis])
            }),
            velocity: std::array::from_fn(|axis| {
                expected_velocity[axis].wrapping_add(velocity[axis])
            }),
            rotation: if self.is_full { base.rotation ^ rotation } else { yaw },
            since_teleport_ticks: base.since_teleport_at(start),
        }
    }
}
