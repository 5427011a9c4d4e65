#pragma once

#include <optional>

#include "tensor/map.h"

// Ops that slide a square window over f32 or bf16 images [batch, channels, height, width]. Their
// results have that order of axes too, but lie in memory with the channels last, which is how the
// next such op wants them.
namespace wick {

struct ConvOptions {
  int64_t stride = 1;
  int64_t padding = 0;  ///< pixels of zeros around the image
};

/// [batch, down, across, size * size * channels]: the pixels under each window, row by row.
Tensor patches_of(const Tensor& images, int64_t size, ConvOptions options = {});

/// A convolution's weight [outputs, channels, size, size] as the matrix [outputs, inputs] for such
/// patches. A matrix stays as it is. `from_matrix` goes back to `shape`.
Tensor as_matrix(const Tensor& weight);
Tensor from_matrix(const Tensor& matrix, const Shape& shape);

/// [batch, outputs, down, across], for that `weight`, and `bias` [outputs] or none.
Tensor conv2d(const Tensor& images, const Tensor& weight, const Tensor& bias = {},
              ConvOptions options = {});

struct PoolOptions {
  std::optional<int64_t> stride = {};  ///< by default the size, so that windows do not overlap
  int64_t padding = 0;                 ///< at most half the size
};

/// The largest value of each window, channel by channel. Of equals, the first gets the gradient.
Tensor max_pool2d(const Tensor& images, int64_t size, PoolOptions options = {});

/// The mean. The padding counts, as zeros.
Tensor avg_pool2d(const Tensor& images, int64_t size, PoolOptions options = {});

}  // namespace wick
