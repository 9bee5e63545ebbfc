#!/usr/bin/env bash
# Installs netcore as its users do, into new projects outside the checkout, and runs what they would.
# Name parts to run only those: npm, nuget, crates, demo. It takes the files that git tracks, as they are now.
# Before a release, also run the part `verify`, which compiles every crate from its package and takes minutes.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=tests/interop/tools.bash
source tests/interop/tools.bash

readonly root=$PWD
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
work=$(mktemp -d)
# Cargo names its copies of a repository after it, so this run's can be told from any other.
readonly repository=$work/netcore-$$-$RANDOM
trap 'rm -rf "$work" "${CARGO_HOME:-$HOME/.cargo}"/git/{db,checkouts}/"${repository##*/}"-*' EXIT

fail() {
    echo "$1" >&2
    exit 1
}

git init --quiet "$repository"
git ls-files -z | tar --create --null --files-from - | tar --extract --directory "$repository"
git -C "$repository" add --all --force
git -C "$repository" -c user.name=test -c user.email=test@example.invalid commit --quiet --no-gpg-sign --message copy

# With the workspace's folder, lock and profile for dependencies, those that the tests built alike are not built again.
sed -n '/^\[profile\.dev\.package\]/,/^$/p' Cargo.toml >"$work/profile.toml"
cheap_cargo() {
    CARGO_TARGET_DIR=$target CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_DEBUG=0 \
        cargo "$1" --config "$work/profile.toml" "${@:2}"
}

# Packages every crate that is not marked as unpublished, and unpacks them in $work/crates.
package_crates() {
    local crate selection=()
    cd "$repository"
    for crate in $(git grep -L '^publish = false' -- '*/Cargo.toml'); do
        selection+=(--package "$(sed -n '/^name = /{s/.*"\(.*\)"/\1/p;q}' "$crate")")
    done
    rm -f "$target"/package/*.crate
    cheap_cargo package --quiet --locked "${selection[@]}" "$@"
    mkdir -p "$work/crates"
    for crate in "$target"/package/*.crate; do
        tar --extract --file "$crate" --directory "$work/crates"
    done
}

# Fails if a package lacks its papers, or a file that its code includes. Doctests may include the repository's docs.
inspect_package() {
    local file included
    for file in README.md LICENSE-MIT LICENSE-APACHE; do
        [[ -s $1/$file ]] || fail "${1##*/} has no $file"
    done
    find "$1" -name '*.rs' -exec awk -F '"' '
        /^#\[cfg\((all\()?doctest/ { is_doctest = 1 }
        !/^#/ { is_doctest = 0 }
        !is_doctest && /include(_str|_bytes)?!\("|#\[path = "/ { print FILENAME, $(NF - 1) }
    ' {} + | while read -r file included; do
        included=$(realpath -m "${file%/*}/$included")
        [[ -f $included && $included == "$1"/* ]] || fail "$file needs $included, which is not in its package"
    done
}

# `run_readme_example NAME` runs it in a new project, whose dependencies come from standard input.
run_readme_example() {
    cargo new --quiet --vcs none "$work/$1"
    cd "$work/$1"
    sed -i '/^\[dependencies\]/d' Cargo.toml
    cat >>Cargo.toml
    cp "$root/Cargo.lock" .
    code_blocks rust "$root/README.md" >src/main.rs
    grep -q assert src/main.rs || fail "the README's example checks nothing"
    cheap_cargo build
    timeout 60 "$target/debug/$1"
}

part_crates() {
    code_blocks toml README.md | sed "s|/path/to/netcore|$repository|" | run_readme_example from-git

    package_crates --no-verify
    local package version
    for package in "$work"/crates/*; do
        inspect_package "$package"
    done
    version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$root/Cargo.toml")
    run_readme_example from-packages <<END
[dependencies]
netcore = "$version"
netcore-udp = "$version"

[patch.crates-io]
netcore.path = "../crates/netcore-$version"
netcore-derive.path = "../crates/netcore-derive-$version"
netcore-socket.path = "../crates/netcore-socket-$version"
netcore-udp.path = "../crates/netcore-udp-$version"
END
}

part_verify() {
    # Cargo takes a packaged version for unchanging, so a used folder could hold an earlier build of it.
    target=$work/target package_crates --all-features
}

part_demo() {
    cd "$work"
    cheap_cargo install --debug --locked --root installed --git "file://$repository" netcore-city
    timeout 60 installed/bin/city demo --entities 200 --seconds 2 --json | tee report.json
    grep -q '"clients_connected":4,.*"entities_shown":[1-9]' report.json
}

part_npm() {
    install_commands npm
    local built=adapters/web/dist/index.js
    if [[ ! -e $built || -n $(find netcore/{,derive/}src adapters/web/{src,ts} Cargo.lock -newer "$built") ]]; then
        WASM_PROFILE=${WASM_PROFILE:-dev} adapters/web/build.sh
    fi
    mkdir "$work/page"
    npm pack --silent --workspace adapters/web --pack-destination "$work"
    cd "$work/page"
    echo '{ "type": "module" }' >package.json
    npm install --offline --no-audit --no-fund "$work"/netcore-web-*.tgz
    [[ -s node_modules/@netcore/web/LICENSE-MIT ]] || fail "the npm package has no licence"

    code_blocks ts "$root/docs/browser.md" >page.ts
    "$root/node_modules/.bin/tsc" --noEmit --strict --skipDefaultLibCheck --target es2022 --lib esnext,dom --module nodenext page.ts
    node --input-type module <<'END'
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createClient, load, wire } from "@netcore/web";
import "@netcore/web/character";
import "@netcore/web/city";

await load(readFileSync(new URL(import.meta.resolve("@netcore/web/netcore.wasm"))));
assert.deepEqual([...wire.encode(wire.string(200), "hi")], [2, 104, 105]);
assert.equal((await createClient({ city: {} })).state, "disconnected");
END
}

part_nuget() {
    use_dotnet
    build_native_library
    local quietly=(--verbosity quiet --disable-build-servers -maxCpuCount:1)
    dotnet pack "${quietly[@]}" adapters/dotnet/Netcore.csproj --configuration Debug \
        -property:NativeFolder="$target/debug" --output "$work/feed"

    mkdir "$work/game"
    cd "$work/game"
    cat >Game.csproj <<END
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><OutputType>Exe</OutputType><TargetFramework>net$DOTNET_VERSION</TargetFramework></PropertyGroup>
  <ItemGroup><PackageReference Include="Netcore" Version="*" /></ItemGroup>
</Project>
END
    code_blocks csharp "$root/docs/csharp.md" >QuickStart.cs
    echo 'QuickStart.Run();' >Program.cs
    dotnet build "${quietly[@]}" --source "$work/feed" -property:RestorePackagesPath="$work/nuget" -property:NuGetAudit=false --output out
    timeout 60 dotnet out/Game.dll | tee output.txt
    grep -qx welcome output.txt
    grep -qx 'a car with 40 litres' output.txt
}

(($#)) || set -- npm nuget crates demo
for part; do
    declare -F "part_$part" >/dev/null || fail "there is no part '$part'"
    echo "-- $part"
    began=$SECONDS
    ("part_$part")
    echo "-- $part passed in $((SECONDS - began)) s"
done
