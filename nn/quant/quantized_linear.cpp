#include "nn/quant/quantized_linear.h"

#include <cmath>

#include "autograd/finite.h"
#include "autograd/graph.h"
#include "autograd/ops.h"
#include "tensor/floats.h"

namespace wick::nn::quant {
namespace {

using kernels::Int8Linear;

CodedRows empty_codes(const Shape& shape, Device device) {
  const int64_t length = shape[shape.rank() - 1];
  return {Tensor::empty({shape.numel() / length, kernels::CodeRows::row_bytes(length)},
                        {DType::u8, device}),
          shape};
}

}  // namespace

kernels::CodeRows CodedRows::for_kernel() const {
  return {static_cast<uint8_t*>(bytes.mutable_address()), shape[shape.rank() - 1]};
}

QuantizedLinear::QuantizedLinear(const Linear& dense, const Quantizer& input, bool per_channel)
    : FrozenLinear(dense, "an int8 layer") {
  const NoGrad no_grad;
  const Tensor weight = as_matrix(dense.weight());
  const Device device = weight.device();
  check(inputs() <= Int8Linear::kMaxInputs, "an int8 layer takes at most {} inputs, not {}",
        Int8Linear::kMaxInputs, inputs());

  MinMaxObserver observer({.range = kInt8Codes, .symmetric = true, .per_channel = per_channel});
  observer.observe(weight);
  weight_scale_ = add_buffer(
      "weight_scale", clone(wick::to(expand(observer.quantizer().scale, {outputs()}), device)));
  const Tensor codes = quantize_codes(weight, unsqueeze(weight_scale_, 1), 0, kInt8Codes);
  weight_ = add_buffer("weight", from_matrix(wick::to(codes, DType::i8), weight_shape()));
  if (input.scale.defined()) {
    input_scale_ = add_buffer("input_scale", clone(wick::to(input.scale, device)));
    input_zero_point_ = add_buffer("input_zero_point",
                                   clone(wick::to(wick::to(input.zero_point, DType::i32), device)));
  }
  pack();
}

Tensor QuantizedLinear::weight() const {
  return from_matrix(as_matrix(weight_) * unsqueeze(weight_scale_, 1), weight_shape());
}

void QuantizedLinear::pack() {
  if (!is_dynamic()) {
    input_ = {input_scale_.item(), input_zero_point_.item<int>()};
    check(std::isnormal(input_.scale) && input_.scale > 0 && input_.zero_point >= 0 &&
              input_.zero_point <= 255,
          "an int8 layer needs a positive input_scale and an input_zero_point of 0 to 255, not {} "
          "and {}",
          input_.scale, input_.zero_point);
  }
  check(is_finite(weight_scale_ * input_.scale) && is_finite(bias_or_zeros()),
        "an int8 layer's scales and bias must be finite");

  const Tensor matrix = as_matrix(weight_);
  const int64_t panels = ceil_div(outputs(), Int8Linear::kPanel);
  const int64_t quads = ceil_div(inputs(), Int8Linear::kQuad);
  const Tensor padded =
      zeros({panels * Int8Linear::kPanel, quads * Int8Linear::kQuad}, matrix.options());
  assign(slice(slice(padded, 0, 0, outputs()), 1, 0, inputs()), matrix);
  packed_weight_ = contiguous(
      transpose(reshape(padded, {panels, Int8Linear::kPanel, quads, Int8Linear::kQuad}), 1, 2));
  weight_sums_ = wick::to(sum(matrix, 1), DType::i32);
  requantization_.output_scale = 0;
}

CodedRows QuantizedLinear::encode(const Tensor& x) const {
  check_input(x);
  const Tensor in = raw::contiguous(x);
  CodedRows codes = empty_codes(x.shape(), x.device());
  kernels::quantize_rows(
      x.device(), {codes.for_kernel(), floats_of(in), codes.bytes.size(0), is_dynamic(), input_});
  return codes;
}

Int8Linear QuantizedLinear::job_for(const CodedRows& x, Activation activation) const {
  check(x.shape[x.shape.rank() - 1] == inputs(),
        "an int8 layer: an input of shape {} does not end in {} features", x.shape, inputs());
  check_same_device("an int8 layer", x.bytes, weight_);
  return {.in = x.for_kernel(),
          .rows = x.bytes.size(0),
          .outputs = outputs(),
          .weights = packed_weight_.data<int8_t>(),
          .weight_sums = weight_sums_.data<int32_t>(),
          .scales = weight_scale_.data<float>(),
          .bias = bias_or_zeros().data<float>(),
          .activation = activation};
}

Tensor QuantizedLinear::apply(const CodedRows& x, Activation activation) const {
  const Tensor out = empty_result(x.shape);
  Int8Linear job = job_for(x, activation);
  job.out = mutable_floats_of(out);
  kernels::int8_linear(out.device(), job);
  return record("int8_linear", out);
}

CodedRows QuantizedLinear::apply_for(const QuantizedLinear& next, const CodedRows& x,
                                     Activation activation) {
  check(!is_dynamic() && !next.is_dynamic(), "a dynamic int8 layer takes and returns floats");
  if (requantization_.output_scale != next.input_.scale) {
    // A weight that is all zeros may have a scale of 0. The bias must still get through.
    const Tensor step_of_sum = where(weight_scale_ == 0, 1e-12, weight_scale_) * input_.scale;
    requantization_ = {next.input_.scale, step_of_sum / next.input_.scale,
                       bias_or_zeros() / step_of_sum};
  }
  CodedRows out = empty_codes(x.shape.with(x.shape.rank() - 1, outputs()), x.bytes.device());
  Int8Linear job = job_for(x, activation);
  job.out_codes = out.for_kernel();
  job.out_coding = next.input_;
  job.scales = requantization_.scales.data<float>();
  job.bias = requantization_.bias.data<float>();
  kernels::int8_linear(x.bytes.device(), job);
  return out;
}

}  // namespace wick::nn::quant
