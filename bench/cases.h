#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tensor/files.h"
#include "tensor/tensor.h"

namespace wick::bench {

/// A piece of work that wick and its peers do in turns.
struct Work {
  /// What a peer needs to do the same: weights, data, and wick's result as "expected".
  NamedTensors shared;
  /// Does it once. A turn calls this `repeats` times.
  std::function<void()> run;
  int repeats;
  double flops;  ///< that one call needs, with nothing computed twice
};

struct Case {
  std::string name;
  std::string description;
  std::function<Work(Device)> prepare;
  DType dtype = DType::f32;
  /// The ways in which pytorch_peer.py is to do it.
  std::vector<std::string> modes = {"eager", "compiled", "graph"};
};

/// `reviews` is IMDB, for the cases that need it.
std::vector<Case> all_cases(const Path& reviews);

}  // namespace wick::bench
