use std::sync::Arc;

use super::{Field, FieldKind, FieldOptions};
use crate::replication::bitset::ones;
use crate::replication::column::{Draft, MAX_FIELDS, Row};
use crate::replication::{ComponentId, SchemaError};
use crate::wire::{BitReader, BitWriter, DecodeError, EncodeError, Layout};

/// A type that can be a component. Derive it with [`#[derive(Replicated)]`](macro@super::super::Replicated).
pub trait Replicated: Field {
    /// Names the type on the wire. It must be unique in a registry, and the same in every build.
    const ID: ComponentId;
    /// Names the type in errors. Renaming a component breaks no compatibility.
    const NAME: &'static str;
    /// How clients show it, and who writes it.
    const STRATEGY: Strategy = Strategy::Authoritative;
    /// Whether a peer that lacks this component may still connect. Such a peer is never sent it.
    const OPTIONAL: bool = false;
}

/// How clients show a component, and who writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// A change shows when the display reaches its tick.
    Authoritative,
    /// The same, with floats, angles and rotations interpolated between ticks.
    Interpolated,
    /// Interpolated, but a client that predicts the entity gets its exact value for each tick.
    Predicted,
    /// Interpolated, and the owner may [propose](crate::replication::ReplicationClient::propose) values.
    OwnerAuthoritative,
    /// Part of what a client sends each tick for the entity that it controls.
    Input,
}

/// Which clients get a field. For the others it reads as zero, `false`, `None` or empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Audience {
    /// All that see the entity.
    #[default]
    Everyone,
    /// Only the entity's owner.
    Owner,
    /// All but the owner.
    Others,
    /// Only the clients that predict the entity. The stream of entities never carries it.
    Predictors,
}

/// A type of component, described at run time. The derive builds one of these too.
///
/// ```
/// use netcore::replication::{ComponentId, FieldKind, FieldOptions, Registry, Schema, Strategy};
///
/// let mut door = Schema::new(ComponentId::game(4), "Door", Strategy::Interpolated);
/// door.add_field(&FieldOptions::named("swing"), FieldKind::Angle)?;
/// door.add_field(&FieldOptions::named("locked"), FieldKind::Bool)?;
/// Registry::new().add_schema(door)?;
/// # Ok::<(), netcore::replication::SchemaError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Schema {
    pub(crate) id: ComponentId,
    pub(crate) name: String,
    pub(crate) strategy: Strategy,
    pub(crate) optional: bool,
    pub(crate) fields: Vec<FieldKind>,
    pub(crate) blob_fields: u64,
    pub(crate) interpolated_fields: u64,
    /// Flags, enums and small counts.
    pub(crate) flag_fields: u64,
    pub(crate) press_fields: u64,
    /// The fields that the stream carries to others, and to the owner.
    visible_fields: [u64; 2],
    predictors_fields: u64,
    /// Each field's full name, and how far a prediction of it may be off.
    pub(crate) labels: Vec<(Arc<str>, f64)>,
    pub(crate) layout: Layout,
}

impl Schema {
    /// A component without fields.
    pub fn new(id: ComponentId, name: impl Into<String>, strategy: Strategy) -> Self {
        Self {
            id,
            name: name.into(),
            strategy,
            optional: false,
            fields: Vec::new(),
            blob_fields: 0,
            interpolated_fields: 0,
            flag_fields: 0,
            press_fields: 0,
            visible_fields: [0; 2],
            predictors_fields: 0,
            labels: Vec::new(),
            layout: Layout::named("component").with_number(strategy as u64),
        }
    }

    /// The description of `T`.
    pub fn of<T: Replicated>() -> Result<Self, SchemaError> {
        let mut schema = Self::new(T::ID, T::NAME, T::STRATEGY);
        T::describe(&FieldOptions::default(), schema.set_optional(T::OPTIONAL))?;
        Ok(schema)
    }

    /// Sets whether a peer that lacks this component may still connect.
    pub fn set_optional(&mut self, optional: bool) -> &mut Self {
        self.optional = optional;
        self
    }

    /// Appends a field, of which a component has at most 64. The options' limits are not used.
    pub fn add_field(
        &mut self,
        options: &FieldOptions,
        kind: FieldKind,
    ) -> Result<(), SchemaError> {
        let too_many =
            (self.fields.len() == MAX_FIELDS).then_some("a component has at most 64 fields");
        if let Some(reason) = too_many.or(kind.broken_rule()).or(self.broken_rule(options, kind)) {
            return Err(self.error(options, reason));
        }
        let only_if = |holds: bool| u64::from(holds) << self.fields.len();
        let interpolates =
            self.strategy != Strategy::Authoritative && kind.is_continuous() && !options.stepped;
        self.interpolated_fields |= only_if(interpolates);
        self.flag_fields |= only_if(kind.max_code() <= u8::MAX.into() && !kind.is_continuous());
        self.blob_fields |= only_if(kind.max_bytes().is_some());
        self.press_fields |= only_if(options.press);
        let is_for = |audience| only_if(options.audience == audience);
        self.visible_fields[0] |= is_for(Audience::Everyone) | is_for(Audience::Others);
        self.visible_fields[1] |= is_for(Audience::Everyone) | is_for(Audience::Owner);
        self.predictors_fields |= is_for(Audience::Predictors);
        self.layout = self
            .layout
            .with_name(&options.name)
            .with(if options.press { Layout::named("press") } else { kind.layout() })
            .with_number(options.audience as u64);
        self.fields.push(kind);
        self.labels.push((format!("{}.{}", self.name, options.name).into(), options.tolerance));
        Ok(())
    }

    fn broken_rule(&self, options: &FieldOptions, kind: FieldKind) -> Option<&'static str> {
        let is_predicted = self.strategy == Strategy::Predicted;
        if options.press && (kind != FieldKind::Bool || self.strategy != Strategy::Input) {
            Some("a press is a `bool` in an input")
        } else if options.audience == Audience::Predictors && !is_predicted {
            Some("only a predicted component has fields for predictors only")
        } else if !(0.0..f64::INFINITY).contains(&options.tolerance) {
            Some("a tolerance must be finite, and zero or more")
        } else {
            None
        }
    }

    /// The error for a field of this component, for [`Field::describe`] to return.
    pub fn error(&self, options: &FieldOptions, reason: &'static str) -> SchemaError {
        SchemaError::Field { component: self.name.clone(), field: options.name.clone(), reason }
    }

    #[inline]
    pub(crate) fn all_fields(&self) -> u64 {
        self.streamed_fields() | self.predictors_fields
    }

    #[inline]
    pub(crate) fn streamed_fields(&self) -> u64 {
        self.visible_fields[0] | self.visible_fields[1]
    }

    /// The fields of which a client that predicts the entity gets the exact value.
    #[cfg(feature = "prediction")]
    pub(crate) fn exact_fields(&self, is_owner: bool) -> u64 {
        self.visible_fields(is_owner) | self.predictors_fields
    }

    #[inline]
    pub(crate) fn visible_fields(&self, is_owner: bool) -> u64 {
        self.visible_fields[usize::from(is_owner)]
    }

    #[inline]
    pub(crate) fn write(
        &self,
        row: Row<'_>,
        fields: u64,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), EncodeError> {
        ones(fields).try_for_each(|field| {
            self.fields[field].write(row.codes[field], row.blob(field), writer)
        })
    }

    #[inline]
    pub(crate) fn read(
        &self,
        reader: &mut BitReader<'_>,
        fields: u64,
        draft: &mut Draft,
    ) -> Result<(), DecodeError> {
        for field in ones(fields) {
            draft.codes[field] = self.fields[field].read(reader, &mut draft.blobs[field])?;
        }
        Ok(())
    }

    pub(crate) fn blank(&self, fields: u64, draft: &mut Draft) {
        for field in ones(fields) {
            draft.codes[field] = self.fields[field].blank();
            draft.blobs[field].clear();
        }
    }
}
