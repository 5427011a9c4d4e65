// What the tests of this assignment share.
#pragma once

#include "assignments/kit/test.h"
#include "autograd/ops.h"
#include "block_mask.h"
#include "nn/sequential.h"

namespace wick::assignment {

using nn::prune::Amount;

/// Eighths from -1 to 1, whose sums are exact in any order, and often equal.
inline Tensor eighths(const Shape& shape) { return round(rand(shape) * 16 - 8) / 8; }

inline MaskedWeight unmasked(const Tensor& weight) { return {weight, ones(weight.shape())}; }

/// `mask_blocks` for one matrix.
inline Tensor mask_of(const MaskedWeight& matrix, Amount amount, BlockSize block) {
  const std::vector<Tensor> masks = mask_blocks({matrix}, amount, block);
  expect(masks.size() == 1, "there are {} masks for one matrix", masks.size());
  expect_shape("the mask", masks[0], matrix.weight.shape());
  return masks[0];
}

/// Linear layers named "0", "1" and so on, with copies of these weights.
inline nn::Sequential model_of(const std::vector<Tensor>& weights) {
  nn::Sequential model;
  for (const Tensor& weight : weights) model.add(nn::Linear(clone(weight), ones({weight.size(0)})));
  return model;
}

inline bool is_masked(const nn::Module& model, int layer) {
  return model.state_dict().contains(fmt::format("{}.weight_mask", layer));
}

inline Tensor mask_in(const nn::Module& model, int layer) {
  expect(is_masked(model, layer), "layer {} is no MaskedLinear, so its zeros would grow back",
         layer);
  return model.state_dict().at(fmt::format("{}.weight_mask", layer));
}

}  // namespace wick::assignment
