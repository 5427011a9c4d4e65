#!/usr/bin/env bash
# Runs the compile command that it is given. If that is for a sim twin of a .cu file, it makes the
# object report each of its loads and stores to the checker. docs/sim.md explains how.
set -euo pipefail
[[ " $* " == *" -DWICK_SIM_KERNELS "* ]] || exec "$@"

# Each of these flags keeps some kind of access from going unseen: an optimiser drops and merges
# accesses, Clang skips a read that a write follows, and both expand small copies in place.
flags=(-O0 -g -fno-lto -fno-builtin -fno-strict-aliasing -fno-omit-frame-pointer -U_FORTIFY_SOURCE
  -fno-sanitize=all "-fsanitize=thread,integer-divide-by-zero" -Wno-unknown-pragmas)
if [[ $("$1" --version) == *clang* ]]; then
  flags+=(-fsanitize=array-bounds -fstandalone-debug -mllvm -tsan-instrument-read-before-write
    -mllvm -tsan-instrument-func-entry-exit=0)
  # In Clang's DWARF 5, libbacktrace puts the build folder before a path that is absolute already.
  flags+=(-gdwarf-4)
else
  flags+=(-fsanitize=bounds --param=tsan-instrument-func-entry-exit=0 -Wno-tsan -fno-var-tracking
    "-fsanitize-recover=bounds,integer-divide-by-zero")
fi
"$@" "${flags[@]}"

# A cross-compiler has tools of its own.
nm=$("$1" -print-prog-name=nm)
objcopy=$("$1" -print-prog-name=objcopy)
while [[ $1 != -o ]]; do shift; done
object=$2

# Of an inline function such as std::min, the linker keeps one copy for the whole program, which
# may be one without hooks. So this object's copies (W, and n for their groups) get names of their
# own. Even two twins must not share one: libbacktrace then loses the lines of the code after it.
# Clang also marks thread-local variables W, and of those there must be only one.
{
  "$nm" --defined-only --format=sysv "$object" |
    awk -F ' *[|] *' -v suffix=".sim$(cksum <<<"$object" | cut -d ' ' -f 1)" \
      '($3 == "W" && $4 != "TLS") || ($3 == "n" && $1 ~ /^_Z/) { print $1, $1 suffix }' | sort -u
  for name in memcpy memmove memset; do echo "$name __tsan_$name"; done
} >"$object.names"
"$objcopy" --redefine-syms="$object.names" "$object"
