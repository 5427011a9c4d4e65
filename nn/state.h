#pragma once

#include "tensor/tensor.h"

// Questions about a model's tensors that need no model.
namespace wick::nn {

/// Replaces each pair `X_orig` and `X_mask`, as pruning leaves them, by their product `X`, except
/// for the pairs that `keep` has too.
NamedTensors apply_masks(NamedTensors state, const NamedTensors& keep = {});

/// Copies that later training does not change.
NamedTensors snapshot(const NamedTensors& state);

/// Several states fit into one under prefixes such as "model.", and `below` takes one out again.
NamedTensors with_prefix(const std::string& prefix, const NamedTensors& state);
NamedTensors below(const std::string& prefix, const NamedTensors& state);

/// Throws, with the name, if there is no such tensor.
const Tensor& named(std::string_view name, const NamedTensors& state);

struct ParameterCount {
  int64_t parameters = 0;
  int64_t nonzero = 0;

  void operator+=(ParameterCount other) {
    parameters += other.parameters;
    nonzero += other.nonzero;
  }

  double sparsity() const {
    return parameters == 0 ? 0 : 1 - static_cast<double>(nonzero) / static_cast<double>(parameters);
  }
};

ParameterCount count_parameters(const Tensor& x);

/// Whether a tensor of this name only says what a quantized layer's codes mean.
bool is_scale_or_zero_point(const std::string& name);

/// Masks are applied, weights unpacked, and the scales and zero points of quantized layers are left
/// out, so a compressed model has as many parameters as the one that it came from.
ParameterCount count_parameters(const NamedTensors& state);

}  // namespace wick::nn
