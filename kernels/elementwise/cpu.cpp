// The CPU maps a span of elements at a time. An operand that is not a plain array of the type to
// compute in is first laid out as one, in a buffer that stays in the L1 cache. So each formula
// needs just one loop, however its operands are strided, broadcast or typed.
#include "kernels/elementwise/elementwise.h"
#include "kernels/elementwise/spans.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/elementwise/cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/simd.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

#include "kernels/elementwise/formulas.h"

constexpr int64_t kSpan = 512;

template <Formula kFormula, class T>
void apply(T* out, const T* a, const T* b, const T* c, int64_t count) {
  if constexpr (std::is_same_v<T, float>) {
    for (const Chunk at : Chunks{count}) {
      at.store(out, formula::evaluate<kFormula>(at.load(a), at.load(b), at.load(c)));
    }
  } else if constexpr (info(kFormula).kind != Kind::real) {
    for (int64_t i = 0; i < count; ++i) out[i] = formula::evaluate<kFormula>(a[i], b[i], c[i]);
  }
}

bool is_bf16_array(DType dtype, const Layout& layout) {
  return dtype == DType::bf16 && layout.is_contiguous();
}

// Mixed precision is full of plain bf16 arrays, so those are converted a vector at a time.
void read(float* buffer, const MapInput& input, int64_t start, int64_t count) {
  if (!is_bf16_array(input.dtype, input.layout)) return read_span(buffer, input, start, count);
  copy_floats(buffer, Floats(input.data, true) + start, count);
}

void write(const Map& map, const float* buffer, int64_t start, int64_t count) {
  if (!is_bf16_array(map.out_dtype, map.out_layout)) return write_span(map, buffer, start, count);
  copy_floats(MutableFloats(map.out, true) + start, buffer, count);
}

void read(int64_t* buffer, const MapInput& input, int64_t start, int64_t count) {
  read_span(buffer, input, start, count);
}

void write(const Map& map, const int64_t* buffer, int64_t start, int64_t count) {
  write_span(map, buffer, start, count);
}

template <class T>
void map_range(const Map& map, int64_t begin, int64_t end) {
#define WICK_ENTRY(name, arity, kind) &apply<Formula::name, T>,
  static constexpr std::array kLoops = { WICK_FORMULAS(WICK_ENTRY) };
#undef WICK_ENTRY
  const int arity = info(map.formula).arity;
  const bool writes_directly = map.out_dtype == dtype_of<T>() && map.out_layout.is_contiguous();

  alignas(64) T buffers[4][kSpan];
  const T* in[3] = {buffers[0], buffers[1], buffers[2]};
  for (int64_t start = begin; start < end; start += kSpan) {
    const int64_t count = lesser(kSpan, end - start);
    for (int i = 0; i < arity; ++i) {
      const MapInput& input = map.in[i];
      if (input.data == nullptr) {
        if (start == begin) std::fill_n(buffers[i], count, input.number<T>());
      } else if (input.dtype == dtype_of<T>() && input.layout.is_contiguous()) {
        in[i] = static_cast<const T*>(input.data) + start;
      } else {
        read(buffers[i], input, start, count);
      }
    }
    T* out = writes_directly ? static_cast<T*>(map.out) + start : buffers[3];
    kLoops[static_cast<size_t>(map.formula)](out, in[0], in[1], in[2], count);
    if (!writes_directly) write(map, out, start, count);
  }
}

void map(const Map& map) {
  // Threads divide whole spans, so an element's neighbours in a vector never depend on them.
  parallel_for(ceil_div(map.count, kSpan), kSpan, [&](int64_t first, int64_t last) HWY_ATTR {
    const int64_t end = lesser(last * kSpan, map.count);
    map.on_integers ? map_range<int64_t>(map, first * kSpan, end)
                    : map_range<float>(map, first * kSpan, end);
  });
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick::kernels::cpu {
WICK_CPU_KERNEL(map, Map);
}  // namespace wick::kernels::cpu
#endif
