#pragma once

#include "nn/prune/masks.h"

namespace wick::nn::prune {

/// A layer's next mask, while it is worked out on the host. The model changes only once all drafts
/// are finished, so an error on the way leaves it as it was.
struct Draft {
  Child* child;
  Shape shape;
  std::vector<float> magnitudes;  ///< |weight|, row by row; 0 where it was masked before
  std::vector<float> mask;        ///< 1 for a survivor, else 0
};

/// Drafts that start as the layers' masks, or as all ones. Throws if a weight is not finite.
std::vector<Draft> draft_masks(Module& model, const Layers& layers);

void attach_masks(const std::vector<Draft>& drafts);

}  // namespace wick::nn::prune
