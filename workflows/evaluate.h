#pragma once

#include <cmath>

#include "data/dataset.h"
#include "nn/module.h"

namespace wick {

/// While one lives, `model` is in eval mode. Then it is back in the mode that it had.
class EvalScope {
 public:
  explicit EvalScope(nn::Module& model) : model_(model), was_training_(model.is_training()) {
    model.eval();
  }
  ~EvalScope() { model_.train(was_training_); }
  EvalScope(const EvalScope&) = delete;
  EvalScope& operator=(const EvalScope&) = delete;

 private:
  nn::Module& model_;
  bool was_training_;
};

/// The f32 logits [examples, classes] of `model`, on the CPU. It runs batch by batch on the model's
/// device, without dropout and without gradients, and leaves the model's mode as it was.
Tensor logits_of(nn::Module& model, const Inputs& inputs);

struct Evaluation {
  int64_t examples;  ///< for a language model, the tokens that it had to predict
  double accuracy;   ///< 0 to 1
  double loss;       ///< the mean cross-entropy

  /// Among how many equally likely choices a guess would be as good.
  double perplexity() const { return std::exp(loss); }
};

/// A data set without labels is for a language model.
Evaluation evaluate(nn::Module& model, const data::Dataset& dataset);
Evaluation evaluate(const Tensor& logits, const Tensor& labels);

/// How far a model's answers are from a reference's, as means over the examples.
struct Divergence {
  double kl;         ///< Kullback-Leibler: sum(p log(p / q)) with p the reference's, in nats
  double agreement;  ///< how often both have the same first choice
};
Divergence divergence(const Tensor& reference_logits, const Tensor& logits);

/// i64 [classes, classes]: how often an example of the row's class was given the column's.
Tensor confusion_matrix(const Tensor& logits, const Tensor& labels);

/// The accuracy of always answering with the commonest of `labels`.
double majority_baseline(const Tensor& labels);

}  // namespace wick
