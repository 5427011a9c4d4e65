// The methods of prune.h whose zeros form a pattern.

#include <algorithm>
#include <cmath>

#include "nn/prune/draft.h"
#include "nn/prune/prune.h"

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

/// Among `count` weights that lie `stride` apart, masks the smallest survivor until two are left.
void keep_two(Draft& draft, int64_t first, int64_t count, int64_t stride) {
  while (true) {
    int survivors = 0;
    int64_t smallest = first;
    for (int64_t i = first; i < first + count * stride; i += stride) {
      if (draft.mask[i] == 0) continue;
      if (++survivors == 1 || draft.magnitudes[i] < draft.magnitudes[smallest]) smallest = i;
    }
    if (survivors <= 2) return;
    draft.mask[smallest] = 0;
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
    // A matrix counts as a convolution's weight with one position in its window.
    const auto [outputs, inputs, positions] = around_axis(draft.shape, 1);
    for (int64_t output = 0; output < outputs; ++output) {
      for (int64_t input = 0; input < inputs; input += 4) {
        const int64_t first = (output * inputs + input) * positions;
        for (int64_t position = 0; position < positions; ++position)
          keep_two(draft, first + position, std::min<int64_t>(4, inputs - input), positions);
      }
    }
  }
  attach_masks(drafts);
}

}  // namespace wick::nn::prune
