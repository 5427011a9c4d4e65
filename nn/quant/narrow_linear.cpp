#include "nn/quant/narrow_linear.h"

#include <algorithm>
#include <bit>

#include "autograd/finite.h"
#include "autograd/graph.h"
#include "autograd/ops.h"
#include "nn/packing.h"
#include "nn/quant/observer.h"
#include "nn/state.h"
#include "tensor/floats.h"

namespace wick::nn::quant {
namespace {

using kernels::Element;

constexpr std::array kNames = {"bias",           "weight",           "weight_bitmap",
                               "weight_nibbles", "weight_scale",     "weight_shape",
                               "weight_values",  "weight_zero_point"};

// With more rows, widening the weights once for an ordinary product is faster than for each row.
constexpr int64_t kFewRows = 4;

/// How many rows of weights to hold as floats at a time: on a CPU, what stays in its cache.
int64_t rows_at_a_time(int64_t inputs, Device device) {
  return round_up(ceil_div(device == Device::cuda ? 32 << 20 : 1 << 20, inputs), 64);
}

NamedTensors codes_of(const Tensor& matrix, WeightFormat format) {
  const int64_t inputs = matrix.size(1);
  const CodeRange range = format.bits == 8 ? kInt8Codes : CodeRange{-8, 7};
  MinMaxObserver observer(
      {.range = range,
       .symmetric = format.symmetric,
       .group_size = format.group_size > 0 ? std::min(format.group_size, inputs) : inputs});
  observer.observe(matrix);
  const auto [scale, zero_point] = observer.quantizer();
  const Tensor codes = to(quantize_codes(to(matrix, Device::cpu), for_each_weight(scale, inputs),
                                         for_each_weight(zero_point, inputs), range),
                          DType::i8);

  NamedTensors tensors = {{"weight_scale", scale}};
  if (!format.symmetric) tensors["weight_zero_point"] = zero_point;
  tensors.insert(format.bits == 8 ? std::pair("weight", codes)
                                  : std::pair("weight_nibbles", to_nibbles(codes)));
  return tensors;
}

NamedTensors with_bias(NamedTensors tensors, const Tensor& bias) {
  if (bias.defined()) tensors["bias"] = bias;
  return tensors;
}

Tensor optional(const std::string& name, const NamedTensors& tensors) {
  return tensors.contains(name) ? tensors.at(name) : Tensor();
}

Element element_of(DType dtype) {
  check(is_floating(dtype) || dtype == DType::i8, "weights cannot be {}", dtype);
  if (dtype == DType::i8) return Element::i8;
  return dtype == DType::f16 ? Element::f16 : dtype == DType::bf16 ? Element::bf16 : Element::f32;
}

/// Checks the scales and zero points, and returns how many inputs share each.
int64_t group_size_of(const NamedTensors& tensors, const kernels::NarrowWeights& w) {
  const bool are_codes = bits_of(w.element) <= 8;
  check(tensors.contains("weight_scale") == are_codes &&
            (!tensors.contains("weight_zero_point") || (are_codes && w.bitmap == nullptr)),
        "integer weights need scales and floats have none, and only dense ones have zero points");
  if (!are_codes) return w.inputs;

  const Shape& shape = tensors.at("weight_scale").shape();
  const int64_t groups = shape.rank() == 2 ? shape[1] : 0;
  const int64_t size =
      groups <= 1 ? w.inputs : std::max<int64_t>(group_size_for(w.inputs, groups), 32);
  for (const char* name : {"weight_scale", "weight_zero_point"}) {
    const Tensor x = optional(name, tensors);
    check(!x.defined() || (x.dtype() == DType::f32 && is_finite(x) &&
                           x.shape() == Shape{w.outputs, ceil_div(w.inputs, size)}),
          "{} must be finite f32, one for each row or for each group of a power of two", name);
  }
  return size;
}

}  // namespace

NamedTensors narrowed(const Tensor& weight, WeightFormat format) {
  check(format.bits == 4 || format.bits == 8 || format.bits == 16,
        "weights can have 4, 8 or 16 bits, not {}", format.bits);
  check(format.group_size == 0 || (format.group_size >= 32 &&
                                   std::has_single_bit(static_cast<uint64_t>(format.group_size))),
        "a group's size must be a power of two from 32 on, or 0, not {}", format.group_size);
  const NoGrad no_grad;
  if (format.bits == 16) {
    const Tensor halves = to(weight.detach(), DType::f16);
    check(is_finite(halves), "a layer's narrow weights must be finite. f16 ends at 65504");
    return {{"weight", halves}};
  }

  const Tensor matrix = as_matrix(weight);
  std::map<std::string, std::vector<Tensor>> parts;
  for (const Tensor& rows : split(matrix, rows_at_a_time(matrix.size(1), Device::cpu))) {
    for (const auto& [name, x] : codes_of(to(rows, DType::f32), format)) parts[name].push_back(x);
  }
  NamedTensors tensors;
  for (const auto& [name, pieces] : parts) tensors[name] = cat(pieces);
  if (format.bits == 8) tensors["weight"] = from_matrix(tensors["weight"], weight.shape());
  if (format.bits == 4) tensors["weight_shape"] = shape_as_tensor(weight.shape());
  for (auto& [name, x] : tensors) x = to(x, weight.device());
  return tensors;
}

NarrowLinear::NarrowLinear(const Linear& dense, WeightFormat format)
    : NarrowLinear(with_bias(narrowed(dense.weight(), format), dense.bias())) {}

NarrowLinear::NarrowLinear(const NamedTensors& stored)
    : FrozenLinear(weight_shape_in(stored), optional("bias", stored),
                   "a layer with narrow weights") {
  for (const auto& [name, x] : stored) {
    check(std::ranges::count(kNames, name) > 0, "a layer with narrow weights has no '{:.100}'",
          name);
    if (name != "bias") add_buffer(name, x.detach());
  }
  pack();
}

void NarrowLinear::pack() {
  const NamedTensors own = state_dict();
  kernels::NarrowWeights& w = for_kernel_;
  w = {.outputs = outputs(), .inputs = inputs()};
  if (own.contains("weight_nibbles")) {
    elements_ = checked_nibbles("weight", own);
    w.element = Element::i4;
  } else if (own.contains("weight_bitmap")) {
    check(inputs() % 8 == 0 && weight_shape().rank() == 2,
          "a sparse narrow weight must be a matrix with a multiple of 8 inputs");
    elements_ = named("weight_values", own);
    starts_ = wick::to(sparse_row_starts("weight", own), device());
    w.element = element_of(elements_.dtype());
    w.bitmap = own.at("weight_bitmap").data<uint8_t>();
    w.starts = starts_.data<int64_t>();
  } else {
    elements_ = contiguous(as_matrix(named("weight", own)));
    w.element = element_of(elements_.dtype());
  }
  w.data = elements_.address();
  w.group_size = group_size_of(own, w);
  if (own.contains("weight_scale")) w.scales = own.at("weight_scale").data<float>();
  if (own.contains("weight_zero_point")) w.zero_points = own.at("weight_zero_point").data<float>();
}

Tensor NarrowLinear::widened(int64_t first, int64_t count, DType dtype) const {
  Tensor wide = Tensor::empty({count, inputs()}, {dtype, elements_.device()});
  kernels::widen_weights(wide.device(), {mutable_floats_of(wide), for_kernel_, first, count});
  return wide;
}

Tensor NarrowLinear::weight() const {
  return from_matrix(widened(0, outputs(), DType::f32), weight_shape());
}

Tensor NarrowLinear::infer(const Tensor& x, Activation activation) {
  const int64_t rows = x.numel() / inputs();
  Tensor out = empty_result(x.shape());
  if (rows > kFewRows) {
    const int64_t step = rows_at_a_time(inputs(), x.device());
    for (int64_t first = 0; first < outputs(); first += step) {
      const int64_t end = std::min(first + step, outputs());
      assign(slice(out, -1, first, end),
             linear(x, widened(first, end - first, Autocast::dtype_for(x)),
                    bias().defined() ? slice(bias(), 0, first, end) : Tensor(), activation));
    }
    return out;
  }

  const Tensor in = contiguous(wick::to(x, DType::f32));
  kernels::narrow_linear(x.device(),
                         {mutable_floats_of(out), in.data<float>(), rows, for_kernel_,
                          bias().defined() ? bias().data<float>() : nullptr, activation});
  return record("narrow_linear", out);
}

}  // namespace wick::nn::quant
