#!/usr/bin/env bash
# Tests the bindings to other languages. On Debian, as root, each part installs the tools that it lacks.
# Name parts to run only those: `tests/interop.sh c`. Each is a script in tests/interop/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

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
for part in "${parts[@]}"; do
    echo "-- $part"
    began=$SECONDS
    bash "tests/interop/$part.sh"
    echo "-- $part passed in $((SECONDS - began)) s"
done
