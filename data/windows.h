#pragma once

#include "data/dataset.h"

// Fitting texts of any length to a model that reads only so many tokens. All of these take i64 ids
// on the CPU.
namespace wick::data {

/// Of each text that is longer than `head + tail`, its first `head` and its last `tail` tokens.
Sequences truncate(const Sequences& texts, int64_t head, int64_t tail);

/// A quarter of `max_length` from the head and the rest from the tail, where a verdict often is.
inline Sequences head_and_tail(const Sequences& texts, int64_t max_length) {
  return truncate(texts, max_length / 4, max_length - max_length / 4);
}

struct Windows {
  Sequences ids;
  std::vector<int64_t> texts;  ///< the number of the text that each window is from
};

/// Covers each text with windows of up to `length`, each of which repeats the last `overlap` tokens
/// of the one before. An empty text has one empty window.
Windows sliding_windows(const Sequences& texts, int64_t length, int64_t overlap);

/// Each text with `start` in front.
Sequences each_after(const std::vector<int64_t>& start, const Sequences& texts);

/// Leaves each token out with `probability`. A classifier then cannot lean on a few words, and the
/// batch is shorter too.
Sequences drop_tokens(const Sequences& texts, double probability);

/// What a language model learns from: each text without its last token, and as the labels
/// [tokens], the token after each.
Dataset next_token_task(const Sequences& texts);

}  // namespace wick::data
