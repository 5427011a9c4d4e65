#pragma once

#include "kernels/attention/attention.h"
#include "kernels/matmul/padded_tile.h"

// How the attention kernels divide their work. A block owns some tokens of one head, 16 per warp,
// and walks over the sequence's other tokens a tile at a time. Both lie in shared memory.
namespace wick::kernels::WICK_GPU {

constexpr int kTokensPerWarp = 16;

/// The sizes for one kind of core and heads of up to kSize. All fit the 64 KB of a T4.
template <class Cores, int kSize>
struct Tiling {
  using Element = typename Cores::Element;
  static constexpr int kRowBytes = kSize * sizeof(Element);
  static constexpr int kWarps = kRowBytes > 256 ? 2 : 4;
  static constexpr int kOwn = kWarps * kTokensPerWarp;  ///< tokens of the block
  static constexpr int kOthers = 8192 / kRowBytes;      ///< tokens of a tile: 16 to 64

  using Scores = WarpTile<kOthers>;
  using Vectors = WarpTile<kSize>;

  /// One head's vectors of kRows tokens.
  template <int kRows>
  struct Tile : PaddedTile<Element, kRows, kSize> {
    /// The whole block starts to copy `count` rows, and makes the others zero.
    __device__ __forceinline__ void load(Matrix from, int64_t count, int size) {
      PaddedTile<Element, kRows, kSize>::template load<kWarps>(from, count, size,
                                                               round_up(size, Cores::kGrain));
    }
  };
  using Own = Tile<kOwn>;
  static constexpr int kStride = Own::kStride;
  using Others = Tile<kOthers>;

  /// The dot products of the warp's tokens with the tile's.
  static __device__ __forceinline__ Scores dots(const Own& own, const Others& others, int size) {
    Scores scores;
    Cores::template add_dots<kStride>(scores, own.rows[threadIdx.y * kTokensPerWarp],
                                      others.rows[0], size);
    return scores;
  }

  /// sums += weights times the tile's vectors.
  static __device__ __forceinline__ void mix(Vectors& sums, const Scores& weights,
                                             const Others& others, int size) {
    Cores::template add_rows<kStride>(sums, weights, others.rows[0], size);
  }
};

/// The block's and the warp's tokens and head.
struct Place {
  int head;
  int64_t first_token;  // of the sequence
  int length;
  int block_position, warp_position;  // of their first tokens in it

  __device__ Place(const AttentionInput& in, int heads) {
    const unsigned own = blockDim.y * kTokensPerWarp;
    const unsigned blocks_per_head = (static_cast<unsigned>(in.longest) + own - 1) / own;
    const unsigned sequence = blockIdx.x / blocks_per_head / heads;
    head = static_cast<int>(blockIdx.x / blocks_per_head % heads);
    first_token = in.offsets[sequence];
    length = static_cast<int>(in.offsets[sequence + 1] - first_token);
    block_position = static_cast<int>(blockIdx.x % blocks_per_head * own);
    warp_position = static_cast<int>(block_position + threadIdx.y * kTokensPerWarp);
  }

  /// A warp past the sequence's end has no tokens, but still helps to load and meets the barriers.
  __device__ bool has_tokens() const { return warp_position < length; }
  /// Of the lane's upper or lower row.
  __device__ int position(int half) const { return warp_position + WarpTile<8>::row(half); }

  template <class Tile>
  __device__ void load_own(Tile& tile, const AttentionInput& in, Matrix from) const {
    tile.load(in.vectors(from, first_token + block_position, head), length - block_position,
              in.head_size);
  }

  template <class Vectors>
  __device__ void store_own(const Vectors& vectors, const AttentionInput& in,
                            MutableMatrix to) const {
    vectors.store(in.vectors(to, first_token + warp_position, head), length - warp_position,
                  in.head_size);
  }
};

}  // namespace wick::kernels::WICK_GPU
