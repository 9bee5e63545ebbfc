#!/usr/bin/env bash
# Builds the page that `city web` serves, and the npm package beneath it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

../../adapters/web/build.sh
rm -rf dist
npx tsc --project .
mkdir dist/netcore
cp index.html style.css dist
cp -r ../../adapters/web/{dist,wasm} dist/netcore
