#!/usr/bin/env bash
# Builds, lints and tests everything that runs in a browser, in headless Chromium. Run it as root on
# Debian: it installs what is missing, and makes a network namespace.
# With `prepare` it stops before it builds the servers.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=tests/interop/tools.bash
source tests/interop/tools.bash

install_commands npm chromium ip=iproute2
# It builds in a third of the time, and checks for overflow.
export WASM_PROFILE=${WASM_PROFILE:-dev}
if [[ ${1:-} == prepare ]]; then
    exec adapters/web/build.sh --compile-only
fi
demo/web/build.sh
npx tsc --project tests/browser
check_promises typescript node tests/browser/dist/api.js

CHROMIUM=$(command -v chromium)
PROGRAMS=$(realpath -m "${CARGO_TARGET_DIR:-target}/debug")
export CHROMIUM PROGRAMS

build_programs --example harbour --bin city
cp --remove-destination "$PROGRAMS/city" "$PROGRAMS/city-plain"
build_programs --example harbour --bin city --all-features

# Chromium tries every route that it finds, so it gets none but loopback.
run_tests() {
    unshare --net sh -c 'ip link set lo up && exec node --test --test-reporter=spec --test-concurrency=1 "$@"' sh "$@"
}

# This one mostly waits for a minute, so the rest goes on meanwhile.
start_lane background run_tests tests/browser/dist/background.test.js
npm run lint
cargo fmt --check --manifest-path adapters/web/bindgen/Cargo.toml
code_blocks ts docs/browser.md >tests/browser/dist/quick-start.ts
npx tsc --noEmit --strict --skipLibCheck --target es2022 --module nodenext tests/browser/dist/quick-start.ts
run_tests tests/browser/dist/{vectors,channel,client,prediction,town,city}.test.js
join_lane background
