#include "nn/frozen_linear.h"

#include "autograd/graph.h"
#include "tensor/autocast.h"
#include "tensor/floats.h"

namespace wick::nn {

FrozenLinear::FrozenLinear(const Linear& dense, const char* kind)
    : FrozenLinear(dense.weight().shape(), dense.bias(), kind) {}

FrozenLinear::FrozenLinear(const Shape& weight_shape, const Tensor& bias, const char* kind)
    : kind_(kind), weight_shape_(weight_shape), inputs_(weight_shape_.without(0).numel()) {
  if (!bias.defined()) return;
  check(bias.shape() == Shape{outputs()}, "{}: a bias of shape {} does not fit a weight of {}",
        kind, bias.shape(), weight_shape);
  bias_ = add_buffer("bias", raw::clone(raw::to(bias.detach(), DType::f32)));
}

Tensor FrozenLinear::apply(const Tensor& x, Activation activation) {
  check_input(x);
  Tensor out = infer(x.detach(), activation);
  if (!is_tracked(x)) return out;
  return record(
      kind_, out, wrt(x, [kind = kind_](const Tensor& /*grad*/) -> Tensor {
        fail("{} has no gradient: train the dense float model, and compress it afterwards", kind);
      }));
}

const Tensor& FrozenLinear::bias_or_zeros() const {
  if (bias_.defined()) return bias_;
  if (!zeros_.defined() || zeros_.device() != device())
    zeros_ = zeros({outputs()}, {.device = device()});
  return zeros_;
}

void FrozenLinear::check_input(const Tensor& x) const {
  check(x.rank() > 0 && x.size(-1) == inputs_,
        "{}: an input of shape {} does not end in {} features", kind_, x.shape(), inputs_);
  check_f32_or_bf16(kind_, "input", x);
  check_same_device(kind_, x, bias_or_zeros());
}

Tensor FrozenLinear::empty_result(const Shape& input) const {
  const Tensor& like = bias_or_zeros();
  return Tensor::empty(input.with(input.rank() - 1, outputs()),
                       {Autocast::dtype_for(like), like.device()});
}

}  // namespace wick::nn
