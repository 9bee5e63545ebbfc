//! Makes the core's run-time formats from the descriptions of `ts/wire/description.ts`.

use netcore::replication::EntityId;
use netcore::wire::format::{Fields, FloatCodec, Format, IntegerCodec, IntegerType};
use netcore::wire::{BitReader, BitWriter, Bits, Bounded, Encode, EncodeError, MaxLen, Quantizer};
use netcore::{ClientId, Tick};
use wasm_bindgen::prelude::*;

use crate::items::{ItemsIn, ItemsOut};
use crate::js::{self, Result};

/// No connection's queue holds more.
const MAX_ENCODED_BYTES: usize = 1 << 30;

#[wasm_bindgen]
extern "C" {
    pub type Description;

    #[wasm_bindgen(method, getter)]
    pub(crate) fn kind(this: &Description) -> String;
    #[wasm_bindgen(method, getter)]
    fn packing(this: &Description) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn min(this: &Description) -> f64;
    #[wasm_bindgen(method, getter)]
    fn max(this: &Description) -> f64;
    #[wasm_bindgen(method, getter)]
    fn precision(this: &Description) -> f64;
    #[wasm_bindgen(method, getter)]
    fn count(this: &Description) -> Option<f64>;
    #[wasm_bindgen(method, getter)]
    fn item(this: &Description) -> Description;
    #[wasm_bindgen(method, getter)]
    fn members(this: &Description) -> Vec<Member>;

    type Member;

    #[wasm_bindgen(method, getter)]
    fn name(this: &Member) -> String;
    #[wasm_bindgen(method, getter)]
    fn format(this: &Member) -> Description;
}

/// Encodes and decodes values of one format.
#[wasm_bindgen]
#[derive(Debug)]
pub struct Codec {
    format: Format,
    buffer: Vec<u8>,
}

#[wasm_bindgen]
impl Codec {
    /// The codec of a described format.
    #[wasm_bindgen(constructor)]
    pub fn new(description: &Description) -> Result<Self> {
        Ok(Self { format: description.to_format()?, buffer: vec![0; 64] })
    }

    /// The hash that peers compare.
    pub fn layout(&self) -> u64 {
        self.format.layout().to_bits()
    }

    /// The bytes of the value that has these items.
    pub fn encode(&mut self, items: Vec<JsValue>) -> Result<Vec<u8>> {
        loop {
            let room_bytes = self.buffer.len();
            let mut writer = BitWriter::new(&mut self.buffer);
            match self.format.write(&mut ItemsIn::new(&items), &(), &mut writer) {
                Ok(()) => return Ok(writer.finish().to_vec()),
                Err(EncodeError::BufferFull) if room_bytes < MAX_ENCODED_BYTES => {
                    self.buffer.resize(room_bytes * 4, 0);
                }
                Err(error) => return Err(error.into()),
            }
        }
    }

    /// The items of the value that has these bytes.
    pub fn decode(&self, bytes: &[u8]) -> Result<Vec<JsValue>> {
        let (mut items, mut reader) = (ItemsOut::default(), BitReader::new(bytes));
        self.format.read(&mut items, &(), &mut reader)?;
        reader.finish()?;
        Ok(items.0)
    }
}

impl Description {
    pub(crate) fn to_format(&self) -> Result<Format> {
        let count = self.count().map(|count| js::whole("a size", count, u32::MAX.into()));
        let count: Option<usize> = count.transpose()?;
        let (limit, count) = (count.map(MaxLen), count.unwrap_or(0));
        let item = || self.item().to_format().map(Box::new);
        let integer = |integer| Ok(Format::Integer(integer, self.integer_codec(count as u32)?));
        Ok(match self.kind().as_str() {
            "bool" => Format::Bool,
            "u8" => return integer(IntegerType::U8),
            "u16" => return integer(IntegerType::U16),
            "u32" => return integer(IntegerType::U32),
            "u64" => return integer(IntegerType::U64),
            "i8" => return integer(IntegerType::I8),
            "i16" => return integer(IntegerType::I16),
            "i32" => return integer(IntegerType::I32),
            "i64" => return integer(IntegerType::I64),
            "f32" => Format::F32(self.float_codec()?),
            "f64" => Format::F64(self.float_codec()?),
            "tick" => Format::Counter(Tick::LAYOUT),
            "string" => Format::Text(limit),
            "bytes" => Format::Bytes(limit),
            "half3" => Format::Half3,
            "yaw" => Format::PackedYaw,
            "angle16" => Format::Angle16,
            "rotation" => Format::PackedRotation,
            "flags" => Format::Flags(count as u32),
            "entityId" => Format::Id { layout: EntityId::LAYOUT, min: 1 },
            "clientId" => Format::Id { layout: ClientId::LAYOUT, min: 0 },
            "option" => Format::Option(item()?),
            "array" => Format::Array(item()?, count),
            "list" => Format::List(item()?, limit),
            "records" => Format::Records(item()?),
            "struct" => Format::Struct(self.fields()?),
            "enumeration" | "variants" => {
                let variant = |member: Member| Ok((member.name(), member.format().fields()?));
                Format::Enum(self.members().into_iter().map(variant).collect::<Result<_>>()?)
            }
            other => return Err(JsError::new(&format!("{other} is not a format"))),
        })
    }

    fn fields(&self) -> Result<Fields> {
        let field = |member: Member| Ok((member.name(), member.format().to_format()?));
        self.members().into_iter().map(field).collect()
    }

    fn integer_codec(&self, bits: u32) -> Result<IntegerCodec> {
        Ok(match self.packing().as_deref() {
            None => IntegerCodec::Plain,
            Some("varint") => IntegerCodec::Varint,
            Some("bits") => IntegerCodec::Bits(Bits::new(bits)?),
            Some(_) => IntegerCodec::Bounded(Bounded::new(self.min(), self.max())?),
        })
    }

    fn float_codec(&self) -> Result<FloatCodec> {
        Ok(match self.packing().as_deref() {
            None => FloatCodec::Plain,
            Some("quantized") => {
                FloatCodec::Quantized(Quantizer::new(self.min(), self.max(), self.precision())?)
            }
            Some(_) => FloatCodec::Bounded(Bounded::new(self.min(), self.max())?),
        })
    }

    /// The values that an integer format holds.
    pub(crate) fn integer_range(&self) -> Option<(i128, i128)> {
        if self.packing().as_deref() == Some("bounded") {
            return Some((self.min() as i128, self.max() as i128));
        }
        let kind = self.kind();
        let count = 1i128 << kind.get(1..)?.parse::<u32>().ok()?;
        Some(if kind.starts_with('i') { (-count / 2, count / 2 - 1) } else { (0, count - 1) })
    }
}
