#pragma once

#include "nn/module.h"
#include "tensor/map.h"

namespace wick::nn {

/// A table of vectors: i64 ids [...] to [..., width].
class Embedding : public Module {
 public:
  /// The vectors start normal with this `deviation`.
  Embedding(int64_t vocab_size, int64_t width, double deviation = 1);
  Tensor forward(const Tensor& ids) override;

  /// The table as a language model's head: the dot products of `x` [..., width] with each vector.
  Tensor logits(const Tensor& x) const;

  /// [vocab_size, width]
  const Tensor& weight() const { return weight_; }

 private:
  Tensor weight_;
};

/// Normalises the last axis, then applies a learned scale and shift.
class LayerNorm : public Module {
 public:
  explicit LayerNorm(int64_t width, float epsilon = 1e-5f);
  Tensor forward(const Tensor& x) override;

 private:
  Tensor weight_, bias_;
  float epsilon_;
};

/// Divides the last axis by its root mean square, then applies a learned scale.
class RMSNorm : public Module {
 public:
  explicit RMSNorm(int64_t width, float epsilon = 1e-5f);
  Tensor forward(const Tensor& x) override;

 private:
  Tensor weight_;
  float epsilon_;
};

/// An activation that a linear layer before it can take over.
class ActivationLayer : public Module {
 public:
  virtual Activation activation() const = 0;
};

class ReLU : public ActivationLayer {
 public:
  Activation activation() const override { return Activation::relu; }
  Tensor forward(const Tensor& x) override;
};

class GELU : public ActivationLayer {
 public:
  Activation activation() const override { return Activation::gelu; }
  Tensor forward(const Tensor& x) override;
};

/// GPT-2's approximation of GELU.
class TanhGELU : public ActivationLayer {
 public:
  Activation activation() const override { return Activation::gelu_tanh; }
  Tensor forward(const Tensor& x) override;
};

/// `dropout` while training, and nothing otherwise.
class Dropout : public Module {
 public:
  explicit Dropout(double probability = 0.5);
  Tensor forward(const Tensor& x) override;

 private:
  double probability_;
};

/// [batch, ...] to [batch, features].
class Flatten : public Module {
 public:
  Tensor forward(const Tensor& x) override;
};

}  // namespace wick::nn
