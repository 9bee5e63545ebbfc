//! Runs of records, and of chunks, each of which has a length of its own.

use std::fmt;

use super::MeshError;
use crate::replication::ComponentId;
use crate::replication::payload::MAX_PAYLOAD_BYTES;
use crate::wire::{self, Decode, DecodeError, Encode, encode_growing, varint};

/// What one entity's private chunks may take together.
const MAX_PRIVATE_BYTES: usize = 1 << 20;

/// Appends records to runs.
#[derive(Debug, Default)]
pub(super) struct Pen(Vec<u8>);

impl Pen {
    pub(super) fn encode(&mut self, record: &impl Encode) -> &[u8] {
        encode_growing(&mut self.0, 0, usize::MAX, |writer| record.encode(writer))
            .expect("a record's parts were checked on their way in")
    }

    pub(super) fn push(&mut self, run: &mut Vec<u8>, record: &impl Encode) {
        push_bytes(run, self.encode(record));
    }
}

pub(super) fn push_bytes(run: &mut Vec<u8>, bytes: &[u8]) {
    varint::push(run, bytes.len() as u64);
    run.extend_from_slice(bytes);
}

fn take_bytes<'a>(run: &mut &'a [u8]) -> Result<&'a [u8], DecodeError> {
    let length = usize::try_from(varint::take(run)?).unwrap_or(usize::MAX);
    run.split_off(..length).ok_or(DecodeError::Invalid("length"))
}

/// Each record of a run, with its bytes. An error ends it.
pub(super) fn records<'a, T: Decode<'a>>(
    mut run: &'a [u8],
) -> impl Iterator<Item = Result<(T, &'a [u8]), DecodeError>> {
    std::iter::from_fn(move || {
        let next = (!run.is_empty()).then(|| take_bytes(&mut run))?;
        Some(next.and_then(|bytes| Ok((wire::decode(bytes)?, bytes))).inspect_err(|_| run = &[]))
    })
}

/// Each chunk's component id and bytes, as far as they can be read.
pub(super) fn chunks(mut run: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let id = varint::take(&mut run).ok()?.try_into().ok()?;
        Some((id, take_bytes(&mut run).ok()?))
    })
    .fuse()
}

/// Takes what a game keeps for an entity beside its replicated state, such as a route.
///
/// Each component's data goes into a chunk of its own. So a reader that takes too much or too little
/// harms no other, and a chunk that nobody reads is skipped.
#[derive(Default)]
pub struct PrivateData {
    pub(super) run: Vec<u8>,
    buffer: Vec<u8>,
}

impl PrivateData {
    /// Adds a component's chunk, of at most 64 KiB. The id need not be in the registry.
    pub fn put(
        &mut self,
        component: ComponentId,
        value: &(impl Encode + ?Sized),
    ) -> Result<(), MeshError> {
        let mut buffer = std::mem::take(&mut self.buffer);
        let outcome = match encode_growing(&mut buffer, 0, MAX_PAYLOAD_BYTES, |writer| {
            value.encode(writer)
        }) {
            Ok(bytes) => self.put_bytes(component, bytes),
            Err(wire::EncodeError::BufferFull) => Err(TOO_LARGE),
            Err(error) => {
                Err(crate::replication::ReplicationError::Value(component, error.into()).into())
            }
        };
        self.buffer = buffer;
        outcome
    }

    /// As [`put`](Self::put), for data that is already encoded.
    pub fn put_bytes(&mut self, component: ComponentId, bytes: &[u8]) -> Result<(), MeshError> {
        let is_first = chunks(&self.run).all(|(id, _)| id != component.0);
        MeshError::unless(is_first, "an entity has one chunk for each component")?;
        if bytes.len() > MAX_PAYLOAD_BYTES || self.run.len() + bytes.len() > MAX_PRIVATE_BYTES {
            return Err(TOO_LARGE);
        }
        varint::push(&mut self.run, component.0.into());
        push_bytes(&mut self.run, bytes);
        Ok(())
    }
}

const TOO_LARGE: MeshError = MeshError::Full("a chunk holds 64 KiB, and an entity's chunks 1 MiB");

impl fmt::Debug for PrivateData {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("PrivateData")
            .field("bytes", &self.run.len())
            .finish_non_exhaustive()
    }
}
