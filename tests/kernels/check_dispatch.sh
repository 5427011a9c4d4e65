#!/usr/bin/env bash
# In a debug build, kernels that are compiled for different instruction sets must not share the
# function that picks one. Three files show that in seconds, where a whole build takes minutes.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
objects=(kernels/CMakeFiles/wick_kernels.dir/{index,quant,matmul}/cpu.cpp.o)
cmake --preset debug >/dev/null
cd build/debug
ninja "${objects[@]}"
copies=$(nm --just-symbols "${objects[@]}" | grep ChosenTarget | grep GetIndex | sort -u | wc -l)
((copies == ${#objects[@]})) || { echo "three lists of instruction sets share $copies GetIndex" >&2 && false; }
