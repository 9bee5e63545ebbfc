//! Finds where two states of one tick differ.

use std::fmt;
use std::sync::Arc;

use super::snapshot::{RowAt, Snapshot};
use crate::replication::bitset::ones;
use crate::replication::pose::{dot, turn_degrees};
use crate::replication::{ComponentId, EntityId, FieldKind, Registry, Value};
use crate::time::Tick;

/// The first difference between two states of one tick.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The tick at whose end they differ.
    pub tick: Tick,
    /// The entity.
    pub entity: EntityId,
    /// The component, unless only one state has the entity.
    pub component: Option<ComponentId>,
    /// The field's full name, such as `Character.position.1`, unless only one has the component.
    pub field: Option<Arc<str>>,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tick, entity, component, field } = self;
        match (component, field) {
            (_, Some(field)) => write!(formatter, "`{field}` of {entity} differs at tick {tick}"),
            (Some(component), _) => {
                write!(formatter, "only one state of tick {tick} has {component} on {entity}")
            }
            _ => write!(formatter, "only one state of tick {tick} has {entity}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Comparison {
    /// With the server's state: within each tolerance, and only what the server tells.
    WithServer,
    /// With an earlier run of the same steps: to the bit.
    WithRerun,
}

/// An entity that the server has begun or ceased to share is no difference, for nobody predicted it.
pub(super) fn first_mismatch(
    registry: &Registry,
    tick: Tick,
    [ours, theirs]: [&Snapshot; 2],
    comparison: Comparison,
) -> Option<Mismatch> {
    let mismatch = |entity, component, field| Some(Mismatch { tick, entity, component, field });
    let is_exact = comparison == Comparison::WithRerun;
    for (one, other) in [(ours, theirs), (theirs, ours)] {
        for member in &one.members {
            match other.member(member.id) {
                None if is_exact || member.id.is_local() => return mismatch(member.id, None, None),
                None => continue,
                Some(_) => {}
            }
            for row in one.rows_of(member.id) {
                let schema = &registry.components[row.place];
                let Some(other_codes) = other.row(row.entity, row.place) else {
                    return mismatch(row.entity, Some(schema.id), None);
                };
                let codes = &one.codes[row.span()];
                let fields = if is_exact {
                    schema.all_fields()
                } else {
                    schema.exact_fields(member.is_owned)
                };
                let differs = |&field: &usize| {
                    let (pair, tolerance) =
                        ([codes[field], other_codes[field]], schema.labels[field].1);
                    pair[0] != pair[1]
                        && (is_exact || !is_within(schema.fields[field], pair, tolerance))
                };
                if let Some(field) = ones(fields).find(differs) {
                    let name = schema.labels[field].0.clone();
                    return mismatch(row.entity, Some(schema.id), Some(name));
                }
            }
        }
    }
    None
}

/// Whether both have the same entities and components, under the same control.
pub(super) fn have_one_shape(ours: &Snapshot, theirs: &Snapshot) -> bool {
    let members = |snapshot: &'_ Snapshot, index: usize| {
        snapshot.members.get(index).map(|member| (member.id, member.prefab, member.is_owned))
    };
    (ours.control, ours.controlled) == (theirs.control, theirs.controlled)
        && (0..=ours.members.len()).all(|index| members(ours, index) == members(theirs, index))
        && ours.rows.iter().map(RowAt::key).eq(theirs.rows.iter().map(RowAt::key))
}

fn is_within(kind: FieldKind, codes: [u64; 2], tolerance: f64) -> bool {
    let distance = match (kind, codes.map(|code| kind.value(code, &[]))) {
        (FieldKind::Angle, [Value::Float(one), Value::Float(other)]) => {
            turn_degrees(one as f32, other as f32).abs().into()
        }
        (_, [Value::Float(one), Value::Float(other)]) => (one - other).abs(),
        (_, [Value::Integer(one), Value::Integer(other)]) => one.abs_diff(other) as f64,
        (_, [Value::Rotation(one), Value::Rotation(other)]) => {
            2.0 * f64::from(dot(one, other).abs().min(1.0)).acos().to_degrees()
        }
        _ => f64::INFINITY,
    };
    tolerance > 0.0 && distance <= tolerance
}
