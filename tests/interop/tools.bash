# What the scripts in this folder share.
# shellcheck shell=bash

# Installs Debian's packages, as root.
install_packages() {
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"
}

# Builds the C library, and the Rust peer of its tests.
build_native_library() {
    # With the whole workspace, the dependencies have the features of its tests, and none is built twice.
    cargo build --locked --workspace --lib --example c_peer
}
