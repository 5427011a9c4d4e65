#include "nn/convolution.h"

#include "autograd/ops/shape.h"

namespace wick::nn {
namespace {

std::unique_ptr<Module> make_linear(int64_t channels, int64_t outputs, int64_t size,
                                    bool with_bias) {
  check(size > 0, "Conv2d: needs a positive size, not {}", size);
  const Linear flat(channels * size * size, outputs, with_bias);
  return std::make_unique<Linear>(reshape(flat.weight().detach(), {outputs, channels, size, size}),
                                  flat.bias());
}

}  // namespace

Conv2d::Conv2d(int64_t channels, int64_t outputs, int64_t size, ConvOptions options, bool with_bias)
    : channels_(channels),
      size_(size),
      options_(options),
      linear_(add_module_in_own_name(make_linear(channels, outputs, size, with_bias))) {}

Tensor Conv2d::apply(const Tensor& x, Activation activation) {
  check(x.rank() == 4 && x.size(1) == channels_,
        "Conv2d: takes images [batch, {}, height, width], not {}", channels_, x.shape());
  const Tensor patches = patches_of(x, size_, options_);
  return permute(linear_.as<LinearLayer>()->apply(patches, activation), {0, 3, 1, 2});
}

}  // namespace wick::nn
