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

    /// Inserts or removes the handle, and returns whether it was there.
    #[inline]
    pub(super) fn replace(&mut self, handle: usize, is_in: bool) -> bool {
        let (word, bit) = (&mut self.words[handle / 64], 1 << (handle % 64));
        let before = *word;
        *word = if is_in { before | bit } else { before & !bit };
        before & bit != 0
    }

    #[inline]
    pub(super) fn words(&self) -> impl Iterator<Item = u64> {
        self.words.iter().copied()
    }

    #[inline]
    pub(super) fn contains(&self, handle: usize) -> bool {
        self.words.get(handle / 64).is_some_and(|word| word >> (handle % 64) & 1 == 1)
    }

    pub(super) fn prefetch(&self) {
        crate::prefetch::prefetch(self.words.as_slice());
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

#[inline]
pub(super) fn append_ones(words: impl Iterator<Item = u64>, out: &mut Vec<u32>) {
    for (word, bits) in words.enumerate() {
        ones(bits).for_each(|bit| out.push((word * 64 + bit) as u32));
    }
}

/// A set of handles that is replaced whole, in a time that does not depend on the world's size.
#[derive(Debug, Default)]
pub(super) struct Marks {
    /// A handle is in the set if it has the current stamp.
    stamps: Vec<u8>,
    current: u8,
}

impl Marks {
    pub(super) fn replace(&mut self, members: &[u32], handles: usize) {
        if self.current == u8::MAX {
            self.stamps.clear();
            self.current = 0;
        }
        self.current += 1;
        self.stamps.resize(handles, 0);
        let (stamps, current) = (self.stamps.as_mut_slice(), self.current);
        let mut mark = |handle: u32| stamps[handle as usize] = current;
        // In batches, for processors whose loads wait until they know where earlier stores go.
        let (batches, rest) = members.as_chunks::<8>();
        batches.iter().for_each(|&batch| batch.into_iter().for_each(&mut mark));
        rest.iter().copied().for_each(mark);
    }

    #[inline]
    pub(super) fn contains(&self, handle: u32) -> bool {
        self.stamps[handle as usize] == self.current
    }
}

/// A bit for each of up to 64 items, set if it passes.
///
/// Filtering through such words takes no branch and no store for an item that fails.
#[inline]
pub(super) fn word_of<T>(items: &[T], passes: impl Fn(&T) -> bool) -> u64 {
    items.iter().rfold(0, |word, item| word << 1 | u64::from(passes(item)))
}

#[inline]
pub(super) fn passing<T>(items: &[T], passes: impl Fn(&T) -> bool) -> impl Iterator<Item = &T> {
    items.chunks(64).flat_map(move |chunk| ones(word_of(chunk, &passes)).map(|place| &chunk[place]))
}

#[inline]
pub(super) fn keep_passing(handles: &mut Vec<u32>, passes: impl Fn(usize) -> bool) {
    let mut count = 0;
    for first in (0..handles.len()).step_by(64) {
        let chunk = &handles[first..handles.len().min(first + 64)];
        for place in ones(word_of(chunk, |&handle| passes(handle as usize))) {
            handles[count] = handles[first + place];
            count += 1;
        }
    }
    handles.truncate(count);
}
