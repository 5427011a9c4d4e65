#include "nn/linear.h"

#include <cmath>

#include "autograd/ops/arithmetic.h"
#include "autograd/ops/convolution.h"
#include "autograd/ops/matmul.h"
#include "nn/without_weights.h"
#include "tensor/random.h"

namespace wick::nn {
namespace {

Tensor uniform(const Shape& shape, double bound) {
  if (WithoutWeights::is_active()) return WithoutWeights::placeholder(shape);
  return (2 * rand(shape) - 1) * bound;
}

}  // namespace

Linear::Linear(int64_t inputs, int64_t outputs, bool with_bias) {
  check(inputs > 0 && outputs > 0, "Linear: needs positive sizes, not {} and {}", inputs, outputs);
  const double bound = 1 / std::sqrt(inputs);
  weight_ = add_parameter("weight", uniform({outputs, inputs}, bound));
  if (with_bias) bias_ = add_parameter("bias", uniform({outputs}, bound));
}

Linear::Linear(const Tensor& weight, const Tensor& bias, const std::string& weight_name)
    : weight_(add_parameter(weight_name, weight)),
      bias_(bias.defined() ? add_parameter("bias", bias) : bias) {}

Tensor Linear::apply(const Tensor& x, Activation activation) {
  return linear(x, as_matrix(weight()), bias_, activation);
}

}  // namespace wick::nn
