#!/usr/bin/env bash
# Tests the bindings to other languages. On Debian, as root, each part installs the tools that it lacks.
# Name parts to run only those: `tests/interop.sh c`. Each is a script in tests/interop/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=tests/interop/tools.bash
source tests/interop/tools.bash

parts=("$@")
if ((${#parts[@]} == 0)); then
    for script in tests/interop/*.sh; do parts+=("$(basename "$script" .sh)"); done
fi
for part in "${parts[@]}"; do
    if [[ ! -f tests/interop/$part.sh ]]; then
        echo "there is no part '$part' in tests/interop" >&2
        exit 2
    fi
done

run_part() {
    echo "-- $1"
    local began=$SECONDS
    bash "tests/interop/$1.sh"
    echo "-- $1 passed in $((SECONDS - began)) s"
}

# The browser's tests spend much of their time waiting, so the others run meanwhile.
if ((${#parts[@]} > 1)) && [[ " ${parts[*]} " == *" web "* ]]; then
    start_lane web run_part web
fi
for part in "${parts[@]}"; do
    [[ -n ${lane_ids[$part]:-} ]] || run_part "$part"
done
join_lane web
