#include "nn/layers.h"

#include "autograd/ops.h"
#include "nn/quant/narrow_linear.h"
#include "nn/without_weights.h"

namespace wick::nn {

Embedding::Embedding(int64_t vocab_size, int64_t width, double deviation)
    : weight_(add_parameter("weight", WithoutWeights::is_active()
                                          ? WithoutWeights::placeholder({vocab_size, width})
                                          : randn({vocab_size, width}) * deviation)) {}

Tensor Embedding::forward(const Tensor& ids) { return embedding(ids, weight_); }

Tensor Embedding::logits(const Tensor& x) const {
  if (weight_.dtype() == DType::f32) return linear(x, weight_);
  return quant::NarrowLinear(NamedTensors{{"weight", weight_}})(x);
}

LayerNorm::LayerNorm(int64_t width, float epsilon)
    : weight_(add_parameter("weight", ones({width}))),
      bias_(add_parameter("bias", zeros({width}))),
      epsilon_(epsilon) {}

Tensor LayerNorm::forward(const Tensor& x) { return layer_norm(x, weight_, bias_, epsilon_); }

RMSNorm::RMSNorm(int64_t width, float epsilon)
    : weight_(add_parameter("weight", ones({width}))), epsilon_(epsilon) {}

Tensor RMSNorm::forward(const Tensor& x) { return rms_norm(x, weight_, epsilon_); }

Tensor ReLU::forward(const Tensor& x) { return relu(x); }

Tensor GELU::forward(const Tensor& x) { return gelu(x); }
Tensor TanhGELU::forward(const Tensor& x) { return gelu_tanh(x); }

Dropout::Dropout(double probability) : probability_(probability) {
  check(probability >= 0 && probability <= 1, "Dropout: the probability must be 0 to 1, not {}",
        probability);
}

Tensor Dropout::forward(const Tensor& x) { return is_training() ? dropout(x, probability_) : x; }

Tensor Flatten::forward(const Tensor& x) { return x.rank() == 1 ? x : flatten(x, 1); }

}  // namespace wick::nn
