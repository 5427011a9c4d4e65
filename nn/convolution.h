#pragma once

#include "autograd/ops/convolution.h"
#include "nn/linear.h"

// Layers for images [batch, channels, height, width].
namespace wick::nn {

/// A Linear that is applied to every patch of an image. It holds that Linear in its own name, so
/// its tensors are PyTorch's, and whatever prunes or quantizes a Linear works on it too.
class Conv2d : public LinearLayer {
 public:
  /// The weight [outputs, channels, size, size] and the bias start as those of a Linear do.
  Conv2d(int64_t channels, int64_t outputs, int64_t size, ConvOptions options = {},
         bool with_bias = true);

  Tensor apply(const Tensor& x, Activation activation) override;

  int64_t size() const { return size_; }
  ConvOptions options() const { return options_; }
  const Child& linear() const { return linear_; }

 private:
  int64_t channels_, size_;
  ConvOptions options_;
  Child& linear_;
};

class MaxPool2d : public Module {
 public:
  explicit MaxPool2d(int64_t size, PoolOptions options = {}) : size(size), options(options) {}
  Tensor forward(const Tensor& x) override { return max_pool2d(x, size, options); }

  const int64_t size;
  const PoolOptions options;
};

class AvgPool2d : public Module {
 public:
  explicit AvgPool2d(int64_t size, PoolOptions options = {}) : size(size), options(options) {}
  Tensor forward(const Tensor& x) override { return avg_pool2d(x, size, options); }

  const int64_t size;
  const PoolOptions options;
};

}  // namespace wick::nn
