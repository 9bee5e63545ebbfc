#!/usr/bin/env bash
# Lints the checker, and runs it and its tests. It needs Python 3.11 or later, and installs the rest under target/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

readonly WORK=$PWD/../target/checker
export PATH=$WORK/venv/bin:$PATH
export PYTHONPYCACHEPREFIX=$WORK/bytecode RUFF_CACHE_DIR=$WORK/ruff MYPY_CACHE_DIR=$WORK/mypy

if ! cmp -s checker/requirements.txt "$WORK/venv/installed.txt"; then
    rm -rf "$WORK/venv"
    python3 -m venv "$WORK/venv"
    "$WORK/venv/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement checker/requirements.txt
    cp checker/requirements.txt "$WORK/venv/installed.txt"
    hash -r
fi

ruff check checker
ruff format --check checker
mypy --config-file checker/pyproject.toml checker
python3 -m checker vectors
python3 -m pytest --quiet -p no:cacheprovider checker/tests
