/// A set of handles. The hot loops combine sets a word at a time, so the words are in the open.
#[derive(Clone, Debug, Default)]
pub(super) struct BitSet {
    pub(super) words: Vec<u64>,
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
pub(super) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        place
    })
}
