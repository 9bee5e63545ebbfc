#!/usr/bin/env bash
# Lints the C code, builds it with CMake against both libraries, and runs it under valgrind.
# With `prepare` it only installs the tools.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=tests/interop/tools.bash
source tests/interop/tools.bash

install_commands cmake cppcheck g++ make valgrind
[[ ${1:-} != prepare ]] || exit 0

build_native_library
libraries=$(realpath "${CARGO_TARGET_DIR:-target}/debug")
build=$libraries/c

cmake -S adapters/ffi/tests/c -B "$build" -DNETCORE_LIBRARY_DIR="$libraries" -DCMAKE_BUILD_TYPE=Debug
cmake --build "$build" --parallel 2
# A callback cannot make its `user` const, since the header gives its type.
cppcheck --quiet --error-exitcode=1 --enable=warning,style,performance,portability \
    --inline-suppr --suppress=constParameter --suppress=constParameterCallback \
    -I adapters/ffi/include -I "$build" adapters/ffi/examples/c adapters/ffi/tests/c "$build/quick_start.c"
ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel 2
