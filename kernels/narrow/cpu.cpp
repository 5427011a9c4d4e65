#include "kernels/narrow/narrow.h"
#include "kernels/runtime/cpu/scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/narrow/cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/narrow/cpu_rows.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

#include "kernels/elementwise/formulas.h"

// Four dot products at a time keep the core busy.
constexpr int kDots = 4;
using FourOutputs = std::array<int64_t, kDots>;

template <class Row>
void widen_row(MutableFloats out, const NarrowWeights& w, int64_t output) {
  Row row(w, output);
  int64_t group = output * w.groups();
  for (int64_t first = 0; first < w.inputs; first += w.group_size, ++group) {
    const Real scale = w.scale(group);
    const Real zero_point = w.zero_point(group);
    const int64_t end = lesser(first + w.group_size, w.inputs);
    for (int64_t start = first; start < end; start += kLanes) {
      const Chunk at{start, end - start};
      row.fetch_ahead(at);
      at.store(out, (row.read(at) - zero_point) * scale);
    }
  }
}

// The sum of x (code - zero point) scale is scale (sum of x code - zero point * sum of x), so a
// weight itself costs only its widening and one multiply-add.
template <class Row>
std::array<float, kDots> dot_products(const float* in, const NarrowWeights& w,
                                      const FourOutputs& outputs) {
  const int64_t groups = w.groups();
  Row rows[kDots];
  Real totals[kDots] = {0, 0, 0, 0};
#pragma GCC unroll 4
  for (int i = 0; i < kDots; ++i) rows[i] = Row(w, outputs[i]);

  for (int64_t group = 0; group < groups; ++group) {
    Real sums[kDots] = {0, 0, 0, 0};
    Real sum_of_inputs = 0;
    const auto add = [&](Chunk at, bool fetches) HWY_ATTR __attribute__((always_inline)) {
      const Real x = at.load(in);
      sum_of_inputs += x;
#pragma GCC unroll 4
      for (int i = 0; i < kDots; ++i) {
        if (fetches) rows[i].fetch_ahead(at);
        sums[i] = multiply_add(x, rows[i].read(at), sums[i]);
      }
    };
    const int64_t end = lesser((group + 1) * w.group_size, w.inputs);
    int64_t start = group * w.group_size;
    for (; start + 2 * kLanes <= end; start += 2 * kLanes) {
      add({start}, true);
      add({start + kLanes}, false);
    }
    for (; start < end; start += kLanes) add({start, end - start}, false);
#pragma GCC unroll 4
    for (int i = 0; i < kDots; ++i) {
      const int64_t own = outputs[i] * groups + group;
      if (w.zero_points != nullptr) sums[i] += sum_of_inputs * -w.zero_points[own];
      totals[i] = multiply_add(sums[i], w.scale(own), totals[i]);
    }
  }
  return {sum_of_lanes(totals[0]), sum_of_lanes(totals[1]), sum_of_lanes(totals[2]),
          sum_of_lanes(totals[3])};
}

/// The two functions above, for one way to store weights.
struct RowFunctions {
  decltype(&widen_row<DenseRow<Element::f16>>) widen;
  decltype(&dot_products<DenseRow<Element::f16>>) dots;
};

template <class Row>
constexpr RowFunctions kFor = {widen_row<Row>, dot_products<Row>};

RowFunctions functions_for(const NarrowWeights& w) {
  using enum Element;
  const bool sparse = w.bitmap != nullptr;
  switch (w.element) {
    case i4: return kFor<DenseRow<i4>>;
    case i8: return sparse ? kFor<SparseRow<i8>> : kFor<DenseRow<i8>>;
    case f16: return sparse ? kFor<SparseRow<f16>> : kFor<DenseRow<f16>>;
    case bf16: return sparse ? kFor<SparseRow<bf16>> : kFor<DenseRow<bf16>>;
    case f32: break;
  }
  return sparse ? kFor<SparseRow<f32>> : kFor<DenseRow<f32>>;
}

void widen_weights(const WidenWeights& job) {
  const NarrowWeights& w = job.weights;
  const auto widen = functions_for(w).widen;
  parallel_for(job.count, w.inputs, [&](int64_t begin, int64_t end) HWY_ATTR {
    for (int64_t i = begin; i < end; ++i) widen(job.out + i * w.inputs, w, job.first + i);
  });
}

// The four rows lie a quarter of a thread's share apart, so memory is read in four long streams.
void narrow_linear(const NarrowLinear& job) {
  const NarrowWeights& w = job.weights;
  const auto dots = functions_for(w).dots;
  parallel_for(
      w.outputs, ceil_div(job.rows * w.inputs, 4), [&](int64_t begin, int64_t end) HWY_ATTR {
        const int64_t count = end - begin;
        const int64_t quarter = ceil_div(count, kDots);
        float* sums = scratch(job.rows * count);
        for (int64_t first = begin; first < begin + quarter; ++first) {
          FourOutputs outputs;
          for (int i = 0; i < kDots; ++i) outputs[i] = lesser(first + i * quarter, end - 1);
          for (int64_t row = 0; row < job.rows; ++row) {
            const std::array four = dots(job.in + row * w.inputs, w, outputs);
            for (int i = 0; i < kDots; ++i) sums[row * count + outputs[i] - begin] = four[i];
          }
        }
        for (int64_t row = 0; row < job.rows; ++row) {
          for (const Chunk at : Chunks{count}) {
            const Real bias = job.bias != nullptr ? at.load(job.bias + begin) : 0;
            at.store(job.out + (row * w.outputs + begin),
                     formula::activate(job.activation, at.load(sums + row * count) + bias));
          }
        }
      });
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick::kernels::cpu {
WICK_CPU_KERNEL(widen_weights, WidenWeights);
WICK_CPU_KERNEL(narrow_linear, NarrowLinear);
}  // namespace wick::kernels::cpu
#endif
