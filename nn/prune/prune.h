#pragma once

#include <optional>

#include "nn/prune/masks.h"

// Ways to choose the weights to mask. Each adds to the masks that are attached already, leaves the
// biases alone, and changes nothing if it throws. Among equals, the first are masked first.
namespace wick::nn::prune {

/// How much to mask of what is not masked yet, so 0.5 twice makes 0.75.
struct Amount {
  /// A share from 0 to 1.
  Amount(double share) : share_(share) {}
  static Amount count(int64_t count);

  /// How many that is of `survivors`: the count, or round(share * survivors).
  int64_t of(int64_t survivors) const;

 private:
  double share_;
  std::optional<int64_t> count_;
};

/// In each layer, masks the weights with the smallest magnitude.
void l1(Module& model, Amount amount, const Layers& layers = {});

/// The same under one threshold for all the layers, so that some lose more than others.
void global_l1(Module& model, Amount amount, const Layers& layers = {});

/// In each layer, masks weights drawn at random: the baseline that a method has to beat.
void random(Module& model, Amount amount, const Layers& layers = {});

struct StructuredOptions {
  /// Which norm: above 0, or INFINITY for the largest magnitude.
  double n = 2;
  /// The axis of the weight to take slices along: 0 for outputs, 1 for inputs.
  int dim = 0;
};

/// In each layer, masks the whole slices with the smallest norm. `amount` counts slices, and a
/// slice survives as long as one of its weights does.
void ln_structured(Module& model, Amount amount, StructuredOptions options = {},
                   const Layers& layers = {});

/// Of every four neighbouring inputs (or channels) of an output, keeps the two largest weights: the
/// pattern that sparse tensor cores can skip. A shorter last group also keeps up to two, as if it
/// were filled up with zeros.
void two_of_four(Module& model, const Layers& layers = {});

}  // namespace wick::nn::prune
