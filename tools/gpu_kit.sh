#!/usr/bin/env bash
# Packs what gpu_check.sh needs into one folder, for a machine that has CUDA and PyTorch but no
# network and none of wick's other libraries. Usage: gpu_kit.sh PROGRAMS FOR_CUDA_GDB FOLDER
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
kit=$3

rm -rf "$kit"
mkdir -p "$kit/bin" "$kit/lib"
# Without symbols the programs are much smaller. They can then no longer use sim.
for program in wick_tests bench quickstart first_kernel_cuda reduction matmul; do
  objcopy --strip-all "$1/$program" "$kit/bin/$program"
done
objcopy --strip-debug "$2" "$kit/bin/first_kernel_for_cuda_gdb"

# The C and C++ libraries must be the other machine's own, which its driver is built for.
ldd "$1/wick_tests" | sed -n 's|.* => \(/.*\) (0x.*|\1|p' | grep -vE '/lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s)\.so' |
  xargs -d '\n' cp -L -t "$kit/lib"

(cd "$root" && cp -r --parents data/mnist tests/fixtures tests/pytorch/models.py bench/*.py "$kit")
cp "$root/tools/gpu_check.sh" "$kit/gpu-check"
echo "$kit has $(du -sm "$kit" | cut -f 1) MB. Copy it to the GPU machine, and run its gpu-check there."
