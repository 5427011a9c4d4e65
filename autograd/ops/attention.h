#pragma once

#include <optional>

#include "tensor/sequences.h"

namespace wick {

struct AttentionOptions {
  int64_t heads = 1;
  /// Fewer key and value heads than `heads`, each shared by a group of them.
  std::optional<int64_t> kv_heads = {};
  /// A token sees only itself and the tokens before it.
  bool causal = false;
};

/// softmax(q k' / sqrt(head_size)) v within each sequence, for each head. A token's row of the f32
/// or bf16 `qkv` holds its queries, keys and values: [tokens, (heads + 2 * kv_heads) * head_size],
/// with a head size of at most 128. The result is [tokens, heads * head_size].
Tensor attention(const Sequences& qkv, AttentionOptions options);

/// The keys and values of the tokens that one attention layer has seen of a text so far. In a
/// causal model no later token changes them, so they need not be computed again.
struct KeyValueCache {
  Tensor rows;  ///< [room, 2 * kv_heads * head_size], which grows as needed
  int64_t length = 0;
};

/// The same for one sequence that continues the text in `cache`, which it joins. It has no
/// gradient.
Tensor attention(const Sequences& qkv, AttentionOptions options, KeyValueCache& cache);

/// The probabilities that `attention` never stores, for one sequence: [heads, queries, keys].
Tensor attention_weights(const Tensor& qkv, AttentionOptions options);

}  // namespace wick
