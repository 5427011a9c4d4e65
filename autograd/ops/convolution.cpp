#include "autograd/ops/convolution.h"

#include <algorithm>

#include "autograd/graph.h"
#include "autograd/ops.h"
#include "kernels/window/window.h"
#include "tensor/floats.h"

namespace wick {
namespace {

Tensor channels_last(const Tensor& x) { return permute(x, {0, 2, 3, 1}); }
Tensor channels_first(const Tensor& x) { return permute(x, {0, 3, 1, 2}); }

kernels::Windows windows_over(const char* op, const Tensor& images, int64_t size,
                              ConvOptions options) {
  constexpr int64_t kLargest = 1 << 15;
  const auto [stride, padding] = options;
  check(images.rank() == 4, "{}: takes images [batch, channels, height, width], not {}", op,
        images.shape());
  check_f32_or_bf16(op, "images", images);
  check(size > 0 && stride > 0 && padding >= 0 && padding < size,
        "{}: the size and the stride must be positive, and the padding under the size, not {}, {} "
        "and {}",
        op, size, stride, padding);
  check(std::max({images.size(1), images.size(2), images.size(3), size, stride}) <= kLargest,
        "{}: no size may be over {}", op, kLargest);
  const int64_t shorter_side = std::min(images.size(2), images.size(3));
  check(shorter_side > 0 && shorter_side + 2 * padding >= size,
        "{}: a window of {} does not fit images of shape {}", op, size, images.shape());
  const auto narrow = [](int64_t number) { return static_cast<int>(number); };
  return {images.size(0), narrow(images.size(2)), narrow(images.size(3)), narrow(images.size(1)),
          narrow(size),   narrow(stride),         narrow(padding)};
}

ConvOptions for_pooling(const char* op, int64_t size, PoolOptions options) {
  check(2 * options.padding <= size, "{}: a padding of {} is over half the size {}", op,
        options.padding, size);
  return {options.stride.value_or(size), options.padding};
}

Tensor empty_images(const kernels::Windows& w, Device device) {
  return Tensor::empty({w.batch, w.height, w.width, w.channels}, {.device = device});
}

}  // namespace

Tensor patches_of(const Tensor& images, int64_t size, ConvOptions options) {
  const kernels::Windows w = windows_over("patches_of", images, size, options);
  const Tensor in = contiguous(channels_last(images));
  const Tensor patches = Tensor::empty({w.batch, w.down(), w.across(), w.patch_size()},
                                       {Autocast::dtype_for(in), in.device()});
  kernels::unfold(in.device(), {mutable_floats_of(patches), floats_of(in), w});
  return record("patches_of", patches, wrt(in, [w](const Tensor& grad) {
                  const Tensor dense = contiguous(grad);
                  Tensor sums = empty_images(w, grad.device());
                  kernels::fold(grad.device(), {sums.mutable_data<float>(), floats_of(dense), w});
                  return sums;
                }));
}

Tensor as_matrix(const Tensor& weight) {
  return weight.rank() == 4 ? flatten(channels_last(weight), 1) : weight;
}

Tensor from_matrix(const Tensor& matrix, const Shape& shape) {
  if (shape.rank() != 4) return matrix;
  return contiguous(channels_first(reshape(matrix, {shape[0], shape[2], shape[3], shape[1]})));
}

Tensor conv2d(const Tensor& images, const Tensor& weight, const Tensor& bias, ConvOptions options) {
  check(images.rank() == 4 && weight.rank() == 4 && weight.size(1) == images.size(1) &&
            weight.size(2) == weight.size(3),
        "conv2d: images of shape {} do not fit a weight of shape {}, which is [outputs, channels, "
        "size, size]",
        images.shape(), weight.shape());
  return channels_first(
      linear(patches_of(images, weight.size(2), options), as_matrix(weight), bias));
}

Tensor max_pool2d(const Tensor& images, int64_t size, PoolOptions options) {
  const kernels::Windows w =
      windows_over("max_pool2d", images, size, for_pooling("max_pool2d", size, options));
  const Tensor in = contiguous(channels_last(images));
  const Tensor out = Tensor::empty({w.batch, w.down(), w.across(), w.channels}, in.options());
  kernels::max_pool(in.device(), {mutable_floats_of(out), floats_of(in), w});

  const auto gradient = [w, in = save(in), out = save(out)](const Tensor& grad) {
    const Tensor dense = contiguous(grad);
    Tensor sums = empty_images(w, grad.device());
    kernels::max_pool_gradient(grad.device(), {sums.mutable_data<float>(), floats_of(dense),
                                               floats_of(*out), floats_of(*in), w});
    return sums;
  };
  return channels_first(record("max_pool2d", out, wrt(in, gradient)));
}

Tensor avg_pool2d(const Tensor& images, int64_t size, PoolOptions options) {
  const Tensor patches = patches_of(images, size, for_pooling("avg_pool2d", size, options));
  return channels_first(
      mean(reshape(patches, patches.shape().with(3, size * size).inserting(4, images.size(1))), 3));
}

}  // namespace wick
