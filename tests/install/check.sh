#!/usr/bin/env bash
# Uses wick from outside the checkout: the command, and a program with its own op and kernel.
#
#   check.sh install    from `cmake --install` of build/release, after moving the install
#   check.sh package    from CPack's archive
#   check.sh fetch      from FetchContent of the last commit, which builds the library again
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$root/tests/install" mine
prefix="$work/an install"

build_mine() {
  cmake -S mine -B build -G Ninja --log-level=WARNING "$@"
  cmake --build build --parallel "$(nproc)" >log || { cat log && false; }
  build/mine | tee printed
  grep -qF '[ 1,  8, 27]' printed
  grep -qF '[ 3, 12, 27]' printed
  [[ $(sed -n 's/^the digits are in //p' printed) == "$work"/* ]]
}

case ${1:-} in
  install)
    cmake --install "$root/build/release" --prefix elsewhere >log
    mv elsewhere "$prefix"
    ;;
  package)
    cpack --config "$root/build/release/CPackConfig.cmake" -G TGZ -B packed >log
    mkdir "$prefix"
    tar -xf packed/*.tar.gz -C "$prefix" --strip-components 1
    ;;
  fetch)
    build_mine "-DWICK_URL=file://$root" "-DWICK_TAG=$(git -C "$root" rev-parse HEAD)" \
      "-DCMAKE_PREFIX_PATH=$root/build/highway"
    cmake --install build --prefix "$prefix" >log
    rm -rf build
    ;;
  *) sed -n '2,6s/^# \?//p' "$root/tests/install/check.sh" >&2 && exit 2 ;;
esac

build_mine "-DCMAKE_PREFIX_PATH=$prefix"
if ldd "$prefix/bin/wick" build/mine | grep -F "$root" ||
  grep -rF "$root" "$prefix/lib/cmake" "$prefix/share/wick/toolchain.json"; then
  echo "the install still needs the checkout" >&2
  exit 1
fi

wick=("$prefix/bin/wick")
"${wick[@]}" train mlp --epochs 1 --out float
"${wick[@]}" prune float --amount 0.5 --out pruned
"${wick[@]}" quantize pruned --out int8
"${wick[@]}" eval int8 --json | grep -E '"accuracy": ?0\.9'
# It reads the install's digits, and not those of the checkout.
rm "$prefix"/share/wick/data/mnist/*.gz
if "${wick[@]}" eval int8 2>/dev/null; then exit 1; fi
echo "$1: passed"
