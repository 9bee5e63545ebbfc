//! What a mesh expects of any directory, asked of the one in memory and of etcd alike.

use std::time::Duration;

use netcore::mesh::directory::{
    Change, Condition, Directory, Entry, LeaseId, MemoryDirectory, Reply, Request,
};
use netcore_etcd::EtcdConfig;

use crate::server::Etcd;
use crate::{ask, commit, config, eventually, list_all, now, open, put};

#[test]
fn the_directory_in_memory_keeps_the_contract() {
    keeps_the_contract(&mut MemoryDirectory::new());
}

#[test]
#[ignore = "needs etcd: tests/mesh.sh runs it"]
fn etcd_keeps_the_contract_and_leaves_other_prefixes_alone() {
    let etcd = Etcd::running();
    let mut neighbours = ["tess/", "test0/", "test-2/"].map(|prefix| {
        open(EtcdConfig::new([&etcd.url], prefix).with_timeout(Duration::from_secs(5)))
    });
    neighbours.iter_mut().for_each(|other| _ = committed(other, commit([put("b/1", b"theirs")])));
    keeps_the_contract(&mut open(config(&[&etcd.url])));
    neighbours.iter_mut().for_each(|other| assert_eq!(keys(other), ["b/1"]));
}

fn keeps_the_contract<D: Directory>(directory: &mut D) {
    for part in [lists, conditions, deletions, sizes, leases, expiry] {
        assert_eq!(keys(directory), [""; 0]);
        part(directory);
        committed(directory, commit([delete("", "\u{10ffff}")]));
    }
}

fn lists(directory: &mut impl Directory) {
    let bytes: Vec<_> = (0..=255).collect();
    let first = committed(directory, commit([put("b/é", &bytes), put("b", b"x"), put("b0", b"y")]));
    let second = committed(directory, commit([put("b/1", b"")]));
    assert!(second > first);
    let expected = vec![
        Entry { key: "b/1".into(), value: Vec::new(), revision: second },
        Entry { key: "b/é".into(), value: bytes, revision: first },
    ];
    assert_eq!(ask(directory, Request::List("b/".into())), Reply::Listed(expected));
}

fn conditions(directory: &mut impl Directory) {
    let guarded = |revisions: [u64; 2], key| {
        let condition = |(key, revision): (&str, _)| Condition { key: key.into(), revision };
        let conditions = ["a", "absent"].into_iter().zip(revisions).map(condition).collect();
        Request::Commit { conditions, changes: vec![put("a", b""), put(key, b"")] }
    };
    let first = committed(directory, guarded([0, 0], "b"));
    let second = committed(directory, guarded([first, 0], "c"));
    for stale in [[0, 0], [first, 0], [second, second], [u64::MAX, 0], [second, u64::MAX]] {
        assert_eq!(ask(directory, guarded(stale, "d")), Reply::Conflict);
    }
    assert_eq!(keys(directory), ["a", "b", "c"]);
}

fn deletions(directory: &mut impl Directory) {
    committed(directory, commit(["a", "b", "b/1", "c"].map(|key| put(key, b""))));
    committed(
        directory,
        commit([delete("b", "c"), delete("c", ""), delete("a", "a"), put("d", b"")]),
    );
    assert_eq!(keys(directory), ["a", "c", "d"]);
}

fn sizes(directory: &mut impl Directory) {
    let many: Vec<_> = (0..100).map(|index| put(&format!("small/{index}"), b"")).collect();
    committed(directory, commit(many));
    // Together they are above the 4 MiB at which gRPC stops by default.
    let piece = vec![0xa5; 1 << 20];
    (0..5)
        .for_each(|index| _ = committed(directory, commit([put(&format!("big/{index}"), &piece)])));
    let Reply::Listed(entries) = ask(directory, Request::List("big/".into())) else { panic!() };
    assert!(entries.len() == 5 && entries.iter().all(|entry| entry.value == piece));
    let too_large = ask(directory, commit([put("huge", &vec![0; 7 << 18])]));
    assert!(matches!(too_large, Reply::Failed(reason) if reason.contains("too large")));
}

fn leases(directory: &mut impl Directory) {
    let [lease, other] = ["a", "b"].map(|key| hold(directory, key, Duration::from_millis(60_500)));
    assert_ne!(lease, other);
    let renewed = ask(directory, Request::Renew(lease));
    assert!(matches!(renewed, Reply::Leased(same, time) if same == lease && time.as_secs() >= 60));
    let late = Change::Put { key: "c".into(), value: Vec::new(), lease: Some(lease) };
    let (revoke, renew) = (Request::Revoke(lease), Request::Renew(lease));
    for request in [revoke.clone(), revoke, renew, commit([put("d", b""), late])] {
        assert_eq!(ask(directory, request), Reply::NoLease);
    }
    assert_eq!(keys(directory), ["b"]);
}

fn expiry(directory: &mut impl Directory) {
    let (duration, asked_at) = (Duration::from_secs(3), now());
    let [kept, dropped] = ["kept", "dropped"].map(|key| hold(directory, key, duration));
    eventually(|| {
        assert!(matches!(ask(directory, Request::Renew(kept)), Reply::Leased(..)));
        std::thread::sleep(Duration::from_millis(100));
        (keys(directory) == ["kept"]).then_some(())
    });
    assert!(now() - asked_at >= duration);
    assert_eq!(ask(directory, Request::Renew(dropped)), Reply::NoLease);
}

/// Puts a key under a new lease.
fn hold(directory: &mut impl Directory, key: &str, duration: Duration) -> LeaseId {
    let Reply::Leased(lease, granted) = ask(directory, Request::Grant(duration)) else { panic!() };
    assert!(granted >= duration);
    let change = Change::Put { key: key.into(), value: Vec::new(), lease: Some(lease) };
    committed(directory, commit([change]));
    lease
}

fn delete(first: &str, end: &str) -> Change {
    Change::Delete { first: first.into(), end: end.into() }
}

#[track_caller]
pub(crate) fn committed(directory: &mut impl Directory, request: Request) -> u64 {
    match ask(directory, request) {
        Reply::Committed { revision } => revision,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
pub(crate) fn keys(directory: &mut impl Directory) -> Vec<String> {
    match ask(directory, list_all()) {
        Reply::Listed(entries) => entries.into_iter().map(|entry| entry.key).collect(),
        other => panic!("{other:?}"),
    }
}
