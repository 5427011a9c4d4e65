#include <vector>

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
// weight itself costs only its widening and one multiply-add. This is the second part.
void subtract_zero_points(Real* totals, const float* in, const NarrowWeights& w,
                          const FourOutputs& outputs) {
  const int64_t groups = w.groups();
  for (int64_t group = 0; group < groups; ++group) {
    const int64_t first = group * w.group_size;
    Real sum = 0;
    for (const Chunk at : Chunks{lesser(w.group_size, w.inputs - first)})
      sum += at.load(in + first);
    for (int i = 0; i < kDots; ++i) {
      const int64_t own = outputs[i] * groups + group;
      totals[i] += sum * -(w.zero_points[own] * w.scales[own]);
    }
  }
}

template <class Row>
std::array<float, kDots> dot_products(const float* in, const NarrowWeights& w,
                                      const FourOutputs& outputs) {
  static constexpr float kOne = 1;
  Row rows[kDots];
  const float* scales[kDots];
  Real totals[kDots] = {0, 0, 0, 0};
#pragma GCC unroll 4
  for (int i = 0; i < kDots; ++i) {
    rows[i] = Row(w, outputs[i]);
    scales[i] = w.scales != nullptr ? w.scales + outputs[i] * w.groups() : &kOne;
  }

  for (int64_t start = 0, group = 0; start < w.inputs; ++group) {
    Real sums[kDots] = {0, 0, 0, 0};
    const auto add = [&](Chunk at, bool fetches) HWY_ATTR __attribute__((always_inline)) {
      const Real x = at.load(in);
#pragma GCC unroll 4
      for (int i = 0; i < kDots; ++i) {
        if (fetches) rows[i].fetch_ahead(at);
        sums[i] = rows[i].add_products(sums[i], x, at);
      }
    };
    const int64_t end = lesser(start + w.group_size, w.inputs);
    for (; start + 2 * kLanes <= end; start += 2 * kLanes) {
      add({start}, true);
      add({start + kLanes}, false);
    }
    for (; HWY_UNLIKELY(start < end); start += kLanes) add({start, end - start}, false);
#pragma GCC unroll 4
    for (int i = 0; i < kDots; ++i) totals[i] = multiply_add(sums[i], scales[i][group], totals[i]);
  }

  std::array results = {totals[0], totals[1], totals[2], totals[3]};
  if (w.zero_points != nullptr) subtract_zero_points(results.data(), in, w, outputs);
  return {sum_of_lanes(results[0]), sum_of_lanes(results[1]), sum_of_lanes(results[2]),
          sum_of_lanes(results[3])};
}

/// For the last rows of sparse weights.
template <class Row>
std::array<float, kDots> careful_dot_products(const float* in, const NarrowWeights& w,
                                              const FourOutputs& outputs) {
  std::vector<float> weights(w.inputs);
  std::array<float, kDots> totals;
  for (int i = 0; i < kDots; ++i) {
    widen_row<Row>(weights.data(), w, outputs[i]);
    Real sum = 0;
    for (const Chunk at : Chunks{w.inputs}) sum += at.load(in) * at.load(weights.data());
    totals[i] = sum_of_lanes(sum);
  }
  return totals;
}

/// The functions above, for one way to store weights.
struct RowFunctions {
  using Dots = std::array<float, kDots>(const float*, const NarrowWeights&, const FourOutputs&);

  void (*widen)(MutableFloats, const NarrowWeights&, int64_t);
  Dots* dots;
  Dots* last_dots;
};

template <Element kElement>
constexpr RowFunctions kDense = {widen_row<DenseRow<kElement>>, dot_products<DenseRow<kElement>>};

template <Element kElement>
constexpr RowFunctions kSparse = {widen_row<SparseRow<kElement, true>>,
                                  dot_products<SparseRow<kElement, false>>,
                                  careful_dot_products<SparseRow<kElement, true>>};

RowFunctions functions_for(const NarrowWeights& w) {
  using enum Element;
  const bool sparse = w.bitmap != nullptr;
  switch (w.element) {
    case i4: return kDense<i4>;
    case i8: return sparse ? kSparse<i8> : kDense<i8>;
    case f16: return sparse ? kSparse<f16> : kDense<f16>;
    case bf16: return sparse ? kSparse<bf16> : kDense<bf16>;
    case f32: break;
  }
  return sparse ? kSparse<f32> : kDense<f32>;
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
  const RowFunctions functions = functions_for(w);
  parallel_for(
      w.outputs, ceil_div(job.rows * w.inputs, 4), [&](int64_t begin, int64_t end) HWY_ATTR {
        const int64_t count = end - begin;
        const int64_t quarter = ceil_div(count, kDots);
        float* sums = scratch(job.rows * count);
        for (int64_t first = begin; first < begin + quarter; ++first) {
          FourOutputs outputs;
          for (int i = 0; i < kDots; ++i) outputs[i] = lesser(first + i * quarter, end - 1);
          const bool is_at_the_end =
              w.bitmap != nullptr && w.starts[outputs.back() + 1] + kLanes > w.starts[w.outputs];
          const auto dots = is_at_the_end ? functions.last_dots : functions.dots;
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
