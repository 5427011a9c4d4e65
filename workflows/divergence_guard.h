#pragma once

#include "workflows/training.h"

namespace wick {

/// Looks for NaN only now and then, because that makes the host wait for a GPU. When it finds one,
/// it goes back to its last look, takes the same steps again while it watches every op, and throws
/// with the name of the first that failed.
class DivergenceGuard {
 public:
  DivergenceGuard(nn::Module& model, Training& training)
      : model_(model), training_(training), last_sound_(training.state()) {}

  void after_step();

  /// Returns the state that it has found sound.
  const NamedTensors& check_now();

 private:
  [[noreturn]] void explain();

  nn::Module& model_;
  Training& training_;
  bool is_on_gpu_ = model_.device() == Device::cuda;
  NamedTensors last_sound_;
};

}  // namespace wick
