//! Describes what is replicated: components, their fields, and prefabs.

mod access;
pub(super) mod builtin;
mod component;
#[cfg(feature = "capture")]
pub(crate) mod description;
mod field;
mod kind;
mod prefab;
mod registry;

pub(crate) use access::Census;
pub use access::{FieldReader, FieldWriter};
pub use component::{Audience, Replicated, Schema, Strategy};
pub use field::{Field, FieldOptions, encoded};
pub use kind::{FieldKind, Value};
pub use prefab::{Motion, OwnerLeaves, Prefab, Relevance};
pub use registry::Registry;
