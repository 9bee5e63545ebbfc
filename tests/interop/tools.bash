# What .ci/run and the scripts in tests/ share.
# shellcheck shell=bash

# Installs Debian's packages, as root. Callers take turns, and none that is stopped leaves dpkg half done.
install_packages() {
    (($#)) || return 0
    DEBIAN_FRONTEND=noninteractive setsid --wait flock /var/lib/apt bash -c \
        'apt-get update -qq && apt-get install -qq --no-install-recommends "$@" >/dev/null' bash "$@"
}

# Installs the package of each command that is missing. Name it `command=package` if the two differ.
install_commands() {
    local tool missing=()
    for tool; do
        command -v "${tool%=*}" >/dev/null || missing+=("${tool#*=}")
    done
    install_packages "${missing[@]}"
}

# Builds the C library, and the Rust peer of its tests.
build_native_library() {
    # With the rest of the workspace, the dependencies have the features of its tests, and none is built twice.
    cargo build --locked --workspace --exclude netcore-web --lib --example c_peer
}

# With the whole workspace and an example, the dependencies have the features of the tests, and none is built twice.
build_programs() {
    cargo build --locked --workspace --example webrtc_echo "$@"
}

# `check_promises NAME COMMAND...` compares the lines that the command prints with promises/NAME.txt.
check_promises() {
    local lines
    build_programs --bin netcore-promises
    lines=$("${@:2}")
    "${CARGO_TARGET_DIR:-target}/debug/netcore-promises" --lines "$1" <<<"$lines"
}

readonly DOTNET_VERSION=10.0

# Puts the .NET SDK on the path, from conda-forge if the system has none.
use_dotnet() {
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
    export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK=1
    export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 MSBUILDDISABLENODEREUSE=1
    [[ $(dotnet --version 2>/dev/null) != "$DOTNET_VERSION".* ]] || return 0
    local sdk=$PWD/target/dotnet/sdk
    export DOTNET_ROOT=$sdk/lib/dotnet
    if [[ ! -x $DOTNET_ROOT/dotnet ]]; then
        command -v micromamba >/dev/null || { echo "install the .NET $DOTNET_VERSION SDK, or micromamba" >&2 && exit 1; }
        micromamba create -qy -p "$sdk" -c conda-forge "dotnet-sdk=$DOTNET_VERSION"
    fi
    PATH=$DOTNET_ROOT:$PATH
}

# `code_blocks LANGUAGE FILE` prints a Markdown file's code in that language.
code_blocks() {
    awk -v opening="\`\`\`$1" '/^```/ { inside = ($0 == opening); next } inside' "$2"
}

declare -A lane_ids=() lane_logs=()

# `start_lane NAME COMMAND...` runs the command in the background, at the longest until the script ends.
start_lane() {
    trap stop_lanes EXIT
    lane_logs[$1]=$(mktemp)
    # This gives it a process group, so that its children can be stopped too.
    set -m
    "${@:2}" </dev/null >"${lane_logs[$1]}" 2>&1 &
    lane_ids[$1]=$!
    set +m
}

# Waits for a lane, if it was started. Prints its output, and fails if it failed.
join_lane() {
    [[ -n ${lane_ids[$1]:-} ]] || return 0
    local status=0
    wait "${lane_ids[$1]}" || status=$?
    unset "lane_ids[$1]"
    cat "${lane_logs[$1]}"
    return "$status"
}

stop_lanes() {
    local id
    for id in "${lane_ids[@]}"; do
        kill -- "-$id" 2>/dev/null || true
    done
    rm -f "${lane_logs[@]}"
}
