// The CPU maps a span of elements at a time. An operand that is not a plain array of the type to
// compute in is first laid out as one, in a buffer that stays in the L1 cache. So each formula
// needs just one loop, however its operands are strided, broadcast or typed.
#include <algorithm>

#include "kernels/elementwise/elementwise.h"
#include "kernels/elementwise/spans.h"
#include "kernels/runtime/cpu/scratch.h"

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
    // `out` is either an operand itself or apart from all, so the compiler may use vectors.
#pragma omp simd
    for (int64_t i = 0; i < count; ++i) out[i] = formula::evaluate<kFormula>(a[i], b[i], c[i]);
  }
}

using ByteTag = hn::Rebind<uint8_t, FloatTag>;
using IntegerTag = hn::RebindToSigned<FloatTag>;

HWY_INLINE void copy_truths(float* to, const uint8_t* from, int64_t count) {
  for (const Chunk at : Chunks{count}) {
    const auto bytes = at.is_whole() ? hn::LoadU(ByteTag(), from + at.start)
                                     : hn::LoadN(ByteTag(), from + at.start, at.count);
    at.store(to, hn::ConvertTo(kFloats, hn::PromoteTo(IntegerTag(), bytes)));
  }
}

HWY_INLINE void copy_truths(uint8_t* to, const float* from, int64_t count) {
  for (const Chunk at : Chunks{count}) {
    const auto holds = hn::RebindMask(IntegerTag(), (at.load(from) != 0).lanes);
    const auto bytes = hn::DemoteTo(ByteTag(), hn::IfThenElseZero(holds, hn::Set(IntegerTag(), 1)));
    at.is_whole() ? hn::StoreU(bytes, ByteTag(), to + at.start)
                  : hn::StoreN(bytes, ByteTag(), to + at.start, at.count);
  }
}

/// The usual dtypes move a vector at a time, if their runs are long enough.
bool suits_vectors(DType dtype, const Layout& layout) {
  return (dtype == DType::f32 || dtype == DType::bf16 || dtype == DType::boolean) &&
         layout.width() >= kLanes;
}

void read(float* buffer, const MapInput& input, int64_t start, int64_t count) {
  const bool is_truth = input.dtype == DType::boolean;
  const int64_t step = input.layout.step();
  if (!suits_vectors(input.dtype, input.layout) || (step != 1 && (step != 0 || is_truth)))
    return read_span(buffer, input, start, count);
  const Floats floats(input.data, input.dtype == DType::bf16);
  for_runs(input.layout, start, count, [&](int64_t done, int64_t offset, int64_t length) HWY_ATTR {
    if (is_truth) {
      copy_truths(buffer + done, static_cast<const uint8_t*>(input.data) + offset, length);
    } else if (step == 1) {
      copy_floats(buffer + done, floats + offset, length);
    } else {
      const Real repeated = floats[offset];
      for (const Chunk at : Chunks{length}) at.store(buffer + done, repeated);
    }
  });
}

void write(const Map& map, const float* buffer, int64_t start, int64_t count) {
  if (!suits_vectors(map.out_dtype, map.out_layout) || map.out_layout.step() != 1)
    return write_span(map, buffer, start, count);
  for_runs(map.out_layout, start, count,
           [&](int64_t done, int64_t offset, int64_t length) HWY_ATTR {
             if (map.out_dtype == DType::boolean) {
               copy_truths(static_cast<uint8_t*>(map.out) + offset, buffer + done, length);
             } else {
               copy_floats(MutableFloats(map.out, map.out_dtype == DType::bf16) + offset,
                           buffer + done, length);
             }
           });
}

template <std::integral T>
void read(T* buffer, const MapInput& input, int64_t start, int64_t count) {
  read_span(buffer, input, start, count);
}

template <std::integral T>
void write(const Map& map, const T* buffer, int64_t start, int64_t count) {
  write_span(map, buffer, start, count);
}

/// For each input, the number of the element that its data starts with.
using Origins = std::array<int64_t, 3>;

template <class T>
void map_range(const Map& map, int64_t begin, int64_t end, Origins origins) {
#define WICK_ENTRY(name, arity, kind) &apply<Formula::name, T>,
  static constexpr std::array kLoops = { WICK_FORMULAS(WICK_ENTRY) };
#undef WICK_ENTRY
  const int arity = info(map.formula).arity;
  constexpr DType kPlain = std::is_same_v<T, uint8_t> ? DType::boolean : dtype_of<T>();
  const bool writes_directly = map.out_dtype == kPlain && map.out_layout.is_contiguous();

  alignas(64) T buffers[4][kSpan];
  const T* in[3] = {buffers[0], buffers[1], buffers[2]};
  for (int64_t start = begin; start < end; start += kSpan) {
    const int64_t count = lesser(kSpan, end - start);
    for (int i = 0; i < arity; ++i) {
      const MapInput& input = map.in[i];
      if (input.data == nullptr) {
        if (start == begin) std::fill_n(buffers[i], count, input.number<T>());
      } else if (input.dtype == kPlain && input.layout.is_contiguous()) {
        in[i] = static_cast<const T*>(input.data) + (start - origins[i]);
      } else {
        read(buffers[i], input, start - origins[i], count);
      }
    }
    if (map.formula == Formula::identity && !writes_directly) {
      write(map, in[0], start, count);
      continue;
    }
    T* out = writes_directly ? static_cast<T*>(map.out) + start : buffers[3];
    kLoops[static_cast<size_t>(map.formula)](out, in[0], in[1], in[2], count);
    if (!writes_directly) write(map, out, start, count);
  }
}

/// Whether it only compares and chooses among zeros and ones, which bytes do eight times as fast.
bool is_logic(const Map& map) {
  const auto is_truth = [](const MapInput& in) {
    return in.data != nullptr ? in.dtype == DType::boolean : in.integer == 0 || in.integer == 1;
  };
  return map.out_dtype == DType::boolean && std::ranges::all_of(map.in, is_truth) &&
         (info(map.formula).kind == Kind::comparison || map.formula == Formula::minimum ||
          map.formula == Formula::maximum);
}

void map_range(const Map& map, int64_t begin, int64_t end, Origins origins = {}) {
  if (!map.on_integers) return map_range<float>(map, begin, end, origins);
  is_logic(map) ? map_range<uint8_t>(map, begin, end, origins)
                : map_range<int64_t>(map, begin, end, origins);
}

/// Whether each element of a long row is in a cache line of its own, as in a transposed matrix.
bool lies_across(const MapInput& input) {
  const Layout& layout = input.layout;
  return input.data != nullptr && layout.rank > 1 && layout.step() >= kRowsAtOnce &&
         layout.width() >= 2 * kRowsAtOnce && layout.width() <= 1 << 15;
}

// Such inputs are first copied, a few rows at a time.
void map_in_strips(const Map& map, int64_t width) {
  const int64_t rows = map.count / width;
  const int64_t strip = kRowsAtOnce * width;
  parallel_for(ceil_div(rows, kRowsAtOnce), strip, [&](int64_t begin, int64_t end) HWY_ATTR {
    auto* copies = scratch<int64_t>(3 * strip);
    for (int64_t top = begin * kRowsAtOnce; top < end * kRowsAtOnce; top += kRowsAtOnce) {
      const int64_t height = lesser(kRowsAtOnce, rows - top);
      Map part = map;
      Origins origins{};
      for (int i = 0; i < 3; ++i) {
        if (!lies_across(map.in[i]) || map.in[i].layout.width() != width) continue;
        copy_rows(copies + i * strip, map.in[i], top, height);
        part.in[i] = {copies + i * strip, map.in[i].dtype, {1, {height * width}, {1}}};
        origins[i] = top * width;
      }
      map_range(part, top * width, (top + height) * width, origins);
    }
  });
}

void map(const Map& map) {
  for (const MapInput& input : map.in) {
    if (lies_across(input)) return map_in_strips(map, input.layout.width());
  }
  // Threads divide whole spans, so an element's neighbours in a vector never depend on them.
  parallel_for(ceil_div(map.count, kSpan), kSpan, [&](int64_t first, int64_t last) HWY_ATTR {
    map_range(map, first * kSpan, lesser(last * kSpan, map.count));
  });
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick::kernels::cpu {
WICK_CPU_KERNEL(map, Map);
}  // namespace wick::kernels::cpu
#endif
