//! A worker whose directory is a real etcd.

#[path = "../../../etcd/tests/etcd/server.rs"]
mod server;

use std::ffi::CString;
use std::mem::zeroed;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use netcore_ffi::*;

use crate::host::ok;

#[test]
#[ignore = "needs etcd: tests/mesh.sh runs it"]
fn a_worker_joins_through_etcd_and_saves_there() {
    let mut etcd = server::Etcd::running();
    let (url, prefix) = (CString::new(etcd.url.clone()).unwrap(), c"game/".as_ptr());
    let (mut protocol, mut service, mut mesh) = (null_mut(), null_mut(), null_mut());
    unsafe {
        ok(nc_protocol_create(&raw mut protocol));
        ok(nc_service_create(protocol, null(), &raw mut service));
        ok(nc_mesh_create(&NcKey { bytes: [3; 32] }, null(), &raw mut mesh));
        ok(nc_mesh_add_grid(mesh, [0.0; 3].as_ptr(), [9.0; 3].as_ptr(), 1, 1));
        ok(nc_mesh_use_etcd(mesh, url.as_ptr(), prefix, null(), null()));
        ok(nc_worker_enable(service, mesh, c"127.0.0.1:0".as_ptr(), null()));
        let (began, mut info) = (Instant::now(), zeroed::<NcNodeInfo>());
        let mut run_until = |is_done: fn(&NcNodeInfo) -> bool| {
            while !is_done(&info) {
                assert!(began.elapsed() < Duration::from_secs(60), "{info:?}");
                std::thread::sleep(Duration::from_millis(5));
                ok(nc_receive(service, nc_now_ns()));
                ok(nc_next_tick(service, &mut 0, &mut 0));
                ok(nc_world_send(service));
                ok(nc_flush(service, nc_now_ns()));
                ok(nc_mesh_info(service, &raw mut info, size_of_val(&info)));
            }
        };
        run_until(|info| info.checkpoints > 0);
        etcd.kill();
        run_until(|info| info.state == NcNodeState::Suspended);
        assert_eq!(nc_mesh_use_etcd(mesh, url.as_ptr(), prefix, null(), null()), NcStatus::System);
        ok(nc_service_destroy(service));
        ok(nc_mesh_destroy(mesh));
        ok(nc_protocol_destroy(protocol));
    }
}
