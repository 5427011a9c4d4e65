#pragma once

#include <utility>

#include "tensor/create.h"
#include "tensor/views.h"

namespace wick::nn {

/// While one lives, new layers get placeholders for their random weights: the right shape, and no
/// memory. It is for a model whose weights are about to be replaced by those of a file.
class WithoutWeights {
 public:
  WithoutWeights() : was_active_(std::exchange(active(), true)) {}
  ~WithoutWeights() { active() = was_active_; }
  WithoutWeights(const WithoutWeights&) = delete;
  WithoutWeights& operator=(const WithoutWeights&) = delete;

  static bool is_active() { return active(); }

  /// One zero that stands for every element.
  static Tensor placeholder(const Shape& shape) { return raw::expand(zeros({}), shape); }

 private:
  static bool& active() {
    thread_local bool active = false;
    return active;
  }

  bool was_active_;
};

}  // namespace wick::nn
