use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::Arc;

use netcore::ClientId;
use netcore::replication::{
    Audience, ComponentId, EntityId, Field, FieldKind, FieldOptions, Replicated, Schema, Strategy,
};
use netcore::wire::format::Format;
use netcore::wire::{Angle16, PackedRotation};

use super::shape::Shape;
use super::{
    NC_FIELD_ENCODED, NC_FIELD_OTHERS_ONLY, NC_FIELD_OWNER_ONLY, NC_FIELD_PREDICTORS_ONLY,
    NC_FIELD_PRESS, NC_FIELD_STEPPED, NcField, NcProtocol, NcType, c_id, game_number,
};
use crate::NcStatus;
use crate::arguments::{choose, string, tagged, tagged_structs};
use crate::handle::with;
use crate::status::{Result, invalid, require};

const DEFAULT_MAX_BYTES: usize = 1024;

/// How clients show a component, and who writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcStrategy {
    /// A change shows when the display reaches its tick.
    Authoritative,
    /// The same, with floats, angles and rotations interpolated between ticks.
    Interpolated,
    /// Interpolated, but a client that predicts the entity gets its exact value for each tick.
    Predicted,
    /// Interpolated, and the owner may propose values.
    OwnerAuthoritative,
    /// Part of what a client sends each tick for the entity that it controls.
    Input,
}

const STRATEGIES: [(NcStrategy, Strategy); 5] = [
    (NcStrategy::Authoritative, Strategy::Authoritative),
    (NcStrategy::Interpolated, Strategy::Interpolated),
    (NcStrategy::Predicted, Strategy::Predicted),
    (NcStrategy::OwnerAuthoritative, Strategy::OwnerAuthoritative),
    (NcStrategy::Input, Strategy::Input),
];

/// One of the game's components. Zero is the default of each setting.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcComponentType {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// From 0 to 32,767, and the same in every build.
    pub id: u32,
    /// For errors.
    pub name: *const c_char,
    /// The members of the game's struct: at most 64, counting each item of an array.
    pub fields: *const NcField,
    /// Their number.
    pub field_count: usize,
    /// The `sizeof` of the game's struct.
    pub size: u32,
    /// How clients show it.
    pub strategy: MaybeUninit<NcStrategy>,
    /// Whether a peer that lacks it may still connect. Such a peer is never sent it.
    pub is_optional: u8,
    /// Whether it is an `NC_TYPE_ENUM` itself, whose variants are `fields`.
    pub is_enum: u8,
}

tagged_structs!(NcComponentType..=is_enum;);

/// Where each field of a schema lies in the game's struct.
pub(crate) struct Component {
    pub(crate) id: ComponentId,
    pub(crate) size: usize,
    pub(super) name: String,
    pub(super) members: Vec<Member>,
}

pub(super) struct Member {
    /// With its offset in the whole struct.
    pub(super) shape: Shape,
    /// The format and the limit in bytes of one that travels whole.
    pub(super) encoded: Option<(Format, usize)>,
}

impl Component {
    pub(crate) unsafe fn describe(given: &NcComponentType) -> Result<(Self, Schema)> {
        let (id, name) = (ComponentId::game(game_number(given.id)?), string(given.name, "name")?);
        let mut schema = Schema::new(id, name, choose(given.strategy, "strategy", &STRATEGIES)?);
        schema.set_optional(given.is_optional != 0);
        let whole = if given.is_enum == 0 { NcType::Struct } else { NcType::Enum };
        let shape = Shape::of_whole(whole, given.size, given.fields, given.field_count)
            .map_err(|error| error.within(format_args!("`{name}`")))?;
        let mut component =
            Self { id, size: shape.size, name: name.to_owned(), members: Vec::new() };
        component.add(shape, FieldOptions::default(), &mut schema)?;
        Ok((component, schema))
    }

    /// Spreads a member over fields, with the names and kinds that the derive would give them.
    fn add(&mut self, mut shape: Shape, mut options: FieldOptions, schema: &mut Schema) -> Result {
        use NcType::*;
        options.press |= shape.flags & NC_FIELD_PRESS != 0;
        if shape.tolerance != 0.0 {
            options.tolerance = shape.tolerance;
        }
        options.stepped |= shape.flags & NC_FIELD_STEPPED != 0;
        for (flag, audience) in [
            (NC_FIELD_OWNER_ONLY, Audience::Owner),
            (NC_FIELD_OTHERS_ONLY, Audience::Others),
            (NC_FIELD_PREDICTORS_ONLY, Audience::Predictors),
        ] {
            if shape.flags & flag != 0 {
                options.restrict_to(audience, schema)?;
            }
        }
        if shape.flags & NC_FIELD_ENCODED != 0 {
            return self.add_encoded(shape, &options, schema);
        }
        if let Some(length) = shape.array_length.take() {
            return (0..length).try_for_each(|index| {
                let item = Shape { offset: shape.offset + index * shape.size, ..shape.clone() };
                self.add(item, options.part(&index.to_string()), schema)
            });
        }
        let (plain, unlimited) =
            (options.clone(), shape.range.is_none() && shape.precision.is_none());
        options.range = shape.range.or(options.range);
        options.precision = shape.precision.or(options.precision);
        options.max_bytes = shape.max_length.or(options.max_bytes);
        let describe = match shape.kind {
            Bool => bool::describe,
            U8 => u8::describe,
            U16 => u16::describe,
            U32 => u32::describe,
            U64 => u64::describe,
            I8 => i8::describe,
            I16 => i16::describe,
            I32 => i32::describe,
            I64 => i64::describe,
            F32 => f32::describe,
            F64 => f64::describe,
            Text | Chars => String::describe,
            Angle => Angle16::describe,
            Rotation => PackedRotation::describe,
            Client => ClientId::describe,
            Entity => <std::option::Option<EntityId>>::describe,
            Struct => {
                return shape.parts.into_iter().try_for_each(|part| {
                    let options = options.part(&part.name);
                    self.add(Shape { offset: shape.offset + part.offset, ..part }, options, schema)
                });
            }
            Enum if unlimited && shape.parts.iter().all(|variant| variant.parts.is_empty()) => {
                let names: Vec<_> = shape.parts.iter().map(|variant| &*variant.name).collect();
                let kind = FieldKind::Integer { min: 0, max: names.len() as i128 - 1 };
                schema.add_field(&options.part(&names.join("|")), kind)?;
                |_: &FieldOptions, _: &mut Schema| Ok(())
            }
            _ => return self.add_encoded(shape, &plain, schema),
        };
        if shape.bits != 0 || shape.is_varint() {
            return Err(schema.error(&options, "give it a range, not bits or a varint").into());
        }
        describe(&options, schema)?;
        self.members.push(Member { shape, encoded: None });
        Ok(())
    }

    fn add_encoded(
        &mut self,
        mut shape: Shape,
        options: &FieldOptions,
        schema: &mut Schema,
    ) -> Result {
        require(shape.kind != NcType::Chars, "a C string cannot be an encoded field by itself")?;
        let max_bytes = shape.max_length.take().or(options.max_bytes).unwrap_or(DEFAULT_MAX_BYTES);
        let format = shape.format()?;
        schema.add_field(options, FieldKind::Bytes { max_bytes, layout: format.layout() })?;
        self.members.push(Member { shape, encoded: Some((format, max_bytes)) });
        Ok(())
    }
}

pub(crate) fn component_id(id: ComponentId) -> u32 {
    c_id(id.number(), id.is_library())
}

/// Adds one of the game's components. It talks to a Rust type with the same fields and attributes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_protocol_add_component(
    protocol: *mut NcProtocol,
    component: *const NcComponentType,
) -> NcStatus {
    with(protocol, |builder| {
        let (component, schema) = Component::describe(&tagged(component)?)?;
        builder.definitions.add_component(component, schema)
    })
}

impl super::Definitions {
    /// Adds a component of the core, whose twin `C` has members of these types, offsets and lengths.
    pub(crate) fn add_library_component<T: Replicated, C>(
        &mut self,
        members: &[(NcType, usize, u32)],
    ) -> Result {
        let field = |&(kind, offset, array_length): &(NcType, usize, u32)| NcField {
            kind: MaybeUninit::new(kind),
            offset: offset as u32,
            array_length,
            // SAFETY: zero is a value of every member.
            ..unsafe { std::mem::zeroed() }
        };
        let (fields, size) = (Vec::from_iter(members.iter().map(field)), size_of::<C>());
        // SAFETY: the fields are there, and point to nothing.
        let shape =
            unsafe { Shape::of_whole(NcType::Struct, size as u32, fields.as_ptr(), fields.len())? };
        let mut component =
            Component { id: T::ID, size, name: T::NAME.to_owned(), members: Vec::new() };
        component.add(
            shape,
            FieldOptions::default(),
            &mut Schema::new(T::ID, T::NAME, T::STRATEGY),
        )?;
        self.add_component(component, Schema::of::<T>()?)
    }

    fn add_component(&mut self, component: Component, schema: Schema) -> Result {
        if let Some(existing) = self.components.get(&component_id(component.id)) {
            return Err(invalid(format_args!("`{}` already has {}", existing.name, existing.id)));
        }
        self.registry.add_schema(schema)?;
        self.components.insert(component_id(component.id), Arc::new(component));
        Ok(())
    }
}
