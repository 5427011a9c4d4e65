#pragma once

#include "kernels/runtime/quad.h"
#ifdef __CUDACC__
#include "kernels/runtime/cuda/mma.h"
#else
#include "kernels/runtime/sim/mma.h"
#endif

// Small products that one warp does by itself, on plain cores or on tensor cores. Both keep the
// result in the same registers, so a kernel that is built from them is written once.
namespace wick::kernels::WICK_GPU {

/// The transpose of 16 x 16 in shared memory: each quarter turns, and two change places.
__device__ __forceinline__ Fragment load_transposed(const BFloat16* shared, int stride) {
  const Fragment turned = load_fragment<true>(shared, stride);
  return {{turned.words[0], turned.words[2], turned.words[1], turned.words[3]}};
}

/// A matrix [16, kColumns] in the registers of a warp, laid out as tensor cores want it. A lane has
/// two rows, and of each eight columns two. Four neighbouring lanes share a row.
template <int kColumns>
struct WarpTile {
  float values[kColumns / 8][4] = {};

  /// The lane's upper row for `half` 0, and its lower for 1.
  static __device__ __forceinline__ int row(int half) { return threadIdx.x / 4 + 8 * half; }
  /// The column of `values[eight][i]`.
  static __device__ __forceinline__ int column(int eight, int i) {
    return 8 * eight + threadIdx.x % 4 * 2 + i % 2;
  }

  /// Calls `visit(half, column, value, the values of others...)` for each of the lane's elements.
  template <class Visit, class... Others>
  __device__ __forceinline__ void for_each(Visit visit, Others&... others) {
#pragma unroll
    for (int eight = 0; eight < kColumns / 8; ++eight) {
#pragma unroll
      for (int i = 0; i < 4; ++i)
        visit(i / 2, column(eight, i), values[eight][i], others.values[eight][i]...);
    }
  }

  /// On tensor cores: the 16 columns from `first` += a b', for two fragments of 16 x 16.
  __device__ __forceinline__ void add_product(int first, const Fragment& a, const Fragment& b) {
    multiply_fragments(values[first / 8], a, b.words[0], b.words[2]);
    multiply_fragments(values[first / 8 + 1], a, b.words[1], b.words[3]);
  }

  /// Writes the first `rows` and `columns`. Neighbouring lanes trade halves first, so that each
  /// has four elements of one row.
  __device__ __forceinline__ void store(MutableMatrix to, int64_t rows, int columns) const {
    const int half = threadIdx.x % 2;
#pragma unroll
    for (int eight = 0; eight < kColumns / 8; ++eight) {
      if (8 * eight >= columns) break;
      const float(&own)[4] = values[eight];
      const float first = __shfl_xor_sync(kAllLanes, half == 0 ? own[2] : own[0], 1);
      const float second = __shfl_xor_sync(kAllLanes, half == 0 ? own[3] : own[1], 1);
      const Quad quad =
          half == 0 ? Quad{{own[0], own[1], first, second}} : Quad{{first, second, own[2], own[3]}};
      const int start = column(eight, 0) - 2 * half;
      if (row(half) < rows) quad.store(to.at(row(half), start), columns - start);
    }
  }
};

/// Combines the values of the four lanes that share a row of a WarpTile.
template <class Combine>
__device__ __forceinline__ float across_row(float value, Combine combine) {
  value = combine(value, __shfl_xor_sync(kAllLanes, value, 1));
  return combine(value, __shfl_xor_sync(kAllLanes, value, 2));
}

// Each kind of core has two functions. Their matrices lie in shared memory, in rows that are
// kStride apart and have zeros from `size` up to a multiple of kGrain.
//

//   add_dots     sums[i, j] += the dot product of row i of `a` and row j of `b`
//   add_rows     sums[i, :] += weights[i, j] times row j of `rows`, for every j

/// Any GPU, in f32. bf16 is widened on its way to shared memory.
struct PlainCores {
  using Element = float;
  static constexpr int kGrain = 8;

  template <int kStride, int kColumns>
  static __device__ __forceinline__ void add_dots(WarpTile<kColumns>& sums, const float* a,
                                                  const float* b, int size) {
    const auto four = [](const float* at) { return *reinterpret_cast<const float4*>(at); };
    for (int k = 0; k < size; k += 4) {
      const float4 left[2] = {four(a + sums.row(0) * kStride + k),
                              four(a + sums.row(1) * kStride + k)};
#pragma unroll
      for (int j = 0; j < kColumns / 4; ++j) {
        const float4 right = four(b + sums.column(j / 2, j) * kStride + k);
#pragma unroll
        for (int half = 0; half < 2; ++half) {
          float& sum = sums.values[j / 2][2 * half + j % 2];
          sum = sum + left[half].x * right.x + left[half].y * right.y + left[half].z * right.z +
                left[half].w * right.w;
        }
      }
    }
  }

  template <int kStride, int kColumns, int kRows>
  static __device__ __forceinline__ void add_rows(WarpTile<kColumns>& sums,
                                                  const WarpTile<kRows>& weights, const float* rows,
                                                  int size) {
    for (int owner = 0; owner < 4; ++owner) {  // each of a row's four lanes has some of its weights
#pragma unroll
      for (int j = 0; j < kRows / 4; ++j) {
        const float upper = __shfl_sync(kAllLanes, weights.values[j / 2][j % 2], owner, 4);
        const float lower = __shfl_sync(kAllLanes, weights.values[j / 2][j % 2 + 2], owner, 4);
        const float* row = rows + (j / 2 * 8 + owner * 2 + j % 2) * kStride;
#pragma unroll
        for (int eight = 0; eight < kColumns / 8; ++eight) {
          if (8 * eight >= size) break;
          const float2 two = *reinterpret_cast<const float2*>(row + sums.column(eight, 0));
          sums.values[eight][0] += upper * two.x;
          sums.values[eight][1] += upper * two.y;
          sums.values[eight][2] += lower * two.x;
          sums.values[eight][3] += lower * two.y;
        }
      }
    }
  }
};

/// bf16 factors with f32 sums, 16 x 8 x 16 multiplications per instruction.
struct TensorCores {
  using Element = BFloat16;
  static constexpr int kGrain = 16;

  static bool can_multiply(Floats factor) {
    return factor.is_bf16 && uses_tensor_cores(kDevice) && has_bf16_instructions();
  }

  template <int kStride, int kColumns>
  static __device__ __forceinline__ void add_dots(WarpTile<kColumns>& sums, const BFloat16* a,
                                                  const BFloat16* b, int size) {
    for (int k = 0; k < size; k += 16) {
      const Fragment left = load_fragment<false>(a + k, kStride);
#pragma unroll
      for (int j = 0; j < kColumns; j += 16)
        sums.add_product(j, left, load_fragment<false>(b + j * kStride + k, kStride));
    }
  }

  // A result lies in the registers just as a left factor must, so the weights only need rounding.
  template <int kStride, int kColumns, int kRows>
  static __device__ __forceinline__ void add_rows(WarpTile<kColumns>& sums,
                                                  const WarpTile<kRows>& weights,
                                                  const BFloat16* rows, int size) {
#pragma unroll
    for (int j = 0; j < kRows; j += 16) {
      const float(&first)[4] = weights.values[j / 8];
      const float(&second)[4] = weights.values[j / 8 + 1];
      const Fragment left{{bf16_pair(first[0], first[1]), bf16_pair(first[2], first[3]),
                           bf16_pair(second[0], second[1]), bf16_pair(second[2], second[3])}};
#pragma unroll
      for (int c = 0; c < kColumns; c += 16) {
        if (c >= size) break;
        sums.add_product(c, left, load_transposed(rows + j * kStride + c, kStride));
      }
    }
  }
};

}  // namespace wick::kernels::WICK_GPU
