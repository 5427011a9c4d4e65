#pragma once

#include <string>
#include <vector>

#include "tensor/sequences.h"

namespace wick::data {

constexpr int64_t kFingerprintBytes = 1 << 20;

/// Examples with their classes: a whole data set, or one batch of it.
struct Dataset {
  Inputs inputs;
  Tensor labels = {};  ///< i64 [examples]. The texts for a language model have none.

  int64_t size() const { return count_examples(inputs); }
  bool has_labels() const { return labels.defined(); }

  /// The inputs, which must be sequences.
  const Sequences& texts() const;

  /// Copies of the examples with these numbers, in this order.
  Dataset select(const std::vector<int64_t>& examples) const;

  /// Up to `count` examples from all over the data set: the same ones on every run.
  Dataset sample(int64_t count) const;

  Dataset to(Device device) const;

  /// A short checksum by which to know the same data again, from this many `bytes` of each tensor.
  std::string fingerprint(int64_t bytes = kFingerprintBytes) const;
};

/// The same from the parts of a data set, whose `inputs` may stop after those bytes.
std::string fingerprint(int64_t examples, const Tensor& labels, const Tensor& inputs,
                        int64_t bytes = kFingerprintBytes);

/// The numbers of the examples on each side of a split.
struct Split {
  std::vector<int64_t> train, validation;
};

/// Holds out `share` of each class, rounded down. The choice depends on the labels alone and not
/// on the seed, so a model that is fine-tuned later has still never seen its validation examples.
Split hold_out(const Tensor& labels, double share = 0.05);

}  // namespace wick::data
