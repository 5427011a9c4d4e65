#pragma once

#include "kernels/runtime/half.h"
#include "kernels/runtime/sim/builtins.h"

// The twin of cuda/mma.h. Of an 8 x 8 matrix, a lane holds two neighbours in one word: the
// columns 2 * (lane % 4) and the next, of row lane / 4.
namespace wick::kernels::sim {

/// The quarters of a 16 x 16 matrix: upper left, lower left, upper right, lower right.
struct Fragment {
  uint32_t words[4];
};

/// With `kTransposed`, each quarter is transposed in its place.
template <bool kTransposed>
__forceinline__ Fragment load_fragment(const BFloat16* shared, int stride) {
  require(reinterpret_cast<uintptr_t>(shared) % 16 == 0 && stride % 8 == 0,
          "each row of a fragment must start at a multiple of 16 bytes");
  const int row = lane() / 4;
  const int column = lane() % 4 * 2;
  Fragment fragment;
  for (int quarter = 0; quarter < 4; ++quarter) {
    const BFloat16* corner = shared + (quarter % 2 * 8 * stride + quarter / 2 * 8);
    const BFloat16* first = corner + (kTransposed ? column * stride + row : row * stride + column);
    fragment.words[quarter] = first->bits | uint32_t{first[kTransposed ? stride : 1].bits} << 16;
  }
  return fragment;
}

__forceinline__ float dot_of_pairs(uint32_t a, uint32_t b) {
  return same_bits<float>(a << 16) * same_bits<float>(b << 16) +
         same_bits<float>(a & 0xFFFF0000) * same_bits<float>(b & 0xFFFF0000);
}

/// sums[16, 8] += a[16, 16] b[16, 8]. The halves of b come transposed. Of the sums, a lane holds
/// its two of the upper half and then its two of the lower.
__forceinline__ void multiply_fragments(float (&sums)[4], const Fragment& a, uint32_t b_upper,
                                        uint32_t b_lower) {
  const auto from_lane = [](uint32_t first, uint32_t second, int source) {
    return __shfl_sync(0xFFFFFFFF, first | uint64_t{second} << 32, source);
  };
  for (int pair = 0; pair < 4; ++pair) {
    const int of_row = lane() / 4 * 4 + pair;
    const int of_column = lane() % 4 * 8 + pair;
    const uint64_t rows[2] = {from_lane(a.words[0], a.words[2], of_row),
                              from_lane(a.words[1], a.words[3], of_row)};
    const uint64_t columns[2] = {from_lane(b_upper, b_lower, of_column),
                                 from_lane(b_upper, b_lower, of_column + 4)};
    for (int i = 0; i < 4; ++i) {
      sums[i] += dot_of_pairs(rows[i / 2], columns[i % 2]) +
                 dot_of_pairs(rows[i / 2] >> 32, columns[i % 2] >> 32);
    }
  }
}

/// Here a copy is done at once, so a missing `finish_copies` goes unnoticed.
__forceinline__ void start_copy(void* shared, const void* global) {
  copy_vector(shared, global, 16);
}

__forceinline__ void finish_copies() {}

inline bool has_bf16_instructions() { return true; }

}  // namespace wick::kernels::sim
