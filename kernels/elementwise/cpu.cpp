// The CPU maps a span of elements at a time. An operand whose span is not a plain array of the type
// to compute in is first laid out as one, in a buffer that stays in the L1 cache. So each formula
// needs just one loop, however its operands are strided, broadcast or typed.
#include <algorithm>

#include "kernels/elementwise/elementwise.h"
#include "kernels/runtime/cpu/scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/elementwise/cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/elementwise/cpu_buffers.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

#include "kernels/elementwise/formulas.h"

constexpr int64_t kSpan = 1024;
constexpr int64_t kLongRow = 256;

/// A span of an operand. With a step of 0, it is one vector of floats that repeats.
template <class T>
struct Operand {
  const T* data;
  int64_t step;

  HWY_INLINE Real load(Chunk at) const { return Chunk{at.start * step, at.count}.load(data); }
};

template <Formula kFormula, class T>
void apply(T* out, Operand<T> a, Operand<T> b, Operand<T> c, int64_t count) {
  if constexpr (std::is_same_v<T, float>) {
    for (const Chunk at : Chunks{count})
      at.store(out, formula::evaluate<kFormula>(a.load(at), b.load(at), c.load(at)));
  } else if constexpr (info(kFormula).kind != Kind::real) {
    // `out` is either an operand itself or apart from all, so the compiler may use vectors.
#pragma omp simd
    for (int64_t i = 0; i < count; ++i)
      out[i] = formula::evaluate<kFormula>(a.data[i], b.data[i], c.data[i]);
  }
}

/// No span goes past a multiple of this. Where rows are long, a span stays in one, and a slice or
/// a broadcast needs no buffer.
int64_t row_length(const Map& map) {
  int64_t shortest = map.count;
  const auto consider = [&](const Layout& layout) {
    if (layout.width() >= kLongRow) shortest = lesser(shortest, layout.width());
  };
  consider(map.out_layout);
  for (const MapInput& input : map.in) consider(input.layout);
  return shortest;
}

/// For each input, the number of the element that its data starts with.
using Origins = std::array<int64_t, 3>;

template <class T>
void map_range(const Map& map, int64_t begin, int64_t end, Origins origins) {
#define WICK_ENTRY(name, arity, kind) &apply<Formula::name, T>,
  static constexpr std::array kLoops = { WICK_FORMULAS(WICK_ENTRY) };
#undef WICK_ENTRY
  constexpr DType kPlain = std::is_same_v<T, uint8_t> ? DType::boolean : dtype_of<T>();
  const auto is_one_run = [](DType dtype, const Layout& layout, int64_t step) {
    return dtype == kPlain && layout.step() == step &&
           (layout.rank == 1 || layout.width() >= kLongRow);
  };
  const int arity = info(map.formula).arity;
  const bool writes_directly = is_one_run(map.out_dtype, map.out_layout, 1);
  const int64_t row = row_length(map);

  alignas(64) T buffers[4][kSpan];
  Operand<T> in[3] = {{buffers[0], 1}, {buffers[1], 1}, {buffers[2], 1}};
  const auto repeat = [&](int i, T value) HWY_ATTR {
    constexpr bool kOneVector = std::is_same_v<T, float>;
    std::fill_n(buffers[i], kOneVector ? kLanes : lesser(kSpan, end - begin), value);
    in[i].step = kOneVector ? 0 : 1;
  };
  for (int64_t start = begin, count = 0; start < end; start += count) {
    count = lesser(lesser(kSpan, end - start), row - start % row);
    for (int i = 0; i < arity; ++i) {
      const MapInput& input = map.in[i];
      const T* data = static_cast<const T*>(input.data);
      if (data == nullptr) {
        if (start == begin) repeat(i, input.number<T>());
      } else if (is_one_run(input.dtype, input.layout, 1)) {
        in[i].data = data + input.layout.offset(start - origins[i]);
      } else if (is_one_run(input.dtype, input.layout, 0)) {
        repeat(i, data[input.layout.offset(start)]);
      } else {
        read(buffers[i], input, start - origins[i], count);
      }
    }
    if (map.formula == Formula::identity && !writes_directly && in[0].step == 1) {
      write(map, in[0].data, start, count);
      continue;
    }
    T* out = writes_directly ? static_cast<T*>(map.out) + map.out_layout.offset(start) : buffers[3];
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

// The rows of a transposed array can go straight into its copy, which pays even if they are short.
void copy_transposed(const Map& map) {
  const int64_t width = map.in[0].layout.width();
  const int64_t rows = map.count / width;
  parallel_for(
      ceil_div(rows, kRowsAtOnce), kRowsAtOnce * width, [&](int64_t begin, int64_t end) HWY_ATTR {
        for (int64_t top = begin * kRowsAtOnce; top < end * kRowsAtOnce; top += kRowsAtOnce) {
          void* to = static_cast<std::byte*>(map.out) + top * width * size_of(map.out_dtype);
          read_rows(to, map.in[0], top, lesser(kRowsAtOnce, rows - top));
        }
      });
}

// Inputs that lie across are first copied, a few rows at a time.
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
        read_rows(copies + i * strip, map.in[i], top, height);
        part.in[i] = {copies + i * strip, map.in[i].dtype, {1, {map.count}, {1}}};
        origins[i] = top * width;
      }
      map_range(part, top * width, (top + height) * width, origins);
    }
  });
}

void map(const Map& map) {
  const bool only_copies = map.formula == Formula::identity && map.out_dtype == map.in[0].dtype &&
                           map.out_layout.is_contiguous();
  if (only_copies && is_transposed(map.in[0])) return copy_transposed(map);
  for (const MapInput& input : map.in) {
    if (lies_across(input)) return map_in_strips(map, input.layout.width());
  }
  // Threads divide whole spans, so an element's neighbours in a vector never depend on them.
  const int64_t row = row_length(map);
  const int64_t per_row = ceil_div(row, kSpan);
  const auto start_of = [=](int64_t span) { return span / per_row * row + span % per_row * kSpan; };
  parallel_for(map.count / row * per_row, row / per_row, [&](int64_t begin, int64_t end) HWY_ATTR {
    map_range(map, start_of(begin), start_of(end));
  });
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick::kernels::cpu {
WICK_CPU_KERNEL(map, Map);
}  // namespace wick::kernels::cpu
#endif
