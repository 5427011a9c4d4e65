#include "nn/prune/draft.h"

#include <cmath>

#include "autograd/ops.h"

namespace wick::nn::prune {

std::vector<Draft> draft_masks(Module& model, const Layers& layers) {
  const NoGrad no_grad;
  std::vector<Draft> drafts;
  for (const auto& [name, child] : select(model, layers)) {
    const Tensor magnitudes = abs(child->as<Linear>()->weight());
    check(std::isfinite(amax(magnitudes).item()), "prune: {} has weights that are not finite",
          name);
    const auto* masked = child->as<MaskedLinear>();
    const Tensor mask = masked != nullptr ? masked->mask() : ones(magnitudes.shape());
    drafts.push_back({child, mask.shape(), magnitudes.to_vector(), mask.to_vector()});
  }
  return drafts;
}

void attach_masks(const std::vector<Draft>& drafts) {
  const NoGrad no_grad;
  for (const Draft& draft : drafts)
    assign(attach_mask(*draft.child).mask(), tensor(draft.mask, draft.shape));
}

}  // namespace wick::nn::prune
