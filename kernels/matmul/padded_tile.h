#pragma once

#include "kernels/matmul/warp_tile.h"

namespace wick::kernels::WICK_GPU {

/// A matrix in shared memory, which is filled in pieces of 16 bytes.
template <class Element, int kRows, int kColumns>
struct alignas(16) PaddedTile {
  static constexpr int kPiece = 16 / sizeof(Element);
  /// One more piece moves each row on by four banks.
  static constexpr int kStride = kColumns + kPiece;

  Element rows[kRows][kStride];

  /// A block of kWarps starts to copy the corner of `from` [height, width], whose rows are
  /// contiguous, with zeros past its edges. Only the first `wanted` columns are filled.
  template <int kWarps>
  __device__ __forceinline__ void load(Matrix from, int64_t height, int64_t width, int wanted) {
    constexpr int kAcross = kColumns / kPiece;
    constexpr int kRowsAtOnce = kWarps * kWarpSize / kAcross;
    static_assert(kRows % kRowsAtOnce == 0);
    const int thread = threadIdx.y * kWarpSize + threadIdx.x;
    const int column = thread % kAcross * kPiece;
    if (column >= wanted) return;

    const Floats first = from.data + (thread / kAcross * from.row_stride + column);
    const bool fits_as_it_is = first.element_bytes() == sizeof(Element) && first.is_aligned(16) &&
                               from.row_stride % kPiece == 0 && column + kPiece <= width;
    if (fits_as_it_is) {
      const auto* elements = static_cast<const Element*>(first.address);
#pragma unroll
      for (int down = 0; down < kRows; down += kRowsAtOnce) {
        const int row = thread / kAcross + down;
        if (row < height) {
          start_copy(&rows[row][column], elements + down * from.row_stride);
        } else {
          *reinterpret_cast<int4*>(&rows[row][column]) = make_int4(0, 0, 0, 0);
        }
      }
    } else {
#pragma unroll 1
      for (int down = 0; down < kRows; down += kRowsAtOnce) {
        const int row = thread / kAcross + down;
        convert_piece(&rows[row][column], first + down * from.row_stride,
                      row < height ? width - column : 0);
      }
    }
  }

 private:
  static __device__ WICK_NO_INLINE void convert_piece(Element* to, Floats from, int64_t count) {
    for (int i = 0; i < kPiece; ++i) to[i] = Element(i < count ? from[i] : 0);
  }
};

}  // namespace wick::kernels::WICK_GPU
