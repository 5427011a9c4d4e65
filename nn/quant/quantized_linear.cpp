#include "nn/quant/quantized_linear.h"

#include <cmath>

#include "autograd/finite.h"
#include "autograd/graph.h"
#include "autograd/ops.h"
#include "tensor/floats.h"

namespace wick::nn::quant {
using kernels::CodeRows;
using kernels::Int8Linear;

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

Int8Linear QuantizedLinear::job_for(CodeRows in, int64_t rows, Activation activation) const {
  return {.in = in,
          .rows = rows,
          .outputs = outputs(),
          .weights = packed_weight_.data<int8_t>(),
          .weight_sums = weight_sums_.data<int32_t>(),
          .scales = weight_scale_.data<float>(),
          .bias = bias_or_zeros().data<float>(),
          .activation = activation};
}

// Has `job` write the codes that `next` reads.
void QuantizedLinear::aim_at(const QuantizedLinear& next, Int8Linear& job) {
  check(!is_dynamic() && !next.is_dynamic(), "a dynamic int8 layer takes and returns floats");
  check(next.inputs() == outputs(), "an int8 layer of {} outputs cannot feed one of {} inputs",
        outputs(), next.inputs());
  check_same_device("an int8 layer", weight_, next.weight_);
  if (requantization_.output_scale != next.input_.scale) {
    // A weight that is all zeros may have a scale of 0. The bias must still get through.
    const Tensor step_of_sum = where(weight_scale_ == 0, 1e-12, weight_scale_) * input_.scale;
    requantization_ = {next.input_.scale, step_of_sum / next.input_.scale,
                       bias_or_zeros() / step_of_sum};
  }
  job.out_coding = next.input_;
  job.scales = requantization_.scales.data<float>();
  job.bias = requantization_.bias.data<float>();
}

Tensor QuantizedLinear::run_in_a_row(const Tensor& x, const std::vector<Stage>& stages) {
  const QuantizedLinear& first = *stages.at(0).layer;
  first.check_input(x);
  const Tensor in = raw::contiguous(x);
  const int64_t rows = x.numel() / first.inputs();

  // One block of memory holds every layer's input codes, one after another.
  int64_t row_bytes = 0;
  for (const Stage& stage : stages) row_bytes += CodeRows::row_bytes(stage.layer->inputs());
  const kernels::Buffer room(x.device(), rows * row_bytes);
  CodeRows codes{room.data<uint8_t>(), first.inputs()};

  kernels::Int8Layers all{{codes, floats_of(in), rows, first.is_dynamic(), first.input_}, {}};
  all.layers.reserve(stages.size());
  for (size_t i = 0; i < stages.size(); ++i) {
    QuantizedLinear& layer = *stages[i].layer;
    Int8Linear& job = all.layers.emplace_back(layer.job_for(codes, rows, stages[i].activation));
    if (i + 1 == stages.size()) break;
    layer.aim_at(*stages[i + 1].layer, job);
    job.out_codes = codes = {codes.codes(rows), layer.outputs()};
  }
  const Tensor out = stages.back().layer->empty_result(x.shape());
  all.layers.back().out = mutable_floats_of(out);
  kernels::int8_layers(x.device(), all);
  out.mark_computed_from(x, "int8_layers");
  return record("int8_layers", out);
}

}  // namespace wick::nn::quant
