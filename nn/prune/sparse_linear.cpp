#include "nn/prune/sparse_linear.h"

#include <climits>

#include "autograd/graph.h"
#include "autograd/ops.h"
#include "kernels/sparse/sparse.h"
#include "nn/packing.h"
#include "nn/state.h"
#include "tensor/floats.h"

namespace wick::nn::prune {

SparseLinear::SparseLinear(const Linear& dense) : FrozenLinear(dense, "a sparse layer") {
  const NoGrad no_grad;
  const Tensor weight = dense.weight();
  check(weight.numel() <= INT_MAX, "a sparse layer can have up to {} weights", INT_MAX);
  for (const auto& [name, x] : to_sparse_tensors("weight", weight))
    add_buffer(name, wick::to(x, weight.device()));
  pack();
}

Tensor SparseLinear::weight() const {
  Tensor dense = without_sparse_tensors(state_dict()).at("weight");
  check(dense.shape() == weight_shape(), "a sparse weight of shape {} must be {}", dense.shape(),
        weight_shape());
  return wick::to(dense, device());
}

void SparseLinear::pack() {
  const std::vector<float> matrix = as_matrix(SparseLinear::weight()).to_vector();
  std::vector<int32_t> starts = {0};
  std::vector<int32_t> columns;
  std::vector<float> values;
  for (int64_t output = 0; output < outputs(); ++output) {
    for (int32_t input = 0; input < inputs(); ++input) {
      const float value = matrix[output * inputs() + input];
      if (value == 0) continue;
      columns.push_back(input);
      values.push_back(value);
    }
    starts.push_back(static_cast<int32_t>(values.size()));
  }
  starts_ = wick::to(tensor(starts), device());
  columns_ = wick::to(tensor(columns), device());
  values_ = wick::to(tensor(values), device());
}

Tensor SparseLinear::infer(const Tensor& x, Activation activation) {
  const Tensor in = contiguous(x);
  const Tensor out = empty_result(x.shape());
  kernels::sparse_linear(
      x.device(), {mutable_floats_of(out), floats_of(in), x.numel() / inputs(), inputs(), outputs(),
                   values_.numel(), starts_.data<int32_t>(), columns_.data<int32_t>(),
                   values_.data<float>(), bias_or_zeros().data<float>(), activation});
  return record("sparse_linear", out);
}

void to_sparse(Module& model, double least_sparsity) {
  const NoGrad no_grad;
  for (const auto& [name, child] : model.named_modules()) {
    const auto* dense = child->as<Linear>();
    if (dense != nullptr && count_parameters(dense->weight()).sparsity() >= least_sparsity)
      child->module = std::make_unique<SparseLinear>(*dense);
  }
}

void to_dense(Module& model) {
  for (const auto& [name, child] : model.named_modules()) {
    if (const auto* sparse = child->as<SparseLinear>())
      child->module = std::make_unique<Linear>(sparse->weight(), sparse->bias());
  }
}

}  // namespace wick::nn::prune
