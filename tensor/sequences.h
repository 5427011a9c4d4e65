#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "tensor/tensor.h"

namespace wick {

/// Sequences of different lengths, packed one after another along the first axis of one tensor:
/// token ids [tokens], or their vectors [tokens, width]. Without padding, no work is spent on it
/// and no mask can be forgotten.
class Sequences {
 public:
  /// The lengths must add up to `values.size(0)`.
  Sequences(Tensor values, const std::vector<int64_t>& lengths);

  const Tensor& values() const { return values_; }
  int64_t count() const { return std::ssize(offsets()) - 1; }
  int64_t length(int64_t sequence) const {
    return offsets().at(sequence + 1) - offsets().at(sequence);
  }
  int64_t longest() const { return packing_->longest; }
  std::vector<int64_t> lengths() const;

  /// [count + 1]: sequence s has the rows from offsets[s] up to offsets[s + 1].
  const std::vector<int64_t>& offsets() const { return packing_->offsets; }
  const Tensor& offsets_on_device() const { return packing_->offsets_on_device; }

  /// i64 [tokens], on the device: each token's place in its sequence, counted from `first`, and
  /// that sequence's number.
  Tensor positions(int64_t first = 0) const;
  Tensor owners() const;

  /// The same sequences with other values for their tokens.
  Sequences with(Tensor values) const;

 private:
  struct Packing {
    std::vector<int64_t> offsets{0};
    Tensor offsets_on_device;
    int64_t longest = 0;
  };

  Tensor values_;
  std::shared_ptr<const Packing> packing_;
};

/// What a model reads: one example per row of a tensor, or one per sequence.
using Inputs = std::variant<Tensor, Sequences>;

int64_t count_examples(const Inputs& inputs);

}  // namespace wick
