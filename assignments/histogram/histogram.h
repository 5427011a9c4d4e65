#pragma once

namespace wick::assignment {

constexpr int kMostBins = 1024;

/// One histogram to make. All four pointers are in the GPU's memory, and no two arrays overlap.
///
/// Bin b holds each value x with edges[b] <= x < edges[b + 1]. The last bin also holds a value that
/// equals its upper edge. Any other value, NaN and the infinities among them, is in no bin.
struct HistogramJob {
  int* counts;          ///< [bins], a result: how many values each bin holds
  float* means;         ///< [bins], a result: their mean, or halfway between an empty bin's edges
  const float* values;  ///< [size]
  const float* edges;   ///< [bins + 1], finite, and each greater than the one before
  int size;             ///< may be 0
  int bins;             ///< 1 to kMostBins
};

// The two functions give the same results. `counts` and `means` may hold anything beforehand, or
// never have been written. `values` and `edges` are left as they are.

/// With atomic additions straight to global memory.
void histogram_global(const HistogramJob& job);

/// With a private histogram for each block, in shared memory.
void histogram_shared(const HistogramJob& job);

}  // namespace wick::assignment
