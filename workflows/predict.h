#pragma once

#include <string>

#include "workflows/model.h"

namespace wick {

/// A classifier's logits [examples, classes]. A text that is longer than the model's positions is
/// read in windows that overlap by half, and gets the mean of their logits, by their lengths.
Tensor classify(const Model& model, const Inputs& inputs);

struct Prediction {
  std::string label;
  double probability;
};

/// The likeliest class of each row of `logits`.
std::vector<Prediction> predictions_of(const Model& model, const Tensor& logits);

/// An SVG picture of `text` for each layer, with every piece shaded by the attention that it gets,
/// over all heads and queries. Of a long text it shows the head and the tail.
std::string attention_picture(const Model& model, const std::string& text);

}  // namespace wick
