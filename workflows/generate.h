#pragma once

#include <functional>
#include <vector>

#include "nn/models/lite_transformer.h"

namespace wick {

/// How to choose a token from its logits. The three apply in this order.
struct Sampling {
  double temperature = 0.8;  ///< divides the logits; 0 takes the largest
  int64_t top_k = 50;        ///< only this many of the likeliest, and their ties; 0 for all
  double top_p = 0.9;        ///< only the fewest of the likeliest that have this much probability
};

/// Draws one of the `logits` [vocab_size], with the next random stream.
int64_t sample(const Tensor& logits, Sampling sampling = {});

/// Continues `prompt` by `count` tokens, and hands each to `on_token` as it comes. When the text
/// outgrows the model's positions, the model goes on from the last half of them.
std::vector<int64_t> generate(nn::LiteLanguageModel& model, const std::vector<int64_t>& prompt,
                              int64_t count, Sampling sampling = {},
                              const std::function<void(int64_t)>& on_token = {});

}  // namespace wick
