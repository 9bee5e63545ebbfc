#!/usr/bin/env bash
# Builds the npm package in this folder. It needs Rust, Node.js and npm.
# WASM_PROFILE=dev makes a debug build. With `--compile-only` it stops once the Rust is compiled.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

readonly TARGET=wasm32-unknown-unknown
readonly CONDA_RUST_VERSION=1.96.0
readonly CONDA_RUST=${XDG_CACHE_HOME:-$HOME/.cache}/netcore/rust-wasm-$CONDA_RUST_VERSION
readonly PROFILE=${WASM_PROFILE:-wasm}
readonly BUILT=${CARGO_TARGET_DIR:-target}/web

has_target() {
    [[ -d $("$1" --print target-libdir --target "$TARGET" 2>/dev/null) ]]
}

# It compiles while the downloads below wait.
bindgen=(--locked --manifest-path adapters/web/bindgen/Cargo.toml --target-dir "$BUILT/bindgen")
cargo build "${bindgen[@]}" &
compiling=$!
[[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --ignore-scripts --no-audit --no-fund

wasm_path=$PATH
if ! has_target rustc; then
    if ! has_target "$CONDA_RUST/bin/rustc"; then
        if ! command -v micromamba >/dev/null; then
            echo "Rust has no $TARGET target. Run \`rustup target add $TARGET\`, or install micromamba." >&2
            exit 1
        fi
        echo "Installing conda-forge's Rust for $TARGET into $CONDA_RUST"
        micromamba create --quiet --yes --prefix "$CONDA_RUST" --channel conda-forge \
            "rust=$CONDA_RUST_VERSION" "rust-std-$TARGET=$CONDA_RUST_VERSION"
    fi
    wasm_path=$CONDA_RUST/bin:$PATH
fi

PATH=$wasm_path cargo build --locked --package netcore-web --profile "$PROFILE" --target "$TARGET" --target-dir "$BUILT"
wait "$compiling"
[[ ${1:-} != --compile-only ]] || exit 0
cargo run --quiet "${bindgen[@]}" -- "$BUILT/$TARGET/${PROFILE/#dev/debug}/netcore_web.wasm" adapters/web/wasm

rm -rf adapters/web/dist
npx tsc --project adapters/web
# npm packs no symbolic links.
cp LICENSE-* adapters/web
