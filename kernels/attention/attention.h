#pragma once

#include "kernels/runtime/floats.h"
#include "kernels/runtime/kernel.h"

// softmax(q k' / sqrt(head_size)) v, for each head of each packed sequence. The kernels work on a
// few queries at a time and never store the whole matrix of scores, so memory grows with the
// length of a sequence and not with its square. The backward pass computes the scores again.
namespace wick::kernels {

constexpr int64_t kMaxHeadSize = 128;

/// Every matrix here has a row per token, which holds its vectors head after head. All are f32, or
/// all bf16.
struct AttentionInput {
  Matrix queries;          ///< [tokens, heads * head_size]
  Matrix keys, values;     ///< [past + tokens, kv_heads * head_size]
  const int64_t* offsets;  ///< [sequences + 1]: sequence s has the rows from offsets[s] to the next
  int64_t sequences;
  int64_t tokens;
  int64_t longest;
  int64_t past;  ///< for a single sequence: how many tokens before its first have keys and values
  int64_t heads;
  int64_t kv_heads;  ///< each serves heads / kv_heads query heads
  int64_t head_size;
  float scale;
  bool causal;  ///< a token sees only itself and those before it

  WICK_HOST_DEVICE int64_t group_size() const { return heads / kv_heads; }

  /// One head's vectors, from a token on.
  template <class AnyMatrix>
  WICK_HOST_DEVICE AnyMatrix vectors(AnyMatrix matrix, int64_t token, int64_t head) const {
    return matrix.from(token, head * head_size);
  }

  /// How many keys the query at `position` sees in a sequence of `length`.
  WICK_HOST_DEVICE int64_t visible(int64_t position, int64_t length) const {
    return past + (causal ? lesser(position + 1, length) : length);
  }
};

struct Attention {
  MutableMatrix out;  ///< like the queries
  float* log_sums;    ///< [tokens, heads]: log(sum(exp(scores))), so that p = exp(score - log_sum)
  AttentionInput in;
};
WICK_KERNEL(attention, Attention);

/// With p the probabilities, g the gradient of `out`, and expected = sum(g * out) along a head,
/// which is the mean of g v' under p:
///
///   grad_v = p' g
///   grad_scores = p * (g v' - expected) * scale      (the softmax's gradient, row by row)
///   grad_q = grad_scores k,   grad_k = grad_scores' q
struct AttentionGradient {
  MutableMatrix grad_queries, grad_keys, grad_values;
  float* expected;  ///< [tokens, heads]: room for the kernel's own use
  Matrix grad, out;
  const float* log_sums;
  AttentionInput in;  ///< with no past
};
WICK_KERNEL(attention_gradient, AttentionGradient);

}  // namespace wick::kernels
