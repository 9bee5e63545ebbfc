#!/usr/bin/env bash
# Builds, lints and tests everything that runs in a browser, in headless Chromium. Run it as root on
# Debian: it installs what is missing, and makes a network namespace.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

install() {
    (($#)) || return 0
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
}

command -v npm >/dev/null || install nodejs npm
missing=()
command -v chromium >/dev/null || missing+=(chromium)
command -v ip >/dev/null || missing+=(iproute2)
install "${missing[@]}" &
installing=$!

demo/web/build.sh
# These flags give the dependencies the same features as in .ci/run, so none is built twice.
cargo build --locked --workspace --all-features --example webrtc_echo --example harbour --bin city
npx tsc --project tests/browser
wait "$installing"

CHROMIUM=$(command -v chromium)
PROGRAMS=$(realpath "${CARGO_TARGET_DIR:-target}/debug")
export CHROMIUM PROGRAMS

# Chromium tries every route that it finds, so it gets none but loopback.
run_tests() {
    unshare --net sh -c 'ip link set lo up && exec node --test --test-reporter=spec --test-concurrency=1 "$@"' sh "$@"
}

# This one mostly waits for a minute, so the rest goes on meanwhile.
run_tests tests/browser/dist/background.test.js >tests/browser/dist/background.log 2>&1 &
waiting=$!
trap 'wait; cat tests/browser/dist/background.log' EXIT

npm run lint
cargo fmt --check --manifest-path adapters/web/bindgen/Cargo.toml
awk '/^```/ { inside = ($0 == "```ts"); next } inside' docs/browser.md >tests/browser/dist/quick-start.ts
npx tsc --noEmit --strict --skipLibCheck --target es2022 --module nodenext tests/browser/dist/quick-start.ts
run_tests tests/browser/dist/{vectors,channel,client,prediction,city}.test.js
wait "$waiting"
