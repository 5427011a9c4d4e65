#include "nn/prune/prune.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "nn/prune/draft.h"
#include "nn/prune/threshold.h"
#include "tensor/random.h"

namespace wick::nn::prune {
namespace {

/// Calls `visit(magnitude, mask element)` for every weight that is not masked yet.
template <class Visit>
void for_survivors(std::span<Draft> drafts, const Visit& visit) {
  for (Draft& draft : drafts) {
    for (size_t i = 0; i < draft.mask.size(); ++i) {
      if (draft.mask[i] != 0) visit(draft.magnitudes[i], draft.mask[i]);
    }
  }
}

void mask_smallest(std::span<Draft> drafts, Amount amount) {
  std::vector<float> magnitudes;
  for_survivors(drafts, [&](float magnitude, float& /*mask*/) { magnitudes.push_back(magnitude); });
  const int64_t count = amount.of(std::ssize(magnitudes));
  Threshold threshold = find_threshold({tensor(magnitudes)}, count);
  for_survivors(drafts, [&](float magnitude, float& mask) {
    if (magnitude < threshold.value || (magnitude == threshold.value && threshold.ties-- > 0))
      mask = 0;
  });
}

}  // namespace

Amount Amount::count(int64_t count) {
  Amount amount(0);
  amount.count_ = count;
  return amount;
}

int64_t Amount::of(int64_t survivors) const {
  check(share_ >= 0 && share_ <= 1, "prune: the amount is a share from 0 to 1, not {}", share_);
  const int64_t count = count_.value_or(std::llrint(share_ * static_cast<double>(survivors)));
  check(count >= 0 && count <= survivors, "prune: cannot mask {} of the {} that are left", count,
        survivors);
  return count;
}

void l1(Module& model, Amount amount, const Layers& layers) {
  std::vector<Draft> drafts = draft_masks(model, layers);
  for (Draft& draft : drafts) mask_smallest({&draft, 1}, amount);
  attach_masks(drafts);
}

void global_l1(Module& model, Amount amount, const Layers& layers) {
  std::vector<Draft> drafts = draft_masks(model, layers);
  mask_smallest(drafts, amount);
  attach_masks(drafts);
}

void random(Module& model, Amount amount, const Layers& layers) {
  std::vector<Draft> drafts = draft_masks(model, layers);
  for (Draft& draft : drafts) {
    int64_t left = amount.of(std::ssize(draft.mask) - std::ranges::count(draft.mask, 0.0f));
    for (const int64_t i : permutation(std::ssize(draft.mask))) {
      if (draft.mask[i] != 0 && left-- > 0) draft.mask[i] = 0;
    }
  }
  attach_masks(drafts);
}

}  // namespace wick::nn::prune
