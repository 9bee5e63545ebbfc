//! The layout of a frame: all of one tick's input, as one row of codes.
//!
//! A frame holds every input type of the registry in turn, then the view delay. The code of a press
//! counts the presses so far, round a byte, so a press outlasts any number of lost frames and can
//! be told from its repeats.

use std::ops::Range;

use crate::replication::bitset::ones;
use crate::replication::column::{Draft, Row};
use crate::replication::schema::Census;
use crate::replication::{
    ComponentId, EntityId, FieldKind, FieldReader, FieldWriter, Registry, ReplicationError,
    Strategy, Value, ValueError,
};

/// So that a frame fits the smallest datagram.
const MAX_FRAME_BITS: usize = 2048;
/// Half of what a byte counts, so that behind can be told from ahead.
const MAX_WAITING_PRESSES: u8 = 127;
const DELAY_STEPS_PER_TICK: f64 = 16.0;
const MAX_DELAY_STEPS: u64 = 4095;

pub(super) type Write<'a> = &'a mut dyn FnMut(&mut FieldWriter<'_>) -> Result<(), ValueError>;

#[derive(Debug)]
pub(super) struct Format {
    pub(super) registry: Registry,
    /// One for each code of a frame.
    pub(super) slots: Vec<Slot>,
    /// The codes of each input type, and last that of the view delay.
    pub(super) groups: Vec<Range<usize>>,
    places: Vec<usize>,
    presses: Vec<usize>,
    /// The frame of a player who touches nothing.
    pub(super) blank: Vec<u64>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub(super) kind: FieldKind,
    pub(super) is_press: bool,
}

/// Takes every reference at its word: the server has already cleared those that dangle.
pub(super) struct Everything;

impl Census for Everything {
    fn exists(&self, _: EntityId) -> bool {
        true
    }
}

impl Format {
    pub(super) fn new(registry: &Registry) -> Result<Self, ReplicationError> {
        let (mut slots, mut groups, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for (place, schema) in registry.components.iter().enumerate() {
            let is_input = schema.strategy == Strategy::Input;
            if (is_input || schema.strategy == Strategy::Predicted) && schema.blob_fields != 0 {
                return Err(ReplicationError::Invalid(
                    "an input or a predicted component cannot hold a string or a list",
                ));
            }
            if is_input && schema.optional {
                return Err(ReplicationError::Invalid("an input cannot be optional"));
            }
            if is_input {
                let first = slots.len();
                slots.extend(schema.fields.iter().enumerate().map(|(field, &kind)| {
                    match schema.press_fields >> field & 1 {
                        0 => Slot { kind, is_press: false },
                        _ => Slot { kind: FieldKind::Integer { min: 0, max: 255 }, is_press: true },
                    }
                }));
                groups.push(first..slots.len());
                places.push(place);
            }
        }
        let delay = FieldKind::Integer { min: 0, max: MAX_DELAY_STEPS.into() };
        groups.push(slots.len()..slots.len() + 1);
        slots.push(Slot { kind: delay, is_press: false });

        let bits: usize = slots.iter().map(|slot| 1 + slot.kind.max_bits()).sum();
        if bits + groups.len() > MAX_FRAME_BITS {
            return Err(ReplicationError::Invalid("all inputs together take at most 256 bytes"));
        }
        Ok(Self {
            registry: registry.clone(),
            presses: (0..slots.len()).filter(|&code| slots[code].is_press).collect(),
            blank: slots.iter().map(|slot| slot.kind.blank()).collect(),
            slots,
            groups,
            places,
        })
    }

    pub(super) fn press_count(&self) -> usize {
        self.presses.len()
    }

    /// Sets one input type in a frame, adding its presses to those that wait.
    pub(super) fn hold(
        &self,
        frame: &mut [u64],
        applied: &[u8],
        (id, write): (ComponentId, Write<'_>),
        draft: &mut Draft,
    ) -> Result<(), ReplicationError> {
        let (place, group) = self.quantize(id, write, draft)?;
        let press_fields = self.registry.components[place].press_fields;
        let first_press = self.presses.partition_point(|&code| code < group.start);
        for (field, &applied) in ones(press_fields).zip(&applied[first_press..]) {
            let made = frame[group.start + field] as u8;
            if draft.codes[field] == 1 && made.wrapping_sub(applied) == MAX_WAITING_PRESSES {
                return Err(ReplicationError::Full("127 presses of one button wait to be applied"));
            }
            draft.codes[field] = made.wrapping_add(draft.codes[field] as u8).into();
        }
        frame[group.clone()].copy_from_slice(&draft.codes[..group.len()]);
        Ok(())
    }

    /// Replaces one input type in a frame that is resolved.
    pub(super) fn replace(
        &self,
        resolved: &mut [u64],
        (id, write): (ComponentId, Write<'_>),
        draft: &mut Draft,
    ) -> Result<(), ReplicationError> {
        let (_, group) = self.quantize(id, write, draft)?;
        resolved[group.clone()].copy_from_slice(&draft.codes[..group.len()]);
        Ok(())
    }

    /// Turns a frame's counts into flags, applying at most one press of each button.
    pub(super) fn resolve(&self, frame: &[u64], applied: &mut [u8], resolved: &mut [u64]) {
        resolved.copy_from_slice(frame);
        for (&code, applied) in self.presses.iter().zip(applied) {
            let is_pressed = (frame[code] as u8).wrapping_sub(*applied) as i8 > 0;
            *applied = applied.wrapping_add(is_pressed.into());
            resolved[code] = is_pressed.into();
        }
    }

    /// Where each button's code lies in a frame.
    pub(super) fn presses(&self) -> impl Iterator<Item = usize> {
        self.presses.iter().copied()
    }

    /// Lets go of the controls. Angles stay, since a player who lets go still looks the same way.
    pub(super) fn release(&self, resolved: &mut [u64]) {
        let controls = resolved.iter_mut().zip(&self.slots).zip(&self.blank);
        for ((code, slot), &blank) in controls.take(self.slots.len() - 1) {
            if !slot.is_press && !matches!(slot.kind, FieldKind::Angle | FieldKind::Rotation) {
                *code = blank;
            }
        }
    }

    pub(super) fn clear_presses(&self, frame: &mut [u64]) {
        self.presses.iter().for_each(|&code| frame[code] = 0);
    }

    pub(super) fn values<'a>(
        &'a self,
        resolved: &'a [u64],
        id: ComponentId,
        census: &'a dyn Census,
    ) -> Option<FieldReader<'a>> {
        let (place, group) = self.group(id).ok()?;
        let row = Row::of(&resolved[group]);
        Some(FieldReader::new(&self.registry.components[place], row, None, census))
    }

    pub(super) fn set_view_delay(&self, frame: &mut [u64], ticks: f64) {
        let steps = (ticks * DELAY_STEPS_PER_TICK).round() as u64;
        frame[self.slots.len() - 1] = steps.min(MAX_DELAY_STEPS);
    }

    pub(super) fn view_delay_ticks(&self, frame: &[u64]) -> f64 {
        frame[self.slots.len() - 1] as f64 / DELAY_STEPS_PER_TICK
    }

    /// The place of a component that a step may write.
    pub(super) fn predicted_place(&self, id: ComponentId) -> Result<usize, ReplicationError> {
        let place = self.registry.place(id)?;
        (self.registry.components[place].strategy == Strategy::Predicted)
            .then_some(place)
            .ok_or(ReplicationError::Invalid("a step writes only predicted components"))
    }

    fn quantize(
        &self,
        id: ComponentId,
        write: Write<'_>,
        draft: &mut Draft,
    ) -> Result<(usize, Range<usize>), ReplicationError> {
        let (place, group) = self.group(id)?;
        FieldWriter::fill(&self.registry.components[place], draft, write)
            .map_err(|error| ReplicationError::Value(id, error))?;
        Ok((place, group))
    }

    fn group(&self, id: ComponentId) -> Result<(usize, Range<usize>), ReplicationError> {
        let place = self.registry.place(id)?;
        let found = self.places.binary_search(&place);
        let index = found.or(Err(ReplicationError::Invalid("the component is not an input")))?;
        Ok((place, self.groups[index].clone()))
    }
}

/// Writes a component that is given as a value for each field.
pub(super) fn put_all<'a>(
    values: &'a [Value<'a>],
) -> impl FnMut(&mut FieldWriter<'_>) -> Result<(), ValueError> {
    |out| values.iter().try_for_each(|&value| out.put(value))
}
