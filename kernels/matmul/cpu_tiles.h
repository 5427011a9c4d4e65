// The inner part of every matrix product on the CPU, attention's included.
//
// A core can do two multiply-adds of whole vectors per cycle, but cannot load their six operands
// in that time. So a tile of the result stays in registers while its sums are formed, and each
// value that is loaded serves a whole row or column of the tile.
#if defined(WICK_CPU_TILES_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WICK_CPU_TILES_H
#undef WICK_CPU_TILES_H
#else
#define WICK_CPU_TILES_H
#endif

#include <utility>

#include "kernels/matmul/cpu_pack.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

// 6 x 4 sums, 4 vectors of b and one of a fill 29 of 32 registers. AVX2 and SSE2 have only 16.
constexpr int kTileRows = 6;
constexpr int kTileVectors = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 2 : 4;
constexpr int64_t kPanelWidth = kTileVectors * kLanes;

/// A matrix [depth, columns] cut into strips as wide as a tile, each stored row after row. A tile
/// then reads memory straight through, whatever strides the matrix had.
struct Panels {
  float* data;
  int64_t depth, columns;
  bool pairs;

  /// The panel that starts at `column`.
  float* panel(int64_t column) const { return data + column * words_for(depth, pairs); }

  void pack(Matrix from) const {
    for (int64_t c = 0; c < columns; c += kPanelWidth) {
      pack_rows({panel(c), kPanelWidth}, from.from(0, c), depth, lesser(kPanelWidth, columns - c),
                pairs ? Pairing::one_above_other : Pairing::none);
    }
  }
};

/// Memory that is needed next. A tile's arithmetic leaves the memory system idle, so each tile
/// fetches a run of cache lines on the side, and what follows finds them at hand.
class Upcoming {
 public:
  /// Cache lines that are `stride` bytes apart.
  struct Lines {
    const char* first;
    int64_t stride, count;
  };

  /// Adds [rows, columns] of a matrix.
  void add(Matrix matrix, int64_t rows, int64_t columns) {
    if (rows <= 0 || columns <= 0) return;
    if (matrix.column_stride != 1) return add(matrix.transposed(), columns, rows);
    const auto* first = static_cast<const char*>(matrix.data.address);
    const int64_t stride = matrix.row_stride * matrix.data.element_bytes();
    const int64_t bytes = columns * matrix.data.element_bytes();
    const auto into_line = static_cast<int64_t>(reinterpret_cast<uintptr_t>(first) % kLineBytes);
    // Rows without gaps are one long run.
    parts_.at(added_++) = bytes == stride
                              ? Part{{first, kLineBytes, ceil_div(rows * bytes, kLineBytes)}, 1}
                              : Part{{first, stride, rows}, into_line + bytes};
  }

  /// The next lines to fetch, at most `count`.
  Lines take(int64_t count) {
    if (taken_ == added_) return {};
    Part& part = parts_[taken_];
    const auto [first, stride, rows] = part.column;
    const Lines lines{first + part.done * stride, stride, lesser(count, rows - part.done)};
    if ((part.done += count) >= rows) {
      part = {{first + kLineBytes, stride, rows}, part.bytes - kLineBytes};
      if (part.bytes <= 0) ++taken_;
    }
    return lines;
  }

 private:
  static constexpr int64_t kLineBytes = 64;
  /// It is fetched one column of lines after another.
  struct Part {
    Lines column;
    int64_t bytes;     // of each row
    int64_t done = 0;  // rows of this column
  };
  std::array<Part, 4> parts_{};
  size_t added_ = 0, taken_ = 0;
};

template <bool kPairs>
HWY_INLINE Real multiply_add_words(Real a, Real b, Real sum) {
  if constexpr (kPairs) {
    const hn::Repartition<hwy::bfloat16_t, FloatTag> halves;
    auto unused = hn::Zero(kFloats);  // only a processor without the instruction needs two sums
    return hn::ReorderWidenMulAccumulate(kFloats, hn::BitCast(halves, a.lanes),
                                         hn::BitCast(halves, b.lanes), sum.lanes, unused);
  } else {
    return multiply_add(a, b, sum);
  }
}

/// out[rows, columns] = start + a[rows, depth] panel[depth, columns], for one tile of words.
template <int kVectors, bool kPairs>
HWY_NOINLINE void multiply_tile(const Rows& out, const Words& start, const Words& a,
                                const float* panel, int64_t rows, int64_t depth, int64_t columns,
                                const Upcoming::Lines& upcoming) {
  const float* a_rows[kTileRows];
  Real sums[kTileRows][kVectors];
#pragma GCC unroll 6
  for (int r = 0; r < kTileRows; ++r) {
    const int64_t row = lesser(r, rows - 1);  // a short tile repeats its last row, and drops it
    a_rows[r] = a.at(row, 0);
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      sums[r][v] = 0;
      __builtin_prefetch(out[row] + v * kLanes, 1);
    }
  }

  const int64_t step = a.column_stride;
  const auto add_products = [&](int64_t k) HWY_ATTR __attribute__((always_inline)) {
    Real b[kVectors];
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) b[v] = Chunk{v * kLanes}.load(panel + k * kPanelWidth);
#pragma GCC unroll 6
    for (int r = 0; r < kTileRows; ++r) {
      float word = 0;
      memcpy(&word, a_rows[r] + k * step, sizeof(word));  // it may be two bf16, and no float
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v)
        sums[r][v] = multiply_add_words<kPairs>(word, b[v], sums[r][v]);
    }
  };
  // With AVX2, even a prefetch of nothing would cost a twelfth of the speed. Hence two loops.
  const auto [first, stride, count] = upcoming;
  for (int64_t k = 0; k < count; ++k) {
    __builtin_prefetch(first + k * stride, 0, 2);
    add_products(k);
  }
#pragma GCC unroll 2
  for (int64_t k = count; k < depth; ++k) add_products(k);

  const Rows to = out;
  const Words from = start;
#pragma GCC unroll 6
  for (int r = 0; r < kTileRows; ++r) {
    if (r >= rows) continue;
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      const Chunk at{v * kLanes, v + 1 < kVectors ? kLanes : columns - v * kLanes};
      if (from.data != nullptr) sums[r][v] += at.load(from.data + r * from.row_stride);
      at.store(to[r], sums[r][v]);
    }
  }
}

/// The tiles of 1 to kTileVectors vectors.
template <bool kPairs>
constexpr std::array kTiles = {&multiply_tile<1, kPairs>, &multiply_tile<2, kPairs>,
                               &multiply_tile<kTileVectors - 1, kPairs>,
                               &multiply_tile<kTileVectors, kPairs>};

/// Stands for a `start` of zeros.
constexpr Words kZeros{nullptr, 0, 0};

/// out[rows, columns] = start + a[rows, depth] b[depth, columns], where b may be larger than what
/// is used of it. `start` is `kZeros`, `out` itself, or a bias: one row, with a stride of 0.
inline void multiply_panels(Rows out, Words start, Words a, const Panels& b, int64_t rows,
                            int64_t depth, int64_t columns, Upcoming&& upcoming = {}) {
  // NOLINTNEXTLINE(misc-redundant-expression): the two differ on some instruction sets
  const auto& tiles = b.pairs ? kTiles<kCanMultiplyPairs> : kTiles<false>;
  const int64_t words = words_for(depth, b.pairs);
  // Six rows of a stay in the L1 cache while the panels stream past them from L2.
  for (int64_t r = 0; r < rows; r += kTileRows) {
    for (int64_t c = 0; c < columns; c += kPanelWidth) {
      const int64_t width = lesser(kPanelWidth, columns - c);
      tiles[ceil_div(width, kLanes) - 1](out.from(r, c), start.from(r, c), a.from(r, 0), b.panel(c),
                                         lesser(kTileRows, rows - r), words, width,
                                         upcoming.take(words));
    }
  }
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
