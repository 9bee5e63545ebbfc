use super::{
    BitReader, BitWriter, Bounded, Codec, DecodeError, EncodeError, Layout, ParameterError,
};

/// `#[wire(min = .., max = .., precision = ..)]`: a float, or each part of a vector, rounded to a
/// multiple of the precision.
///
/// The grid passes through zero, so what is at rest arrives at rest. A value in range is off by at
/// most half the precision. One outside is clamped; NaN and infinity are
/// [`EncodeError::NotFinite`].
///
/// ```
/// let speed = netcore::wire::Quantizer::new(-10.0, 50.0, 0.25)?;
/// assert_eq!(speed.bits(), 8);
/// assert_eq!(speed.dequantize(speed.quantize(13.3)), 13.25);
/// assert_eq!(speed.dequantize(speed.quantize(900.0)), 50.0);
/// # Ok::<(), netcore::wire::ParameterError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantizer {
    range: Bounded,
    precision: f64,
    /// The multiple of the precision that code 0 stands for.
    first_step: f64,
    max_code: u32,
}

impl Quantizer {
    /// Beyond this many steps from zero, an `f64` could not tell neighbouring steps apart safely.
    const MAX_STEP: f64 = (1u64 << 48) as f64;

    /// A quantiser for `min..=max` in steps of `precision`, which must need from 1 to 32 bits.
    pub const fn new(min: f64, max: f64, precision: f64) -> Result<Self, ParameterError> {
        let range = match Bounded::new(min, max) {
            Ok(range) => range,
            Err(error) => return Err(error),
        };
        if !(precision.is_finite() && precision > 0.0) {
            return Err(ParameterError("`precision` must be finite and above zero"));
        }
        let (first_step, last_step) = ((min / precision).round(), (max / precision).round());
        if first_step.abs().max(last_step.abs()) > Self::MAX_STEP
            || last_step - first_step > u32::MAX as f64
        {
            return Err(ParameterError("`precision` is too fine for the range"));
        }
        if first_step == last_step {
            return Err(ParameterError("`precision` is too coarse for the range"));
        }
        Ok(Self { range, precision, first_step, max_code: (last_step - first_step) as u32 })
    }

    /// Stands for this format in a [`Layout`].
    pub const fn layout(&self) -> Layout {
        Layout::named("quantized").with(self.range.layout()).with_number(self.precision.to_bits())
    }

    /// What it was made from: `min`, `max` and `precision`.
    #[cfg(feature = "capture")]
    pub(crate) const fn parameters(&self) -> [f64; 3] {
        [self.range.min, self.range.max, self.precision]
    }

    /// The number of bits that a value takes.
    #[inline]
    pub const fn bits(&self) -> u32 {
        u32::BITS - self.max_code.leading_zeros()
    }

    /// The code of the range's top; its bottom is 0.
    #[inline]
    pub const fn max_code(&self) -> u32 {
        self.max_code
    }

    /// The code nearest to `value`. This never fails: infinity is clamped, and NaN counts as zero.
    #[inline]
    pub fn quantize(&self, value: f64) -> u32 {
        let value = if value.is_nan() { 0.0 } else { value };
        ((self.clamp(value) / self.precision).round() - self.first_step) as u32
    }

    /// The value that `code` stands for, which is always in range.
    #[inline]
    pub fn dequantize(&self, code: u32) -> f64 {
        self.clamp((self.first_step + f64::from(code)) * self.precision)
    }

    #[inline]
    fn clamp(&self, value: f64) -> f64 {
        value.clamp(self.range.min, self.range.max)
    }
}

impl Codec<'_, f64> for Quantizer {
    #[inline]
    fn write(&self, value: &f64, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        if !value.is_finite() {
            return Err(EncodeError::NotFinite);
        }
        writer.write_bits(self.quantize(*value).into(), self.bits())
    }

    #[inline]
    fn read(&self, reader: &mut BitReader<'_>) -> Result<f64, DecodeError> {
        match reader.read_bits(self.bits())? as u32 {
            code if code <= self.max_code => Ok(self.dequantize(code)),
            _ => Err(DecodeError::Invalid("quantised float")),
        }
    }
}

impl Codec<'_, f32> for Quantizer {
    #[inline]
    fn write(&self, value: &f32, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        self.write(&f64::from(*value), writer)
    }

    #[inline]
    fn read(&self, reader: &mut BitReader<'_>) -> Result<f32, DecodeError> {
        Codec::<f64>::read(self, reader).map(|value| value as f32)
    }
}
