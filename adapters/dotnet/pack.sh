#!/usr/bin/env bash
# Assembles the Unity package in a new folder, from the sources and a native library for each platform.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")

if (($# < 2)) || [[ -e $1 ]]; then
    echo "usage: pack.sh NEW_FOLDER libnetcore_ffi.so | netcore_ffi.dll | libnetcore_ffi.dylib ..." >&2
    exit 2
fi
package=$1
shift
mkdir -p "$package"
cp -R "$here/package.json" "$here/Runtime" "$here"/../../LICENSE-* "$package"

# Unity ignores a package's files that have no .meta. An id that comes from the path stays the same in each version.
meta() {
    printf 'fileFormatVersion: 2\nguid: %s\n' "$(printf 'netcore/%s' "$1" | git hash-object --stdin | cut -c -32)" >"$package/$1.meta"
}

for library in "$@"; do
    case $library in
    *.so) os=Linux player=Linux64 cpu=x86_64 ;;
    *.dll) os=Windows player=Win64 cpu=x86_64 ;;
    *.dylib) os=OSX player=OSXUniversal cpu=AnyCPU ;;
    *) echo "$library is no shared library" >&2 && exit 2 ;;
    esac
    plugin=Runtime/Plugins/$os/$(basename "$library")
    mkdir -p "$package/Runtime/Plugins/$os"
    cp "$library" "$package/$plugin"
    meta "$plugin"
    cat >>"$package/$plugin.meta" <<END
PluginImporter:
  serializedVersion: 2
  platformData:
  - first: {Any: }
    second: {enabled: 0, settings: {}}
  - first: {Editor: Editor}
    second: {enabled: 1, settings: {CPU: $cpu, OS: $os}}
  - first: {Standalone: $player}
    second: {enabled: 1, settings: {CPU: $cpu}}
END
done

(cd "$package" && find . -mindepth 1 ! -name '*.meta') | while read -r path; do
    [[ -e $package/$path.meta ]] || meta "${path#./}"
done
