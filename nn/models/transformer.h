#pragma once

#include <functional>

#include "autograd/ops/attention.h"
#include "nn/module.h"

// What the Tiny Transformer and the decoder of ChatGLM3 and Llama have in common.
namespace wick::nn {

/// A layer that has to know where sequences end. It takes packed [tokens, width], or
/// [batch, length, width] as the case of equal lengths, and returns the same shape.
class SequenceLayer : public Module {
 public:
  Tensor forward(const Tensor& x) override;
  Tensor forward_packed(const Sequences& x) override = 0;
};

/// [batch, length, ...] as sequences of equal length.
Sequences pack(const Tensor& x);

/// Attention and a feed-forward network, each with its norm.
class Block : public SequenceLayer {
 public:
  Tensor forward_packed(const Sequences& x) final { return run(x, nullptr); }

  /// With a cache, `x` is one sequence that continues the text in it.
  virtual Tensor run(const Sequences& x, KeyValueCache* cache) = 0;
};

/// An embedding, "blocks" and a last "norm": from token ids to a vector for each token.
class Transformer : public Module {
 public:
  /// The most tokens that a sequence can have.
  virtual int64_t max_length() const = 0;

  /// What goes into the first block, for sequences that start at the place `first_position`.
  virtual Tensor embed(const Sequences& ids, int64_t first_position) = 0;

  const std::vector<Block*>& blocks() const { return blocks_; }

  /// [tokens, width]. With a cache for each block, `ids` continues the text in them.
  Tensor features(const Sequences& ids, std::vector<KeyValueCache>* caches = nullptr);

 protected:
  void add_blocks(int64_t count, const std::function<std::unique_ptr<Block>()>& make_block,
                  std::unique_ptr<Module> norm);

  /// ids [batch, length] as sequences.
  static Sequences pack_ids(const Tensor& ids);

 private:
  std::vector<Block*> blocks_;
  Child* norm_ = nullptr;
};

/// i64 token ids, packed or [batch, length], to the logits [..., vocab_size] of the token after
/// each.
class LanguageModel : public virtual Transformer {
 public:
  /// [..., width] to [..., vocab_size].
  virtual Tensor logits(const Tensor& features) = 0;

  Tensor forward(const Tensor& ids) final;
  Tensor forward_packed(const Sequences& ids) final { return logits(features(ids)); }

  /// The logits [vocab_size] of what follows `ids` [length]. Those continue the text in `caches`,
  /// which starts empty, and join it.
  Tensor next_logits(const Tensor& ids, std::vector<KeyValueCache>& caches);
};

}  // namespace wick::nn
