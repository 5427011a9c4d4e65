#include "workflows/sensitivity.h"

#include <algorithm>

#include "autograd/ops.h"
#include "data/windows.h"
#include "nn/prune/prune.h"

namespace wick {
namespace {

std::unique_ptr<nn::Linear> copy_of(const nn::Child& layer) {
  const nn::Linear& linear = *layer.as<nn::Linear>();
  return std::make_unique<nn::Linear>(clone(linear.weight().detach()), linear.bias());
}

// A language model has a row of logits for every token, so a few of its texts are plenty.
Inputs some_inputs(const data::Dataset& validation) {
  if (validation.has_labels()) return validation.sample(500).inputs;
  return data::next_token_task(validation.sample(4).texts()).inputs;
}

}  // namespace

std::vector<QuantizationDamage> quantization_sensitivity(nn::Module& model,
                                                         const data::Dataset& train,
                                                         const data::Dataset& validation,
                                                         const QuantizeOptions& options) {
  const Inputs probe = some_inputs(validation);
  const Tensor exact = logits_of(model, probe);
  const auto layers = nn::prune::select(model, {});

  std::vector<QuantizationDamage> damages;
  for (const auto& [name, child] : layers) {
    QuantizeOptions alone{.samples = options.samples, .config = options.config};
    for (const auto& [other, place] : layers) {
      if (other != name) alone.skip.push_back(other);
    }
    const nn::StandIn stand_in(*child, copy_of(*child));
    quantize(model, train, alone);
    const Tensor ratio = sum(square(exact)) / sum(square(logits_of(model, probe) - exact));
    damages.push_back({name, evaluate(model, validation), 10 * std::log10(ratio.item<double>())});
  }
  std::ranges::stable_sort(damages, {}, &QuantizationDamage::signal_to_noise);
  return damages;
}

std::vector<PruningDamage> pruning_sensitivity(nn::Module& model, const data::Dataset& validation,
                                               const std::vector<double>& amounts) {
  std::vector<PruningDamage> damages;
  for (const auto& [name, child] : nn::prune::select(model, {})) {
    damages.push_back({name, {}});
    for (const double amount : amounts) {
      const nn::StandIn stand_in(*child, copy_of(*child));
      nn::prune::l1(model, amount, {name});
      damages.back().evaluations.push_back(evaluate(model, validation));
    }
  }
  return damages;
}

}  // namespace wick
