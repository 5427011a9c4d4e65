#include "nn/quant/narrow_linear.h"

#include <bit>

#include "autograd/finite.h"
#include "autograd/graph.h"
#include "autograd/ops.h"
#include "nn/packing.h"
#include "nn/quant/observer.h"
#include "tensor/floats.h"

namespace wick::nn::quant {
namespace {

// With more rows, widening the weights once for an ordinary product is faster than for each row.
constexpr int64_t kFewRows = 4;

}  // namespace

NarrowLinear::NarrowLinear(const Linear& dense, WeightFormat format)
    : FrozenLinear(dense, "a layer with narrow weights"),
      bits_(format.bits),
      group_size_(format.group_size > 0 && bits_ < 16 ? std::min(format.group_size, inputs())
                                                      : inputs()) {
  check(bits_ == 4 || bits_ == 8 || bits_ == 16, "weights can have 4, 8 or 16 bits, not {}", bits_);
  check(format.group_size == 0 || (format.group_size >= 32 &&
                                   std::has_single_bit(static_cast<uint64_t>(format.group_size))),
        "a group's size must be a power of two from 32 on, or 0, not {}", format.group_size);
  const NoGrad no_grad;
  if (bits_ == 16) {
    stored_ = add_buffer("weight", wick::to(dense.weight(), DType::f16));
    pack();
    return;
  }

  const Tensor weight = as_matrix(dense.weight());
  const Device device = weight.device();
  const CodeRange range = bits_ == 8 ? kInt8Codes : CodeRange{-8, 7};
  MinMaxObserver observer(
      {.range = range, .symmetric = format.symmetric, .group_size = group_size_});
  observer.observe(weight);
  const Quantizer groups = observer.quantizer();
  scales_ = add_buffer("weight_scale", wick::to(groups.scale, device));
  if (!format.symmetric)
    zero_points_ = add_buffer("weight_zero_point", wick::to(groups.zero_point, device));

  const auto spread = [&](const Tensor& x) {
    return wick::to(for_each_weight(x, inputs()), device);
  };
  const Tensor codes = wick::to(
      quantize_codes(weight, spread(groups.scale), spread(groups.zero_point), range), DType::i8);
  if (bits_ == 8) {
    stored_ = add_buffer("weight", from_matrix(codes, weight_shape()));
  } else {
    stored_ = add_buffer("weight_nibbles", wick::to(to_nibbles(codes), device));
    add_buffer("weight_shape", wick::to(shape_as_tensor(weight_shape()), device));
  }
  pack();
}

void NarrowLinear::pack() {
  for (const Tensor& x : {bits_ == 16 ? stored_ : scales_, zero_points_, bias()}) {
    check(!x.defined() || is_finite(x),
          "a layer's narrow weights, their scales and its bias must be finite. f16 ends at 65504");
  }
  matrix_ = contiguous(as_matrix(stored_));
}

kernels::NarrowWeights NarrowLinear::for_kernel() const {
  const auto floats = [](const Tensor& x) { return x.defined() ? x.data<float>() : nullptr; };
  return {matrix_.address(), bits_,           outputs(),           inputs(),
          group_size_,       floats(scales_), floats(zero_points_)};
}

Tensor NarrowLinear::widened(DType dtype) const {
  Tensor wide = Tensor::empty({outputs(), inputs()}, {dtype, matrix_.device()});
  kernels::widen_weights(wide.device(), {mutable_floats_of(wide), for_kernel()});
  return wide;
}

Tensor NarrowLinear::weight() const { return from_matrix(widened(DType::f32), weight_shape()); }

Tensor NarrowLinear::infer(const Tensor& x, Activation activation) {
  const int64_t rows = x.numel() / inputs();
  if (rows > kFewRows) return linear(x, widened(Autocast::dtype_for(x)), bias(), activation);

  const Tensor in = contiguous(wick::to(x, DType::f32));
  const Tensor out = empty_result(x.shape());
  kernels::narrow_linear(x.device(), {mutable_floats_of(out), in.data<float>(), rows, for_kernel(),
                                      bias_or_zeros().data<float>(), activation});
  return record("narrow_linear", out);
}

}  // namespace wick::nn::quant
