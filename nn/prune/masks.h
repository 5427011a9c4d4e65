#pragma once

#include "nn/linear.h"

// A mask sets weights to zero and keeps them there. The zeros are still stored and still
// multiplied, so by itself it makes a model neither smaller nor faster.
namespace wick::nn::prune {

/// A Linear whose weight is `weight_orig * weight_mask`. Masked weights get no gradient, and
/// whatever else an optimizer does to them has no effect.
class MaskedLinear : public Linear {
 public:
  /// Takes over the parameters of `dense` itself, so an optimizer that has them goes on working.
  explicit MaskedLinear(const Linear& dense);

  Tensor weight() const override;
  Tensor original() const { return Linear::weight(); }
  const Tensor& mask() const { return mask_; }

 private:
  Tensor mask_;
};

/// Names of Linear layers, or of modules that hold some, such as "blocks.1". None means all.
using Layers = std::vector<std::string>;

/// The float Linear layers that `layers` stands for, each once, in the model's order. Throws if a
/// name stands for none.
std::vector<std::pair<std::string, Child*>> select(Module& model, const Layers& layers);

/// The same for linear layers in any form.
std::vector<std::pair<std::string, Child*>> select_in_any_form(Module& model, const Layers& layers);

/// Turns the Linear in `child` into a MaskedLinear with a mask of ones, unless it is one already.
MaskedLinear& attach_mask(Child& child);

/// Masks the weights that are zero in the named layers, to fine-tune a model that was saved pruned.
/// Here an empty list means no layer.
void mask_zeros(Module& model, const std::vector<std::string>& layers);

/// Makes the zeros part of the weights and takes the masks away, so that training could regrow
/// them. Returns the names of the layers that had one.
std::vector<std::string> remove(Module& model);

}  // namespace wick::nn::prune
