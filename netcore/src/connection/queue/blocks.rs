use super::CHUNK_BYTES;

/// Storage for chunks. All channels share it, so that they cannot each keep a peak's worth.
#[derive(Debug, Default)]
pub(super) struct Blocks {
    storage: Vec<[u8; CHUNK_BYTES]>,
    free: Vec<u32>,
}

/// The bytes of one chunk. It must go back through [`Blocks::release`].
#[derive(Debug)]
pub(super) struct Block {
    index: u32,
    length: u16,
}

impl Block {
    pub(super) fn room_bytes(&self) -> usize {
        CHUNK_BYTES - usize::from(self.length)
    }
}

impl Blocks {
    /// Copies in at most [`CHUNK_BYTES`].
    pub(super) fn store(&mut self, bytes: &[u8]) -> Block {
        let index = self.free.pop().unwrap_or_else(|| {
            self.storage.push([0; CHUNK_BYTES]);
            self.free.reserve(self.storage.capacity());
            self.storage.len() as u32 - 1
        });
        let mut block = Block { index, length: 0 };
        self.append(&mut block, bytes);
        block
    }

    #[inline]
    pub(super) fn append(&mut self, block: &mut Block, bytes: &[u8]) {
        let room = &mut self.storage[block.index as usize][block.length.into()..];
        room[..bytes.len()].copy_from_slice(bytes);
        block.length += bytes.len() as u16;
    }

    pub(super) fn bytes(&self, block: &Block) -> &[u8] {
        &self.storage[block.index as usize][..block.length.into()]
    }

    pub(super) fn release(&mut self, block: Block) {
        self.free.push(block.index);
    }

    pub(super) fn in_use(&self) -> usize {
        self.storage.len() - self.free.len()
    }
}
