#include "kernels/narrow/narrow.h"
#include "kernels/runtime/cpu/scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/narrow/cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/matmul/cpu_pack.h"
#include "kernels/narrow/cpu_rows.h"
#include "kernels/runtime/cpu/simd_math.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

#include "kernels/elementwise/formulas.h"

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

// With one scale for the row, a weight costs only its widening and one multiply-add.
template <class Row>
HWY_INLINE float dot_product(const float* in, Row row, int64_t inputs) {
  return sum_over(
      inputs, [&](Real sum, Chunk at) HWY_ATTR __attribute__((always_inline)) {
        if (at.start % (2 * kLanes) == 0) row.fetch_ahead(at);
        return row.add_products(sum, at.load(in), at);
      });
}

// A group may be only two vectors long. A loop over each would take longer to start than to run, so
// one loop goes over the whole row.
template <class Row>
HWY_INLINE float dot_product_in_groups(const float* in, Row row, const NarrowWeights& w,
                                       int64_t group) {
  Real scale = 0;
  Real shift = 0;
  int64_t next_group = 0;
  const auto enter = [&](int64_t start) HWY_ATTR __attribute__((always_inline)) {
    if (start != next_group) return;
    scale = w.scales[group];
    shift = -w.zero_point(group) * w.scales[group];
    next_group += w.group_size;
    ++group;
  };
  const auto add = [&](Real & sum, Chunk at) HWY_ATTR __attribute__((always_inline)) {
    sum = multiply_add(at.load(in), multiply_add(row.read(at), scale, shift), sum);
  };

  Real even = 0;
  Real odd = 0;
  int64_t start = 0;
  for (; start + 2 * kLanes <= w.inputs; start += 2 * kLanes) {
    enter(start);
    row.fetch_ahead({start});
    add(even, {start});
    add(odd, {start + kLanes});
  }
  for (; start < w.inputs; start += kLanes) {
    enter(start);
    add(even, {start, w.inputs - start});
  }
  return sum_of_lanes(even + odd);
}

// One row after another is one stream through memory, which is how memory is fastest.
template <class Row>
void multiply_rows(const NarrowLinear& job, int64_t begin, int64_t end, Rows sums) {
  const NarrowWeights w = job.weights;
  const int64_t groups = w.groups();
  for (int64_t output = begin; output < end; ++output) {
    const Row weights(w, output);
    for (int64_t row = 0; row < job.rows; ++row) {
      const float* in = job.in + row * w.inputs;
      sums[row][output] = groups == 1 && w.zero_points == nullptr
                              ? dot_product(in, weights, w.inputs) * w.scale(output)
                              : dot_product_in_groups(in, weights, w, output * groups);
    }
  }
}

/// The functions above, for one way to store weights.
struct RowFunctions {
  using Multiply = void(const NarrowLinear&, int64_t, int64_t, Rows);

  void (*widen)(MutableFloats, const NarrowWeights&, int64_t);
  Multiply* multiply;
  Multiply* multiply_last;
};

template <class Row, class LastRow = Row>
constexpr RowFunctions kFor = {widen_row<LastRow>, multiply_rows<Row>, multiply_rows<LastRow>};

template <Element kElement>
constexpr RowFunctions kSparse = kFor<SparseRow<kElement, false>, SparseRow<kElement, true>>;

RowFunctions functions_for(const NarrowWeights& w) {
  using enum Element;
  const bool sparse = w.bitmap != nullptr;
  switch (w.element) {
    case i4: return kFor<DenseRow<i4>>;
    case i8: return sparse ? kSparse<i8> : kFor<DenseRow<i8>>;
    case f16: return sparse ? kSparse<f16> : kFor<DenseRow<f16>>;
    case bf16: return sparse ? kSparse<bf16> : kFor<DenseRow<bf16>>;
    case f32: break;
  }
  return sparse ? kSparse<f32> : kFor<DenseRow<f32>>;
}

void widen_weights(const WidenWeights& job) {
  const NarrowWeights& w = job.weights;
  const auto widen = functions_for(w).widen;
  parallel_for(job.count, w.inputs, [&](int64_t begin, int64_t end) HWY_ATTR {
    for (int64_t i = begin; i < end; ++i) widen(job.out + i * w.inputs, w, job.first + i);
  });
}

void narrow_linear(const NarrowLinear& job) {
  const NarrowWeights& w = job.weights;
  const RowFunctions functions = functions_for(w);
  int64_t last = w.outputs;  // the first row that less than a vector of values follows
  while (w.bitmap != nullptr && last > 0 && w.starts[last] + kLanes > w.starts[w.outputs]) --last;

  const int64_t cost = ceil_div(job.rows * w.inputs, 4);
  parallel_for(w.outputs, cost, [&](int64_t begin, int64_t end) HWY_ATTR {
    const Rows sums{scratch(job.rows * w.outputs), w.outputs};
    functions.multiply(job, begin, lesser(end, last), sums);
    functions.multiply_last(job, std::max(begin, last), end, sums);
    for (int64_t row = 0; row < job.rows; ++row) {
      for (const Chunk at : Chunks{end - begin}) {
        const Real bias = job.bias != nullptr ? at.load(job.bias + begin) : 0;
        at.store(job.out + (row * w.outputs + begin),
                 formula::activate(job.activation, at.load(sums[row] + begin) + bias));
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
