#!/usr/bin/env bash
# Lints and builds the C# layer, and tests it under .NET, under Mono, and compiled ahead of time.
# With `bench` it measures how fast it reads poses instead, and with `prepare` it only installs the tools.
# UPDATE_BINDINGS=1 rewrites its generated code.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=tests/interop/tools.bash
source tests/interop/tools.bash

readonly layer=adapters/dotnet build=$PWD/target/dotnet
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
mkdir -p "$build"
use_dotnet

compile() {
    dotnet build --verbosity quiet --disable-build-servers -maxCpuCount:1 "$1"
}
on_dotnet=(dotnet exec --runtimeconfig "$PWD/$layer/Tests~/runtimeconfig.json")
tests=$build/bin/Tests/debug/Tests.dll
code_blocks csharp docs/csharp.md >"$build/QuickStart.cs"

if [[ ${1:-} == bench ]]; then
    compile "$layer/Tests~/Core"
    # The program inherits cargo's search path, and so loads the library that was built for the benchmark.
    cargo bench --locked --package netcore-ffi --bench poses -- "${on_dotnet[@]}" "$tests" --poses
    exit
fi

# Only mono-devel has the facade for netstandard.
[[ -e /usr/lib/mono/4.5/Facades/netstandard.dll ]] || install_packages mono-devel
[[ ${1:-} != prepare ]] || exit 0
build_native_library

compile "$layer/Generator~"
generated=$build/generated
[[ -z ${UPDATE_BINDINGS:-} ]] || generated=$layer/Runtime/Generated
dotnet "$build/bin/Generator/debug/Generator.dll" adapters/ffi/include/netcore.h "$generated" "$build/layouts.c"
diff -ru "$layer/Runtime/Generated" "$generated" ||
    { echo "the bindings are out of date: run UPDATE_BINDINGS=1 tests/interop.sh dotnet" >&2 && exit 1; }
cc -I adapters/ffi/include "$build/layouts.c" -o "$build/layouts"
"$build/layouts" >"$build/layouts.txt"

dotnet format whitespace "$layer" --folder --verify-no-changes
compile "$layer/Tests~/Tests.slnx"

rm -rf "$build/package"
"$layer/pack.sh" "$build/package" "$target/debug/libnetcore_ffi.so"
export LD_LIBRARY_PATH=$build/package/Runtime/Plugins/Linux RUST_PEER=$target/debug/examples/c_peer
export C_LAYOUTS=$build/layouts.txt PAYLOAD_VECTORS=$PWD/protocol/vectors/payloads.json

echo ".NET"
"${on_dotnet[@]}" "$build/bin/Engines/debug/Engines.dll"
timeout 300 "${on_dotnet[@]}" "$tests"
check_promises csharp "${on_dotnet[@]}" "$tests" --api
echo "Mono"
timeout 300 mono "$tests"

# Without a JIT, the class libraries must be compiled too, so this works on copies.
echo "Mono, wholly ahead of time"
mkdir -p "$build/aot"
cd "$build/aot"
export MONO_PATH=$PWD
cp -L /usr/lib/mono/4.5/{mscorlib,System,System.Core,Facades/netstandard}.dll "$(dirname "$tests")"/*.dll .
printf '%s\n' mscorlib.dll System.dll System.Core.dll netstandard.dll Netcore.dll Tests.dll |
    xargs -P 2 -n 1 mono --aot=full,nodebug >aot.log
# These are loaded, but never run.
for library in Mono.Security System.{Configuration,Numerics,Security,Xml}; do
    cp -L "/usr/lib/mono/4.5/$library.dll" .
    mono --aot=full,metadata-only "$library.dll" >>aot.log
done
timeout 300 mono --full-aot Tests.dll
