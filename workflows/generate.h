#pragma once

#include <functional>
#include <span>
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

using OnToken = std::function<void(int64_t)>;
using OnText = std::function<void(const std::string&)>;

/// A model with the keys and values of the text that it has read last.
class Reader {
 public:
  explicit Reader(nn::LanguageModel& model) : model_(model) {}

  /// The logits [vocab_size] of what follows `text`. What it starts with in common with the last
  /// text is not read again.
  Tensor next_logits(std::span<const int64_t> text);

  /// Continues `prompt` by `count` tokens, or up to one of the `stop_ids`, which is left out. When
  /// the text outgrows the model's positions, the model goes on from the last half of them.
  std::vector<int64_t> generate(const std::vector<int64_t>& prompt, int64_t count,
                                Sampling sampling = {}, const std::vector<int64_t>& stop_ids = {},
                                const OnToken& on_token = {});

 private:
  nn::LanguageModel& model_;
  std::vector<int64_t> read_;
  std::vector<KeyValueCache> caches_;
};

/// The same from scratch, with no stop.
inline std::vector<int64_t> generate(nn::LanguageModel& model, const std::vector<int64_t>& prompt,
                                     int64_t count, Sampling sampling = {},
                                     const OnToken& on_token = {}) {
  return Reader(model).generate(prompt, count, sampling, {}, on_token);
}

}  // namespace wick
