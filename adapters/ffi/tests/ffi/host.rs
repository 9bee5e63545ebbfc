//! A host that replicates a crowd to itself, through the C interface.

use std::mem::{MaybeUninit, zeroed};
use std::ptr::{null, null_mut};

use netcore_ffi::*;

pub(crate) const ID: u32 = 1;
pub(crate) const FRAME_NS: u64 = 16_000_000;

#[track_caller]
pub(crate) fn ok(status: NcStatus) {
    assert_eq!(status, NcStatus::Ok, "{:?}", unsafe { std::ffi::CStr::from_ptr(nc_last_error()) });
}

/// Where each walker is in a tick.
pub(crate) fn place(index: usize, tick: u32) -> ([f32; 3], f32) {
    ([index as f32, 0.0, tick as f32 * 0.07], (index % 360) as f32)
}

pub(crate) struct Host {
    pub(crate) service: *mut NcService,
    pub(crate) entities: Vec<u64>,
    pub(crate) now_ns: u64,
    poses: Vec<NcEntityPose>,
}

impl Host {
    /// Its one message and its one component are both a string, with the id [`ID`].
    pub(crate) fn new(count: usize) -> Self {
        let (mut protocol, mut service, mut network, mut transport) =
            (null_mut(), null_mut(), null_mut(), null_mut());
        let (name, size, mut entities) =
            (c"label".as_ptr(), size_of::<NcSlice>() as u32, vec![0; count]);
        unsafe {
            let fields = &NcField { name, kind: MaybeUninit::new(NcType::Text), ..zeroed() };
            let struct_size = size_of::<NcMessageType>() as u32;
            let message = NcMessageType {
                struct_size,
                id: ID,
                name,
                fields,
                field_count: 1,
                size,
                ..zeroed()
            };
            let struct_size = size_of::<NcComponentType>() as u32;
            let component = NcComponentType {
                struct_size,
                id: ID,
                name,
                fields,
                field_count: 1,
                size,
                ..zeroed()
            };
            let prefab = NcPrefab { struct_size: size_of::<NcPrefab>() as u32, name, ..zeroed() };
            ok(nc_protocol_create(&mut protocol));
            ok(nc_protocol_add_message(protocol, &message));
            ok(nc_protocol_add_component(protocol, &component));
            ok(nc_protocol_add_prefab(protocol, &prefab));
            ok(nc_service_create(protocol, null(), &mut service));
            ok(nc_world_enable(service, null()));
            ok(nc_display_enable(service, null()));
            ok(nc_memory_network_create(&mut network));
            ok(nc_memory_network_server(network, &mut transport));
            ok(nc_start_host(service, transport, null(), null()));
            ok(nc_world_spawn(service, 0, entities.as_mut_ptr(), count));
            ok(nc_transport_destroy(transport));
            ok(nc_memory_network_destroy(network));
            ok(nc_protocol_destroy(protocol));
        }
        Self { service, entities, now_ns: 0, poses: Vec::with_capacity(count) }
    }

    /// Returns how many messages came.
    pub(crate) fn frame(&mut self) -> usize {
        let (service, mut messages, mut has_begun, mut tick) = (self.service, 0, 0, 0);
        self.now_ns += FRAME_NS;
        unsafe {
            let mut event: NcEvent = zeroed();
            ok(nc_receive(service, self.now_ns));
            while nc_poll(service, &mut event, size_of::<NcEvent>()) == NcStatus::Ok
                && event.kind != NcEventKind::None
            {
                messages += usize::from(event.kind == NcEventKind::Message);
            }
            while nc_next_tick(service, &mut has_begun, &mut tick) == NcStatus::Ok && has_begun != 0
            {
                self.poses.clear();
                self.poses.extend(self.entities.iter().enumerate().map(|(index, &entity)| {
                    let (position, yaw_degrees) = place(index, tick);
                    NcEntityPose {
                        entity,
                        pose: NcPose { position, yaw_degrees, rotation: [0.0; 4] },
                    }
                }));
                ok(nc_world_set_poses(service, self.poses.as_ptr(), self.poses.len()));
                ok(nc_world_send(service));
            }
            ok(nc_display_update(service));
            ok(nc_flush(service, self.now_ns));
        }
        messages
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        ok(unsafe { nc_service_destroy(self.service) });
    }
}
