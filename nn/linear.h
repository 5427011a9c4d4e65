#pragma once

#include "nn/module.h"
#include "tensor/map.h"

namespace wick::nn {

/// A linear layer in any form. Its kernel can apply the activation that follows it.
class LinearLayer : public Module {
 public:
  virtual Tensor apply(const Tensor& x, Activation activation) = 0;
  Tensor forward(const Tensor& x) final { return apply(x, Activation::none); }
};

/// x weight' + bias: [..., inputs] to [..., outputs].
class Linear : public LinearLayer {
 public:
  /// Weight and bias start uniform in +-1/sqrt(inputs).
  Linear(int64_t inputs, int64_t outputs, bool with_bias = true);

  /// With these tensors: [outputs, inputs] or a convolution's weight, and [outputs] or none.
  Linear(const Tensor& weight, const Tensor& bias, const std::string& weight_name = "weight");

  Tensor apply(const Tensor& x, Activation activation) override;

  /// What the input is multiplied by.
  virtual Tensor weight() const { return weight_; }
  const Tensor& bias() const { return bias_; }

 private:
  Tensor weight_;
  Tensor bias_;
};

}  // namespace wick::nn
