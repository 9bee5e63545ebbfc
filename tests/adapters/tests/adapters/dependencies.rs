//! A game pays only for the adapter that it picks.

use std::collections::BTreeSet;
use std::process::Command;

/// Each adapter, and the crates of its back end.
const BACK_ENDS: [(&str, &[&str]); 6] = [
    ("netcore-udp", &[]),
    ("netcore-tcp", &[]),
    ("netcore-websocket", &["tungstenite"]),
    ("netcore-laminar", &["laminar"]),
    ("netcore-naia", &["naia-client", "naia-server", "naia-shared"]),
    ("netcore-webrtc", &["rtc"]),
];
const ASYNC_RUNTIMES: [&str; 6] =
    ["async-executor", "async-io", "async-std", "futures-executor", "smol", "tokio"];

/// Every crate that is built for `netcore` and `package` on this platform, theirs included.
fn crates_of(package: &str, flags: &[&str]) -> BTreeSet<String> {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--offline", "--locked", "--edges", "normal,build", "--prefix", "none"])
        .args(["--color", "never", "--package", "netcore", "--package", package])
        .args(flags)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let lines = str::from_utf8(&output.stdout).unwrap().lines();
    lines.filter_map(|line| line.split_whitespace().next()).map(str::to_owned).collect()
}

fn adapters_and_back_ends_in(crates: &BTreeSet<String>) -> BTreeSet<&'static str> {
    let all = BACK_ENDS.iter().flat_map(|(adapter, back_end)| back_end.iter().chain([adapter]));
    all.copied().filter(|name| crates.contains(*name)).collect()
}

fn runtimes_of(adapter: &str) -> Vec<&'static str> {
    let crates = crates_of(adapter, &["--all-features"]);
    ASYNC_RUNTIMES.into_iter().filter(|name| crates.contains(*name)).collect()
}

#[test]
fn an_adapter_pulls_in_its_own_back_end_and_no_other() {
    for (adapter, back_end) in BACK_ENDS {
        let mut expected = BTreeSet::from_iter(back_end.iter().copied().chain([adapter]));
        // A WebSocket is a TCP stream, and shares its code.
        expected.extend((adapter == "netcore-websocket").then_some("netcore-tcp"));
        let crates = crates_of(adapter, &["--all-features"]);
        assert_eq!(adapters_and_back_ends_in(&crates), expected, "{adapter}");
    }
}

#[test]
fn only_naia_pulls_in_an_async_runtime() {
    for (adapter, _) in BACK_ENDS {
        let runtimes = runtimes_of(adapter);
        assert_eq!(runtimes.is_empty(), adapter != "netcore-naia", "{adapter}: {runtimes:?}");
    }
}
