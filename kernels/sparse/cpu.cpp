// The inputs that one output needs lie scattered along a row, where no vector can fetch them. But
// every example needs the same ones. So a block of examples is transposed, and each weight then
// multiplies whole vectors: one input of many examples.
#include "kernels/runtime/cpu/scratch.h"
#include "kernels/sparse/sparse.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sparse/cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/matmul/cpu_pack.h"
#include "kernels/runtime/cpu/simd_math.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

#include "kernels/elementwise/formulas.h"

constexpr int kMostVectors = 4;  // four sums hide the wait for each multiply-add's result
constexpr int64_t kFewRows = 3;  // up to here, transposing costs more than it saves

void finish_row(const SparseLinear& job, int64_t row, const float* sums) {
  const MutableFloats out = job.out + row * job.outputs;
  for (const Chunk at : Chunks{job.outputs})
    at.store(out, formula::activate(job.activation, at.load(sums) + at.load(job.bias)));
}

template <int kVectors>
void multiply_block(const SparseLinear& job, int64_t first, int64_t rows) {
  constexpr int64_t kWidth = kVectors * kLanes;
  const int64_t outputs = round_up(job.outputs, kLanes);
  const Rows by_input{scratch((job.inputs + 2 * outputs) * kWidth), kWidth};
  const Rows by_output = by_input.from(job.inputs, 0);
  const Rows by_example{by_output[outputs], outputs};
  pack_rows(by_input, Matrix{job.in, job.inputs}.from(first, 0).transposed(), job.inputs, rows,
            Pairing::none);

  for (int64_t output = 0; output < job.outputs; ++output) {
    Real sums[kVectors];
#pragma GCC unroll 4
    for (Real& sum : sums) sum = 0;
    for (int32_t i = job.starts[output]; i < job.starts[output + 1]; ++i) {
      const float* inputs = by_input[job.columns[i]];
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v)
        sums[v] = multiply_add(job.values[i], Chunk{v * kLanes}.load(inputs), sums[v]);
    }
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) Chunk{v * kLanes}.store(by_output[output], sums[v]);
  }

  pack_rows(by_example, by_output.matrix().transposed(), rows, job.outputs, Pairing::none);
  for (int64_t r = 0; r < rows; ++r) finish_row(job, first + r, by_example[r]);
}

// For a single example, the lanes gather its scattered inputs after all.
void multiply_row(const SparseLinear& job, int64_t row) {
  float* in = scratch(job.inputs + job.outputs);
  float* sums = in + job.inputs;
  copy_floats(in, job.in + row * job.inputs, job.inputs);
  for (int64_t output = 0; output < job.outputs; ++output) {
    const int32_t first = job.starts[output];
    Real sum = 0;
    for (const Chunk at : Chunks{job.starts[output + 1] - first}) {
      const auto columns = load_some(kIntegers, job.columns + first + at.start, at.count);
      sum +=
          at.load(job.values + first) * at.without_padding(hn::GatherIndex(kFloats, in, columns));
    }
    sums[output] = sum_of_lanes(sum);
  }
  finish_row(job, row, sums);
}

void sparse_linear(const SparseLinear& job) {
  static constexpr std::array kBlocks = {&multiply_block<1>, &multiply_block<2>, &multiply_block<3>,
                                         &multiply_block<kMostVectors>};
  const int64_t cost = kLanes * (job.inputs + job.outputs) + job.count;
  // The same last few rows go singly, however the threads divide the rest.
  const int64_t left_over = job.rows % kLanes;
  const int64_t in_blocks = job.rows - (left_over <= kFewRows ? left_over : 0);
  parallel_for(ceil_div(job.rows, kLanes), cost, [&](int64_t begin, int64_t end) HWY_ATTR {
    const int64_t last = lesser(end * kLanes, in_blocks);
    for (int64_t first = begin * kLanes; first < last; first += kMostVectors * kLanes) {
      const int64_t rows = lesser(kMostVectors * kLanes, last - first);
      kBlocks[ceil_div(rows, kLanes) - 1](job, first, rows);
    }
    for (int64_t row = last; row < lesser(end * kLanes, job.rows); ++row) multiply_row(job, row);
  });
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick::kernels::cpu {
WICK_CPU_KERNEL(sparse_linear, SparseLinear);
}  // namespace wick::kernels::cpu
#endif
