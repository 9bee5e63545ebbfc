use crate::replication::{Axis, Rotation};
use crate::time::TickRate;
use crate::wire::{BitReader, BitWriter, DecodeError, EncodeError, SmallestThree};

/// Finer steps cost bits in every segment, and coarser ones cause more segments.
const STEPS_PER_TOLERANCE: f32 = 3.0;
/// How long a segment should be able to last before its velocity's rounding is half a step off.
const VELOCITY_HORIZON_S: f32 = 0.4;

/// The units of a server's segments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::replication) struct Scale {
    pub(in crate::replication) step_m: f32,
    /// A velocity is in steps a tick, with this many bits after the point.
    pub(in crate::replication) velocity_bits: u32,
    pub(in crate::replication) yaw_bits: u32,
    pub(in crate::replication) up: Axis,
}

impl Scale {
    pub(in crate::replication) fn new(
        tolerance_m: f32,
        tolerance_degrees: f32,
        up: Axis,
        rate: TickRate,
    ) -> Self {
        Self {
            step_m: tolerance_m / STEPS_PER_TOLERANCE,
            velocity_bits: (rate.hertz() as f32 * VELOCITY_HORIZON_S).log2().round() as u32,
            yaw_bits: (360.0 / (tolerance_degrees * 0.6)).log2().ceil() as u32,
            up,
        }
    }

    pub(in crate::replication) fn tolerance_m(&self) -> f32 {
        self.step_m * STEPS_PER_TOLERANCE
    }

    /// How long it takes one unit of velocity to go one step.
    #[inline]
    pub(in crate::replication) fn horizon_ticks(&self) -> f32 {
        (1 << self.velocity_bits) as f32
    }

    /// Metres a tick for each unit of velocity.
    #[inline]
    pub(in crate::replication) fn velocity_step_m(&self) -> f32 {
        // A power of two, made without dividing.
        self.step_m * f32::from_bits((127 - self.velocity_bits) << 23)
    }

    #[inline]
    pub(in crate::replication) fn yaw_step_degrees(&self) -> f32 {
        360.0 / (1 << self.yaw_bits) as f32
    }

    /// The two level axes, then the one that points up.
    #[inline]
    pub(super) fn axes(&self) -> [usize; 3] {
        [[1, 2, 0], [0, 2, 1], [0, 1, 2]][self.up as usize]
    }

    #[inline]
    pub(in crate::replication) fn rotation_bits(&self, is_full: bool) -> u32 {
        if is_full { self.quaternions().bits() } else { self.yaw_bits }
    }

    #[inline]
    pub(in crate::replication) fn quantize_rotation(&self, rotation: Rotation) -> u32 {
        match rotation {
            Rotation::Quaternion(parts) => self.quaternions().quantize(parts) as u32,
            Rotation::YawDegrees(degrees) => {
                nearest(f64::from(degrees) / f64::from(self.yaw_step_degrees())) as u32
                    & ((1 << self.yaw_bits) - 1)
            }
        }
    }

    pub(in crate::replication) fn quaternion(&self, code: u32) -> [f32; 4] {
        self.quaternions().dequantize(code.into())
    }

    /// The nearest whole numbers of `unit_m`. They saturate, 2³¹ steps from the origin.
    #[inline]
    pub(in crate::replication) fn quantize(metres: [f32; 3], unit_m: f32) -> [i32; 3] {
        let units_per_m = 1.0 / f64::from(unit_m);
        metres.map(|part| nearest(f64::from(part) * units_per_m))
    }

    pub(super) fn write(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        writer.write_bits(self.step_m.to_bits().into(), 32)?;
        writer.write_bits(self.velocity_bits.into(), 4)?;
        writer.write_bits(self.yaw_bits.into(), 4)?;
        writer.write_bits(self.up as u64, 2)
    }

    pub(super) fn read(reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let step_m = f32::from_bits(reader.read_bits(32)? as u32);
        let (velocity_bits, yaw_bits) = (reader.read_bits(4)? as u32, reader.read_bits(4)? as u32);
        let up = [Axis::X, Axis::Y, Axis::Z].get(reader.read_bits(2)? as usize).copied();
        let up = up.filter(|_| (1e-5..=1e3).contains(&step_m) && yaw_bits >= 2);
        Ok(Self { step_m, velocity_bits, yaw_bits, up: up.ok_or(DecodeError::Invalid("scale"))? })
    }

    #[inline]
    fn quaternions(&self) -> SmallestThree {
        SmallestThree::new(self.yaw_bits.clamp(5, 10)).expect("that many bits are allowed")
    }
}

/// Rounds without the call that `round` is on most targets.
#[inline]
fn nearest(value: f64) -> i32 {
    (value + 0.5f64.copysign(value)) as i32
}
