//! `city mesh`. `tests/mesh.sh` runs those that need etcd, and they do depend on speed.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Output};
use std::thread::sleep;
use std::time::Duration;

use netcore::Instant;
use netcore::mesh::directory::{Directory, Reply, Request};
use netcore_etcd::{EtcdConfig, EtcdDirectory};

use crate::errors::assert_one_line;
use crate::etcd::Etcd;
use crate::runs::figures;
use crate::{city, run, text};

const SMALL: &str = "mesh --workers 3 --entities 300 --clients 2";

fn start(options: &str) -> Child {
    city(&format!("{SMALL} {options}").split(' ').collect::<Vec<_>>()).spawn().unwrap()
}

fn await_line(process: &mut Child, beginning: &str) {
    // Without a buffer, which would take what follows too.
    let mut lines = BufReader::with_capacity(1, process.stdout.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with(beginning)), "no `{beginning}` came");
}

/// The figures of a run that kept the world whole, by key.
#[track_caller]
fn unharmed(process: Child) -> impl Fn(&str) -> f64 {
    let Output { status, stdout, stderr } = process.wait_with_output().unwrap();
    println!("{}", text(&stdout));
    assert!(status.success(), "{}", text(&stderr));
    let figures = figures(&stdout);
    let figure = move |key: &str| figures[key].as_f64().unwrap_or_else(|| panic!("no {key}"));
    for key in ["entities_lost", "entities_duplicated", "client_disconnects", "despawns_seen"] {
        assert_eq!(figure(key), 0.0, "{key}");
    }
    assert_eq!((figure("entities"), figure("entities_shown")), (302.0, 302.0));
    assert!(figure("handovers") > figure("player_handovers") && figure("player_handovers") > 0.0);
    figure
}

/// What all runs have in etcd.
fn keys(etcd: &Etcd) -> Vec<String> {
    let mut directory = EtcdDirectory::new(EtcdConfig::new([&etcd.url], "city/")).unwrap();
    directory.submit(Instant::ZERO, 0, Request::List(String::new()));
    loop {
        match directory.poll(Instant::ZERO) {
            Some((_, Reply::Listed(entries))) => {
                return entries.into_iter().map(|entry| entry.key).collect();
            }
            Some(other) => panic!("{other:?}"),
            None => sleep(Duration::from_millis(5)),
        }
    }
}

#[test]
fn a_mesh_in_one_process_outlives_a_worker() {
    let figure = unharmed(start("--seconds 2 --kill-one --json"));
    assert!(figure("entities_recovered") > 0.0 && figure("recovery_s") > 1.0);
}

#[test]
fn a_mesh_that_cannot_run_is_one_line() {
    let holder = TcpListener::bind("127.0.0.1:0").unwrap();
    let silent = format!("http://{}", holder.local_addr().unwrap());
    let cases: [(&[&str], &[&str]); 4] = [
        (&["--workers", "2", "--kill-one", "--freeze-one"], &["--workers 3"]),
        (&["--entities", "200001"], &["at most 200000"]),
        (&["--etcd", "127.0.0.1:1"], &["127.0.0.1:1", "http://"]),
        (&["--etcd", &silent, "--lease-s", "2"], &["cannot use etcd", &silent]),
    ];
    for (options, words) in cases {
        assert_one_line(&run(&[&["mesh"], options].concat()), words);
    }
    assert_eq!(run(&["mesh", "--workers", "0"]).status.code(), Some(2));
}

#[test]
#[ignore = "needs etcd: tests/mesh.sh runs it"]
fn processes_outlive_a_kill_and_a_freeze_within_the_lease_and_two_seconds() {
    let etcd = Etcd::running();
    let figure =
        unharmed(start(&format!("--etcd {} --seconds 6 --kill-one --freeze-one --json", etcd.url)));
    for key in ["recovery_s", "freeze_recovery_s"] {
        assert!((1.0..=figure("lease_s") + 2.0).contains(&figure(key)), "{key}");
    }
    assert_eq!(figure("rejoins"), 1.0);
    assert_eq!(keys(&etcd), [""; 0]);
}

#[test]
#[ignore = "needs etcd: tests/mesh.sh runs it"]
fn the_world_stands_still_while_etcd_is_away_and_then_carries_on() {
    let mut etcd = Etcd::running();
    let mut process = start(&format!("--etcd {} --seconds 12 --json", etcd.url));
    await_line(&mut process, "started");
    sleep(Duration::from_secs(1));
    etcd.kill();
    sleep(Duration::from_secs(6));
    etcd.start();
    assert!(unharmed(process)("longest_gap_s") > 3.0);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs etcd: tests/mesh.sh runs it"]
fn the_nodes_die_with_their_parent_even_when_frozen() {
    let etcd = Etcd::running();
    let mut process = start(&format!("--etcd {} --seconds 1 --freeze-one", etcd.url));
    await_line(&mut process, "froze");
    process.kill().unwrap();
    // The nodes share its standard error, which therefore ends only with the last of them.
    let reader = std::thread::spawn(|| process.wait_with_output());
    let has_ended = |_| {
        sleep(Duration::from_millis(50));
        reader.is_finished()
    };
    assert!((0..200).any(has_ended));
}
