#include "autograd/ops/norm.h"

#include "autograd/graph.h"
#include "autograd/ops/shape.h"
#include "kernels/norm/norm.h"
#include "tensor/autocast.h"
#include "tensor/floats.h"

namespace wick {
namespace {

/// Without a bias, it is RMS normalisation.
Tensor normalise(const char* name, const Tensor& x, const Tensor& weight, const Tensor& bias,
                 float epsilon) {
  const bool centred = bias.defined();
  for (const Tensor& operand : {x, weight, centred ? bias : weight}) {
    check_f32_or_bf16(name, "tensors", operand);
    check_same_device(name, x, operand);
  }
  const int64_t columns = x.size(-1);
  const int64_t rows = x.numel() / columns;
  const auto dense_f32 = [](const Tensor& any) { return contiguous(to(any.detach(), DType::f32)); };
  const Tensor in = dense_f32(x);
  const Tensor scale = dense_f32(weight);
  const Tensor shift = centred ? dense_f32(bias) : scale;
  const Tensor out = Tensor::empty(x.shape(), {Autocast::dtype_for(x), x.device()});
  const Tensor statistics = Tensor::empty({rows, 2}, in.options());
  kernels::layer_norm(
      x.device(),
      {mutable_floats_of(out), static_cast<kernels::RowStatistics*>(statistics.mutable_address()),
       in.data<float>(), scale.data<float>(), shift.data<float>(), rows, columns, epsilon,
       centred});

  // The weight and the bias get one row per group, which the engine adds up.
  const auto gradient = jointly([=, in = save(in), scale = save(scale)](const Tensor& grad) {
    const Tensor dense = contiguous(grad);
    const Shape partial{ceil_div(rows, kernels::LayerNormGradient::kRowsPerGroup), columns};
    std::vector<Tensor> results;
    for (const Shape& shape : {in->shape(), partial, partial})
      results.push_back(Tensor::empty(shape, in->options()));
    kernels::layer_norm_gradient(
        grad.device(), {results[0].mutable_data<float>(), results[1].mutable_data<float>(),
                        results[2].mutable_data<float>(), floats_of(dense), in->data<float>(),
                        static_cast<const kernels::RowStatistics*>(statistics.address()),
                        scale->data<float>(), rows, columns, centred});
    return results;
  });
  return record(name, out, wrt(x, gradient[0]), wrt(weight, gradient[1]), wrt(bias, gradient[2]));
}

}  // namespace

Tensor layer_norm(const Tensor& x, const Tensor& weight, const Tensor& bias, float epsilon) {
  check(x.rank() > 0 && x.size(-1) > 0 && weight.shape() == Shape{x.size(-1)} &&
            bias.shape() == weight.shape(),
        "layer_norm: an input of shape {} does not fit a weight of shape {} and a bias of shape {}",
        x.shape(), weight.shape(), bias.shape());
  return normalise("layer_norm", x, weight, bias, epsilon);
}

Tensor rms_norm(const Tensor& x, const Tensor& weight, float epsilon) {
  check(x.rank() > 0 && x.size(-1) > 0 && weight.shape() == Shape{x.size(-1)},
        "rms_norm: an input of shape {} does not fit a weight of shape {}", x.shape(),
        weight.shape());
  return normalise("rms_norm", x, weight, {}, epsilon);
}

}  // namespace wick
