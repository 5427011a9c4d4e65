#pragma once

#include "kernels/runtime/floats.h"
#include "kernels/runtime/kernel.h"

// A square window that slides over images [batch, height, width, channels]. With the channels
// last, one row of a window is one run of memory.
namespace wick::kernels {

struct Windows {
  int64_t batch;
  int height, width, channels;
  int size, stride, padding;

  /// How many windows fit down an image, and across it.
  WICK_HOST_DEVICE int down() const { return (height + 2 * padding - size) / stride + 1; }
  WICK_HOST_DEVICE int across() const { return (width + 2 * padding - size) / stride + 1; }
  WICK_HOST_DEVICE int64_t count() const { return batch * down() * across(); }
  WICK_HOST_DEVICE int64_t patch_size() const { return int64_t{size} * size * channels; }
  WICK_HOST_DEVICE int64_t image_size() const { return int64_t{height} * width * channels; }

  /// The first row or column of the `number`th window down or across. It may lie in the padding.
  WICK_HOST_DEVICE int edge(int number) const { return number * stride - padding; }
  WICK_HOST_DEVICE bool is_inside(int y, int x) const {
    return y >= 0 && y < height && x >= 0 && x < width;
  }
  /// Where a pixel's channels start.
  WICK_HOST_DEVICE int64_t pixel(int64_t image, int y, int x) const {
    return ((image * height + y) * width + x) * channels;
  }
};

/// Copies each window into a row of `patches` [windows, size, size, channels], with zeros for the
/// padding. A convolution is then a linear layer on those rows.
struct Unfold {
  MutableFloats patches;
  Floats images;
  Windows windows;
};
WICK_KERNEL(unfold, Unfold);

/// Its gradient: each pixel is the sum of all its copies.
struct Fold {
  float* images;
  Floats patches;
  Windows windows;
};
WICK_KERNEL(fold, Fold);

/// out[windows, channels] = the largest value in each window. NaN wins.
struct MaxPool {
  MutableFloats out;
  Floats images;
  Windows windows;
};
WICK_KERNEL(max_pool, MaxPool);

/// Each window's gradient goes to the first of its pixels that has its largest value.
struct MaxPoolGradient {
  float* grad_images;
  Floats grad, out, images;
  Windows windows;
};
WICK_KERNEL(max_pool_gradient, MaxPoolGradient);

}  // namespace wick::kernels
