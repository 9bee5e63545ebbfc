const MAX_LISTED: usize = 768;

/// A set of handles.
#[derive(Clone, Debug, Default)]
pub(super) struct BitSet {
    words: Vec<u64>,
}

impl BitSet {
    pub(super) fn grow(&mut self, handles: usize) {
        self.words.resize(handles.div_ceil(64), 0);
    }

    #[inline]
    pub(super) fn insert(&mut self, handle: usize) {
        self.words[handle / 64] |= 1 << (handle % 64);
    }

    #[inline]
    pub(super) fn remove(&mut self, handle: usize) {
        self.words[handle / 64] &= !(1 << (handle % 64));
    }

    #[inline]
    pub(super) fn contains(&self, handle: usize) -> bool {
        self.words.get(handle / 64).is_some_and(|word| word >> (handle % 64) & 1 == 1)
    }

    pub(super) fn clear(&mut self) {
        self.words.fill(0);
    }
}

/// The places of a word's ones, lowest first.
#[inline]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        place
    })
}

/// A set that is also a sorted list while it is small, so that going through it costs a client with
/// a narrow view the same in a world of any size.
#[derive(Debug)]
pub(super) struct HandleSet {
    bits: BitSet,
    count: usize,
    list: Vec<u32>,
    is_listed: bool,
}

impl Default for HandleSet {
    fn default() -> Self {
        Self {
            bits: BitSet::default(),
            count: 0,
            list: Vec::with_capacity(MAX_LISTED),
            is_listed: true,
        }
    }
}

impl HandleSet {
    pub(super) fn grow(&mut self, handles: usize) {
        self.bits.grow(handles);
    }

    pub(super) fn len(&self) -> usize {
        self.count
    }

    #[inline]
    pub(super) fn contains(&self, handle: usize) -> bool {
        self.count != 0 && self.bits.contains(handle)
    }

    pub(super) fn insert(&mut self, handle: usize) {
        if self.contains(handle) {
            return;
        }
        self.bits.insert(handle);
        self.count += 1;
        self.is_listed &= self.count <= MAX_LISTED;
        if self.is_listed {
            self.list.insert(self.place(handle), handle as u32);
        }
    }

    pub(super) fn remove(&mut self, handle: usize) {
        if !self.contains(handle) {
            return;
        }
        self.bits.remove(handle);
        self.count -= 1;
        if self.is_listed {
            self.list.remove(self.place(handle));
        } else if self.count <= MAX_LISTED / 2 {
            self.list.clear();
            append_ones(self.bits.words.iter().copied(), &mut self.list);
            self.is_listed = true;
        }
    }

    pub(super) fn clear(&mut self) {
        self.bits.clear();
        self.list.clear();
        (self.count, self.is_listed) = (0, true);
    }

    /// Replaces `out` with the members, in order.
    pub(super) fn copy_to(&self, out: &mut Vec<u32>) {
        out.clear();
        if self.is_listed {
            out.extend(&self.list)
        } else {
            append_ones(self.bits.words.iter().copied(), out)
        }
    }

    /// Replaces `out` with the members that are also in `filter`, and all of `extra`, in order.
    pub(super) fn filter_and_join(&self, filter: &BitSet, extra: &Self, out: &mut Vec<u32>) {
        out.clear();
        if !(self.is_listed && extra.is_listed) {
            let words = self.bits.words.iter().zip(&filter.words).zip(&extra.bits.words);
            return append_ones(words.map(|((own, filter), extra)| own & filter | extra), out);
        }
        // Without a branch, which would be wrong at every member that passes.
        out.resize(self.count + 1, 0);
        let mut kept = 0;
        for &handle in &self.list {
            out[kept] = handle;
            kept += usize::from(filter.contains(handle as usize));
        }
        out.truncate(kept);
        if extra.count != 0 {
            out.extend(&extra.list);
            out.sort_unstable();
            out.dedup();
        }
    }

    fn place(&self, handle: usize) -> usize {
        self.list.partition_point(|&other| (other as usize) < handle)
    }
}

#[inline]
fn append_ones(words: impl Iterator<Item = u64>, out: &mut Vec<u32>) {
    for (word, bits) in words.enumerate() {
        ones(bits).for_each(|bit| out.push((word * 64 + bit) as u32));
    }
}
