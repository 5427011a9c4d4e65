#pragma once

#include "tensor/tensor.h"

namespace wick {

/// exp(x) / sum(exp(x)) along `axis`, and its logarithm, without overflow.
Tensor softmax(const Tensor& x, int axis = -1);
Tensor log_softmax(const Tensor& x, int axis = -1);

struct CrossEntropyOptions {
  /// The share of the target that is spread evenly over all classes.
  double label_smoothing = 0;
  /// Rows with this label count for nothing.
  int64_t ignore_index = -100;
};

/// The f32 mean of -log(softmax(logits)[label]), for f32 or bf16 `logits` [..., classes] and i64
/// `labels` [...].
Tensor cross_entropy(const Tensor& logits, const Tensor& labels, CrossEntropyOptions options = {});

}  // namespace wick
