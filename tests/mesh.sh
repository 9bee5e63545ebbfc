#!/usr/bin/env bash
# Runs the tests that need etcd: the adapter's, the C layer's, and `city mesh` as processes that are killed and frozen.
# On Debian, as root, it installs etcd if that is missing. Each test starts one of its own on loopback.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=tests/interop/tools.bash
source tests/interop/tools.bash

if ! command -v etcd >/dev/null; then
    install_packages etcd-server
    # The package starts a service, which nothing here needs.
    if [[ -d /run/systemd/system ]]; then
        systemctl disable --now etcd
    else
        invoke-rc.d etcd stop
    fi
fi

# With the whole workspace, the dependencies have the features of its tests, and nothing is built twice.
cargo test --locked --workspace --no-fail-fast --test etcd --test ffi --test program -- --ignored --show-output
