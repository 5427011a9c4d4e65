#pragma once

#include <optional>
#include <utility>

#include "tensor/tensor.h"

namespace wick {

/// Mixed precision. While an `Autocast(DType::bf16)` lives, `linear` rounds its factors to bf16,
/// and it and `layer_norm` return bf16, which is what attention and activations then work on. All
/// sums are formed in f32. Parameters stay f32, and so do their gradients: an update is often too
/// small to change a bf16. `Autocast(DType::f32)` turns it off.
class Autocast {
 public:
  explicit Autocast(DType dtype) : was_active_(active()) {
    check(dtype == DType::bf16 || dtype == DType::f32, "Autocast: takes bf16 or f32, not {}",
          dtype);
    active() = dtype == DType::bf16;
  }
  ~Autocast() { active() = was_active_; }
  Autocast(const Autocast&) = delete;
  Autocast& operator=(const Autocast&) = delete;

  /// What an op that follows this scope makes of `x`.
  static DType dtype_for(const Tensor& x) { return active() ? DType::bf16 : x.dtype(); }

 private:
  static bool& active() {
    thread_local bool active = false;
    return active;
  }

  bool was_active_;
};

}  // namespace wick
