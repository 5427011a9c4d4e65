#pragma once

#include "workflows/evaluate.h"
#include "workflows/model.h"

// How well a language model predicts a text, and how far its predictions are from another's.
namespace wick {

/// Each token of the `windows` after the first `given` is predicted from those before it.
Evaluation evaluate_next_tokens(nn::Module& model, const Sequences& windows, int64_t given = 1);

/// Up to about `tokens` tokens' worth of whole windows, from all over the text.
data::Dataset some_windows(const data::Dataset& windows, int64_t tokens);

struct Comparison {
  Evaluation model, reference;
  Divergence divergence;
};

/// All that one model predicts for a text, kept to compare others with. The logits would take 200
/// KB for each token. So it keeps the vectors that go into the head, and of the model, only that
/// head.
class ReferencePredictions {
 public:
  ReferencePredictions(Model reference, const Sequences& windows);

  /// `model` must have the same vocabulary.
  Comparison compare(const Model& model) const;

 private:
  Model reference_;
  Sequences windows_;
  std::vector<Tensor> features_;  // on the CPU
};

}  // namespace wick
