//! The quantised copy of one type of component: a code for each field, and bytes for some.

use smallvec::SmallVec;

use super::Schema;
use super::bitset::ones;

/// A component's fields are named by the bits of one word.
pub(crate) const MAX_FIELDS: usize = 64;

/// A type that a few entities come and go with has room for them from the first.
const FIRST_ROWS: usize = 32;

/// One component's fields. `blobs` is empty if none of them holds bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row<'a> {
    pub(crate) codes: &'a [u64],
    blobs: &'a [Vec<u8>],
}

impl<'a> Row<'a> {
    /// A row of which no field holds bytes.
    #[cfg(feature = "prediction")]
    pub(crate) fn of(codes: &'a [u64]) -> Self {
        Self { codes, blobs: &[] }
    }

    #[inline]
    pub(crate) fn blob(&self, field: usize) -> &'a [u8] {
        self.blobs.get(field).map_or(&[], Vec::as_slice)
    }
}

/// A row on its way in, which changes nothing until all of it has proved valid.
#[derive(Debug)]
pub(crate) struct Draft {
    pub(crate) codes: [u64; MAX_FIELDS],
    pub(super) blobs: [Vec<u8>; MAX_FIELDS],
}

impl Draft {
    pub(crate) fn new() -> Box<Self> {
        Box::new(Self { codes: [0; _], blobs: [const { Vec::new() }; _] })
    }

    pub(super) fn row(&self) -> Row<'_> {
        Row { codes: &self.codes, blobs: &self.blobs }
    }
}

/// Every row of one type. A freed row is used again, with the room that its bytes had.
#[derive(Debug)]
pub(super) struct Column {
    width: usize,
    blob_fields: u64,
    codes: Vec<u64>,
    blobs: Vec<Vec<u8>>,
    rows: u32,
    free: Vec<u32>,
}

impl Column {
    pub(super) fn new(schema: &Schema) -> Self {
        let (width, blob_fields) = (schema.fields.len(), schema.blob_fields);
        Self { width, blob_fields, codes: Vec::new(), blobs: Vec::new(), rows: 0, free: Vec::new() }
    }

    /// A row whose content the caller must then set whole.
    pub(super) fn allocate(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.rows += 1;
            if self.rows == 1 {
                self.codes.reserve(FIRST_ROWS * self.width);
                self.free.reserve(FIRST_ROWS);
            }
            self.codes.resize(self.rows as usize * self.width, 0);
            if self.blob_fields != 0 {
                self.blobs.resize_with(self.codes.len(), Vec::new);
            }
            self.free.reserve(self.rows as usize);
            self.rows - 1
        })
    }

    pub(super) fn release(&mut self, row: u32) {
        self.free.push(row);
    }

    /// Makes an array that is kept beside the codes as long as they are, with as much room.
    pub(super) fn keep_pace<T: Clone + Default>(&self, beside: &mut Vec<T>) {
        beside.reserve_exact(self.codes.capacity().saturating_sub(beside.len()));
        beside.resize(self.codes.len(), T::default());
    }

    /// Where a row's fields lie, here and in any array that is kept beside the codes.
    #[inline]
    pub(super) fn span(&self, row: u32) -> std::ops::Range<usize> {
        row as usize * self.width..(row as usize + 1) * self.width
    }

    #[inline]
    pub(super) fn row(&self, row: u32) -> Row<'_> {
        Row {
            codes: &self.codes[self.span(row)],
            blobs: self.blobs.get(self.span(row)).unwrap_or_default(),
        }
    }

    /// Copies these fields in, and returns those that it changed.
    #[inline]
    pub(super) fn merge(&mut self, row: u32, draft: &Draft, fields: u64) -> u64 {
        let first = self.span(row).start;
        let mut changed = 0;
        for field in ones(fields & !self.blob_fields) {
            let code = draft.codes[field];
            changed |=
                u64::from(std::mem::replace(&mut self.codes[first + field], code) != code) << field;
        }
        for field in ones(fields & self.blob_fields) {
            if self.blobs[first + field] != draft.blobs[field] {
                self.blobs[first + field].clone_from(&draft.blobs[field]);
                changed |= 1 << field;
            }
        }
        changed
    }
}

/// One entity's components: each one's place in the registry and its row, in the order of places.
#[derive(Debug, Default)]
pub(super) struct Components(SmallVec<[(u16, u32); 4]>);

impl Components {
    #[inline]
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = (usize, u32)> + Clone {
        self.0.iter().map(|&(place, row)| (place.into(), row))
    }

    #[inline]
    pub(super) fn row(&self, place: usize) -> Option<u32> {
        self.iter().find(|&(other, _)| other == place).map(|(_, row)| row)
    }

    pub(super) fn insert(&mut self, place: usize, row: u32) {
        let index = self.0.partition_point(|&(other, _)| usize::from(other) < place);
        self.0.insert(index, (place as u16, row));
    }

    pub(super) fn remove(&mut self, place: usize) -> Option<u32> {
        let index = self.iter().position(|(other, _)| other == place)?;
        Some(self.0.remove(index).1)
    }

    pub(super) fn release_all(&mut self, mut release: impl FnMut(usize, u32)) {
        self.0.drain(..).for_each(|(place, row)| release(place.into(), row));
    }
}
