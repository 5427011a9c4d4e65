// Lays the factors of a product out as the tiles of cpu_tiles.h read them.
//
// A tile works on 32-bit words. A word is one float, or, where the processor can multiply bf16,
// a pair of those from neighbouring depths: one instruction then does twice the work. Elsewhere
// bf16 is widened here, once, and the tile never sees it.
#if defined(WICK_CPU_PACK_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WICK_CPU_PACK_H
#undef WICK_CPU_PACK_H
#else
#define WICK_CPU_PACK_H
#endif

#include "kernels/runtime/cpu/simd.h"

HWY_BEFORE_NAMESPACE();
namespace wick::kernels::cpu::HWY_NAMESPACE {

constexpr bool kCanMultiplyPairs = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_ZEN4;

/// Whether a product of arrays like this one works on pairs.
HWY_INLINE bool uses_pairs(Floats factor) { return kCanMultiplyPairs && factor.is_bf16; }

HWY_INLINE int64_t words_for(int64_t depth, bool pairs) { return pairs ? (depth + 1) / 2 : depth; }

/// A matrix of words to read.
using Words = MatrixOf<const float*>;

/// Rows of words to write to, `stride` apart.
struct Rows {
  float* data;
  int64_t stride;

  float* operator[](int64_t row) const { return data + row * stride; }
  Rows from(int64_t row, int64_t column) const { return {data + row * stride + column, stride}; }
  Words words() const { return {data, stride}; }
  Matrix matrix() const { return {data, stride}; }
};

/// Which two elements of a matrix share a word.
enum class Pairing { none, side_by_side, one_above_other };

/// Reads a matrix with contiguous rows as words. Past its edges there are zeros.
template <Pairing kPairing>
struct WordReader {
  Matrix matrix;
  int64_t rows, columns;

  int64_t word_rows() const { return words_for(rows, kPairing == Pairing::one_above_other); }
  int64_t word_columns() const { return words_for(columns, kPairing == Pairing::side_by_side); }

  HWY_INLINE Floats row_start(int64_t word_row) const {
    return matrix.at(kPairing == Pairing::one_above_other ? 2 * word_row : word_row, 0);
  }

  HWY_INLINE Real load(int64_t word_row, Chunk at) const {
    const Floats row = row_start(word_row);
    if constexpr (kPairing == Pairing::none) {
      return at.load(row);
    } else if constexpr (kPairing == Pairing::side_by_side) {
      return hn::BitCast(kFloats, load_halves(row + 2 * at.start, columns - 2 * at.start));
    } else {
      const Real below = 2 * word_row + 1 < rows ? at.load(row + matrix.row_stride) : 0;
      return pair_up(at.load(row), below, row.is_bf16);
    }
  }

 private:
  using HalfTag = hn::Repartition<hwy::bfloat16_t, FloatTag>;

  HWY_INLINE static hn::Vec<HalfTag> load_halves(Floats from, int64_t count) {
    const HalfTag halves;
    if (!from.is_bf16) {
      const Real second = count > kLanes ? Chunk{kLanes, count - kLanes}.load(from) : 0;
      return hn::OrderedDemote2To(halves, Chunk{0, count}.load(from).lanes, second.lanes);
    }
    return load_some(halves, from.address, count);
  }

  HWY_INLINE static Real pair_up(Real first, Real second, bool are_rounded) {
    const hn::RebindToUnsigned<FloatTag> words;
    const auto bits = [&](Real x) HWY_ATTR {
      return hn::BitCast(words, are_rounded ? x.lanes : hn::PromoteTo(kFloats, to_bf16(x)));
    };
    return hn::BitCast(kFloats, hn::Or(hn::ShiftRight<16>(bits(first)), bits(second)));
  }
};

template <Pairing kPairing>
void copy_words(Rows to, WordReader<kPairing> from) {
  for (int64_t r = 0; r < from.word_rows(); ++r) {
    for (const Chunk at : Chunks{from.word_columns()})
      Chunk{at.start}.store(to[r], from.load(r, at));
  }
}

template <Pairing kPairing>
void transpose_words(Rows to, WordReader<kPairing> from) {
  for (int64_t r = 0; r < from.word_rows(); r += kLanes) {
    for (const Chunk at : Chunks{from.word_columns()}) {
      hn::Vec<FloatTag> square[kLanes];
#pragma GCC unroll 16
      for (int64_t i = 0; i < kLanes; ++i)
        square[i] = r + i < from.word_rows() ? from.load(r + i, at).lanes : hn::Zero(kFloats);
      transpose_square(kFloats, square);
#pragma GCC unroll 16
      for (int64_t i = 0; i < kLanes; ++i) {
        if (i < at.count) Chunk{r}.store(to[at.start + i], square[i]);
      }
    }
  }
}

template <Pairing kPairing, Pairing kWhenTransposed>
void pack_as(Rows to, Matrix from, int64_t rows, int64_t columns) {
  from.column_stride == 1
      ? copy_words<kPairing>(to, {from, rows, columns})
      : transpose_words<kWhenTransposed>(to, {from.transposed(), columns, rows});
}

/// Copies `from` [rows, columns] into rows of words, each filled up to whole vectors with zeros.
inline void pack_rows(Rows to, Matrix from, int64_t rows, int64_t columns, Pairing pairing) {
  if constexpr (kCanMultiplyPairs) {
    if (pairing == Pairing::side_by_side)
      return pack_as<Pairing::side_by_side, Pairing::one_above_other>(to, from, rows, columns);
    if (pairing == Pairing::one_above_other)
      return pack_as<Pairing::one_above_other, Pairing::side_by_side>(to, from, rows, columns);
  }
  pack_as<Pairing::none, Pairing::none>(to, from, rows, columns);
}

/// The left factor [rows, depth] as rows of words: itself if it is that already, else in `room`.
inline Words left_factor(Matrix a, int64_t rows, int64_t depth, bool pairs, float* room) {
  if (a.column_stride == 1 && a.data.is_bf16 == pairs) {
    if (!pairs) return {a.data.f32(), a.row_stride};
    if (depth % 2 == 0 && a.row_stride % 2 == 0 && a.data.is_aligned(sizeof(float)))
      return {a.data.f32(), a.row_stride / 2};
  }
  const Rows packed{room, round_up(words_for(depth, pairs), kLanes)};
  pack_rows(packed, a, rows, depth, pairs ? Pairing::side_by_side : Pairing::none);
  return packed.words();
}

}  // namespace wick::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
