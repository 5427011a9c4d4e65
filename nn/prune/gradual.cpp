#include "nn/prune/gradual.h"

#include <algorithm>
#include <cmath>

#include "autograd/ops.h"

namespace wick::nn::prune {

double GradualSchedule::sparsity_at(int64_t step) const {
  check(first_step <= last_step, "GradualSchedule: the last step, {}, is before the first, {}",
        last_step, first_step);
  if (step >= last_step) return final_sparsity;
  if (step <= first_step) return 0;
  const double t = static_cast<double>(step - first_step) / (last_step - first_step);
  return final_sparsity * (1 - std::pow(1 - t, 3));
}

void global_l1_to(Module& model, double sparsity) {
  const NoGrad no_grad;
  int64_t weights = 0, masked = 0;
  for (const auto& [name, child] : select(model, {})) {
    weights += child->as<Linear>()->weight().numel();
    if (const auto* layer = child->as<MaskedLinear>())
      masked += sum(layer->mask() == 0).item<int64_t>();
  }
  const int64_t target = Amount(sparsity).of(weights);
  global_l1(model, Amount::count(std::max<int64_t>(target - masked, 0)));
}

}  // namespace wick::nn::prune
