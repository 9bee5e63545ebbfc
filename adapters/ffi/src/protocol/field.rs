use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

/// What a member of a struct is: its C type, and the Rust type that it talks to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcType {
    /// A flag of one byte: `bool`.
    Bool = 1,
    /// `uint8_t`.
    U8,
    /// `uint16_t`.
    U16,
    /// `uint32_t`.
    U32,
    /// `uint64_t`.
    U64,
    /// `int8_t`.
    I8,
    /// `int16_t`.
    I16,
    /// `int32_t`.
    I32,
    /// `int64_t`.
    I64,
    /// `float`.
    F32,
    /// `double`.
    F64,
    /// An `NcSlice` of UTF-8: a string. One that the library gives is also followed by a zero.
    Text,
    /// `char[size]`, ending in a zero: a string. `max_length` must be set, and less than `size`.
    Chars,
    /// An `NcSlice` of bytes: `Vec<u8>`.
    Bytes,
    /// `float[3]`: `Half3`, in 6 bytes.
    Half3,
    /// A `float` in degrees: `PackedYaw`, in 1 byte.
    PackedYaw,
    /// A `float` in degrees: `Angle16`, in 2 bytes.
    Angle,
    /// `float[4]` as x, y, z, w: `PackedRotation`, in 4 bytes.
    Rotation,
    /// A `uint8_t` of `bits` switches: `FlagByte`.
    Flags,
    /// `uint32_t`: `Tick`.
    Tick,
    /// `uint64_t`: `ClientId`.
    Client,
    /// `uint64_t`: `EntityId` in a message, and `Option<EntityId>`, with 0 for none, in a component.
    Entity,
    /// A struct of `size` bytes, whose members are `parts`.
    Struct,
    /// An enum of `size` bytes, 4 by default, counting from 0. `parts` name its variants.
    ///
    /// If variants have `parts` of their own, it is a struct that begins with a `uint32_t` tag.
    Enum,
    /// A struct of `size` bytes that begins with a flag, and holds its one part if that is set.
    Option,
    /// An `NcSlice` of its one part: `Vec`.
    List,
    /// An `NcSlice` of its one part, which takes whole bytes on the wire: `Records`.
    Records,
}

/// In a message: an integer takes 8 bits for each 7 that it needs.
pub const NC_FIELD_VARINT: u32 = 1;
/// In a component: the field changes in steps, though the component is interpolated.
pub const NC_FIELD_STEPPED: u32 = 2;
/// In a component: only the entity's owner gets the field. For others it is zero.
pub const NC_FIELD_OWNER_ONLY: u32 = 4;
/// In a component: all but the owner get the field.
pub const NC_FIELD_OTHERS_ONLY: u32 = 8;
/// In a component: the field travels whole, as in a message, in at most `max_length` bytes. Types
/// that a Rust component can hold only that way, such as lists, always do.
pub const NC_FIELD_ENCODED: u32 = 16;
/// In a predicted component: only the clients that predict the entity get the field.
pub const NC_FIELD_PREDICTORS_ONLY: u32 = 32;
/// In an input: the flag is a press of a button, which is applied exactly once.
pub const NC_FIELD_PRESS: u32 = 64;

/// One member of a struct. What does not apply stays zero.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcField {
    /// Both sides must agree on it. The fields of a Rust tuple struct are "0", "1" and so on.
    pub name: *const c_char,
    /// What it is.
    pub kind: MaybeUninit<NcType>,
    /// Its `offsetof` in the struct, enum or option that holds it.
    pub offset: u32,
    /// Its `sizeof`, or in an array that of one item. It may be 0 if the type says it.
    pub size: u32,
    /// If not 0, it is an array of this many.
    pub array_length: u32,
    /// `NC_FIELD_` switches.
    pub flags: u32,
    /// If not 0, an integer in a message takes this many bits.
    pub bits: u32,
    /// The most bytes or items. By default 4,096 items in a message, and 1,024 bytes in a component.
    pub max_length: u32,
    /// A number's lowest value, unless this and `max` are both 0.
    pub min: f64,
    /// Its highest. An integer outside the range is refused, and a float is clamped.
    pub max: f64,
    /// If not 0, a float with a range is rounded to a multiple of this.
    pub precision: f64,
    /// How far a prediction may be off without a rollback: in the field's unit, or in degrees.
    pub tolerance: f64,
    /// What a struct, an enum, an option or a list is made of.
    pub parts: *const NcField,
    /// Their number.
    pub part_count: usize,
    /// Must be zero. A field stands in arrays, so it can grow only into this.
    pub reserved: [u64; 2],
}

/// Items that lie elsewhere.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcSlice {
    /// The first of them.
    pub items: *const c_void,
    /// Their number.
    pub count: usize,
}
