//! What only a worker does.

use std::ffi::c_void;

use netcore::mesh::{RemoteClient, Worker};
use netcore::replication::{ComponentId, EntityId, ReplicationError};
use netcore::{ClientId, MessageId};

use crate::arguments::{each, fill, inputs, outputs};
use crate::handle::{answer, with};
use crate::replication::{each_entity, entity};
use crate::service::{Service, client_or_none};
use crate::status::{Result, invalid, require};
use crate::{NcService, NcStatus};

const MAX_CHUNK_BYTES: usize = 64 << 10;

unsafe fn with_worker(
    service: *mut NcService,
    body: impl FnOnce(&mut Worker) -> Result,
) -> NcStatus {
    with(service, |service| body(service.systems.required_node()?.worker()?))
}

/// The id of a chunk, and the bytes that `count` of them take.
fn chunks(chunk: u32, size: usize, count: usize) -> Result<(ComponentId, usize)> {
    require(chunk <= MessageId::MAX_NUMBER.into(), "a chunk's number is at most 32767")?;
    require((1..=MAX_CHUNK_BYTES).contains(&size), "a chunk has from 1 byte to 64 KiB")?;
    Ok((
        ComponentId::game(chunk as u16),
        size.checked_mul(count).ok_or_else(|| invalid("`count` is too large"))?,
    ))
}

fn remote_client(worker: &Worker, client: u64) -> Result<&RemoteClient> {
    let client = ClientId::new(client);
    Ok(worker.client(client).ok_or(ReplicationError::NoClient(client))?)
}

/// Lists the entities of which it is the authority. `nc_world_entities` lists the ghosts too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_worker_entities(
    service: *mut NcService,
    out: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with_worker(service, |worker| {
        fill(worker.own_entities().map(EntityId::to_bits), out, capacity, count)
    })
}

/// Keeps `size` bytes for each entity under the game's number `chunk`. They go, as they are, with handovers and into checkpoints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_worker_set_private(
    service: *mut NcService,
    chunk: u32,
    entities: *const u64,
    count: usize,
    values: *const c_void,
    size: usize,
) -> NcStatus {
    with(service, |service| {
        let (node, (id, bytes)) = (service.systems.required_node()?, chunks(chunk, size, count)?);
        let values = inputs(values.cast::<u8>(), bytes, "values")?.chunks_exact(size);
        each(inputs(entities, count, "entities")?.iter().zip(values), |(&bits, value)| {
            let (entity, worker) = (entity(bits)?, node.worker()?);
            worker
                .world()
                .is_spawned(entity)
                .then_some(())
                .ok_or(ReplicationError::NoEntity(entity))?;
            worker.is_authority(entity).then_some(()).ok_or(ReplicationError::ReadOnly(entity))?;
            value.clone_into(node.private.entry((entity, id)).or_default());
            Ok(())
        })
    })
}

/// Reads each entity's chunk, cut or filled with zeros to `size` bytes. Unless it is null, `sizes` gets the true sizes, and 0 for none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_worker_get_private(
    service: *mut NcService,
    chunk: u32,
    entities: *const u64,
    count: usize,
    values: *mut c_void,
    size: usize,
    sizes: *mut u32,
) -> NcStatus {
    with(service, |service| {
        let (node, (id, bytes)) = (service.systems.required_node()?, chunks(chunk, size, count)?);
        let values = outputs(values.cast::<u8>(), bytes, "values")?.chunks_exact_mut(size);
        let mut sizes =
            outputs(sizes, if sizes.is_null() { 0 } else { count }, "sizes")?.iter_mut();
        for (&bits, value) in inputs(entities, count, "entities")?.iter().zip(values) {
            let kept = EntityId::from_bits(bits).and_then(|entity| node.private.get(&(entity, id)));
            let kept = kept.map_or(&[][..], Vec::as_slice);
            value
                .iter_mut()
                .zip(kept.iter().chain(std::iter::repeat(&0)))
                .for_each(|(slot, &byte)| _ = slot.write(byte));
            sizes.next().map(|slot| slot.write(kept.len() as u32));
        }
        Ok(())
    })
}

/// Marks entities as bots', or not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_worker_set_bot(
    service: *mut NcService,
    entities: *const u64,
    count: usize,
    is_bot: u8,
) -> NcStatus {
    with_worker(service, |worker| {
        each_entity(entities, count, |entity| Ok(worker.set_bot(entity, is_bot != 0)?))
    })
}

/// Sends a message, with this tick, to a client of any gateway, or with 0 to them all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_worker_send(
    service: *mut NcService,
    client: u64,
    message: u32,
    value: *const c_void,
    size: usize,
) -> NcStatus {
    with(service, |Service { systems, definitions, scratch, .. }| {
        let message = definitions.message(message)?.outgoing(value, size, scratch)?;
        let worker = systems.required_node()?.worker()?;
        match client_or_none(client) {
            Some(client) => Ok(worker.send_to_client(client, &message)?),
            None => Ok(worker.broadcast_to_clients(&message)?),
        }
    })
}

/// Copies what a client of any gateway gave as its join data.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_worker_join_data(
    service: *mut NcService,
    client: u64,
    out: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with_worker(service, |worker| {
        fill(remote_client(worker, client)?.join_data.iter().copied(), out, capacity, count)
    })
}

/// Gives the account in a client's ticket, or 0 if its gateway demands none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_worker_account(
    service: *mut NcService,
    client: u64,
    out: *mut u64,
) -> NcStatus {
    answer(service, out, |service| {
        let worker = service.systems.required_node()?.worker()?;
        Ok(remote_client(worker, client)?.ticket.as_ref().map_or(0, |ticket| ticket.account))
    })
}

/// Says how busy it is, in a measure that all workers share. Without it, its load is the number of its entities.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_worker_set_load(service: *mut NcService, load: f32) -> NcStatus {
    with_worker(service, |worker| Ok(worker.set_load(load)?))
}

/// Gives up its regions and entities. Keep the frames going until its state is `NC_NODE_STATE_LEFT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_worker_drain(service: *mut NcService) -> NcStatus {
    with_worker(service, |worker| {
        worker.drain();
        Ok(())
    })
}
