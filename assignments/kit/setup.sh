#!/usr/bin/env bash
# Gradescope runs this once, as root, to make the autograder's image.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

umask 022
bash wick/run --yes install "$PWD/library"
rm -rf wick/build
chmod -R go-rwx instructor
