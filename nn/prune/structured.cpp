// The methods of prune.h whose zeros form a pattern.

#include <algorithm>
#include <cmath>

#include "autograd/ops.h"
#include "nn/prune/draft.h"
#include "nn/prune/prune.h"
#include "nn/prune/threshold.h"

namespace wick::nn::prune {
namespace {

void mask_smallest_slices(Draft& draft, Amount amount, StructuredOptions options) {
  const AroundAxis around =
      around_axis(draft.shape, resolve_axis("ln_structured", options.dim, draft.shape));
  const auto slice_of = [&](int64_t i) { return i / around.inner % around.length; };

  // The n-th root would not change the order, so it is left out.
  std::vector<double> norms(around.length);
  std::vector<bool> survives(around.length);
  for (int64_t i = 0; i < std::ssize(draft.mask); ++i) {
    if (draft.mask[i] == 0) continue;
    const double magnitude = draft.magnitudes[i];
    double& norm = norms[slice_of(i)];
    norm =
        std::isinf(options.n) ? std::max(norm, magnitude) : norm + std::pow(magnitude, options.n);
    survives[slice_of(i)] = true;
  }

  std::vector<std::pair<double, int64_t>> ranking;
  for (int64_t slice = 0; slice < around.length; ++slice) {
    if (survives[slice]) ranking.emplace_back(norms[slice], slice);
  }
  std::ranges::sort(ranking);
  ranking.resize(amount.of(std::ssize(ranking)));
  for (const auto& [norm, slice] : ranking) survives[slice] = false;

  for (int64_t i = 0; i < std::ssize(draft.mask); ++i) {
    if (!survives[slice_of(i)]) draft.mask[i] = 0;
  }
}

}  // namespace

void ln_structured(Module& model, Amount amount, StructuredOptions options, const Layers& layers) {
  check(options.n > 0, "ln_structured: the norm's n must be above 0, not {}", options.n);
  std::vector<Draft> drafts = draft_masks(model, layers);
  for (Draft& draft : drafts) mask_smallest_slices(draft, amount, options);
  attach_masks(drafts);
}

void two_of_four(Module& model, const Layers& layers) {
  std::vector<Draft> drafts = draft_masks(model, layers);
  for (Draft& draft : drafts) {
    // Each position of a convolution's window has groups of its own. What is masked goes first.
    const Tensor mask = as_matrix(tensor(draft.mask, draft.shape));
    const Tensor scores = where(mask != 0, as_matrix(tensor(draft.magnitudes, draft.shape)), -1);
    const Tensor kept = highest_in_groups(reshape(scores, {-1, draft.shape[1]}), 4, 2);
    draft.mask = from_matrix(mask * reshape(kept, mask.shape()), draft.shape).to_vector();
  }
  attach_masks(drafts);
}

}  // namespace wick::nn::prune
