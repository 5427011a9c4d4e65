#include "workflows/prune_blocks.h"

#include <algorithm>

#include "autograd/ops.h"
#include "nn/prune/prune.h"
#include "nn/prune/threshold.h"
#include "nn/prune/wanda.h"
#include "nn/sequential.h"
#include "nn/state.h"
#include "nn/stored_linear.h"
#include "report/stopwatch.h"

namespace wick {
namespace {

using nn::prune::Threshold;
using NamedLayers = std::vector<std::pair<std::string, nn::Child*>>;

/// The chosen layers of one block, or the head.
struct Group {
  std::string name;
  std::optional<size_t> block;
  NamedLayers layers;
};

std::vector<Group> groups_of(nn::LanguageModel& network, const nn::prune::Layers& chosen) {
  constexpr std::string_view kBlocks = "blocks.";
  std::vector<Group> groups;
  for (const auto& [name, child] : nn::prune::select_in_any_form(
           network, chosen.empty() ? nn::prune::Layers{"blocks"} : chosen)) {
    const bool is_in_block = name.starts_with(kBlocks);
    const std::string group = is_in_block ? name.substr(0, name.find('.', kBlocks.size())) : name;
    if (groups.empty() || groups.back().name != group) groups.push_back({group});
    if (is_in_block) groups.back().block = std::stoul(group.substr(kBlocks.size()));
    groups.back().layers.emplace_back(name, child);
  }
  return groups;
}

Tensor weight_of(const nn::Child& layer) {
  return to(nn::float_tensors_of(*layer.module).at("weight"), Device::cpu);
}

Threshold threshold_for(const NamedLayers& layers, nn::prune::Amount amount) {
  std::vector<Tensor> weights;
  int64_t count = 0;
  for (const auto& [name, child] : layers) count += weights.emplace_back(weight_of(*child)).numel();
  return nn::prune::find_threshold(weights, amount.of(count));
}

/// For the methods that only exist with masks. It takes several f32 copies of the matrix.
Tensor with_a_mask(const Tensor& weight, const BlockPruning& options) {
  nn::Sequential alone(nn::Linear(clone(to(weight, DType::f32)), Tensor()));
  options.method == PruneMethod::random
      ? nn::prune::random(alone, options.amount)
      : nn::prune::ln_structured(alone, options.amount, {.n = options.norm});
  nn::prune::remove(alone);
  return to(alone.parameters()[0].detach(), weight.dtype());
}

Tensor pruned(const Tensor& weight, const BlockPruning& options, Threshold& threshold,
              const Tensor& input_norms) {
  const int64_t inputs = weight.size(1);
  switch (options.method) {
    case PruneMethod::block:
    case PruneMethod::global:
    case PruneMethod::layer: return without_smallest(weight, threshold);
    case PruneMethod::random:
    case PruneMethod::structured: return with_a_mask(weight, options);
    case PruneMethod::two_of_four:
    case PruneMethod::wanda_two_of_four:
      return nn::prune::keep_most_used(weight, input_norms, 4, 2);
    case PruneMethod::wanda: break;
  }
  const int64_t dropped = nn::prune::Amount(options.amount).of(inputs);
  return nn::prune::keep_most_used(weight, input_norms, inputs, inputs - dropped);
}

PrunedBlock prune_group(const Group& group, const BlockPruning& options, Threshold& threshold,
                        nn::prune::Calibration* calibration) {
  const report::Stopwatch stopwatch;
  std::map<const nn::Child*, Tensor> norms;
  if (calibration != nullptr) {
    check(group.block.has_value(), "Wanda prunes blocks, and {} is in none", group.name);
    norms = calibration->input_norms(*group.block);
  }
  if (options.method == PruneMethod::block) threshold = threshold_for(group.layers, options.amount);

  PrunedBlock result{group.name, 0, 0, 0};
  for (const auto& [name, child] : group.layers) {
    if (options.method == PruneMethod::layer)
      threshold = threshold_for({{name, child}}, options.amount);
    NamedTensors tensors = nn::float_tensors_of(*child->module);
    Tensor& weight = tensors.at("weight");
    const Device device = weight.device();
    weight = pruned(to(weight, Device::cpu), options, threshold, norms[child]);
    result.weights += weight.numel();
    result.zeros += weight.numel() - nn::count_parameters(weight).nonzero;
    weight = to(weight, device);
    child->module = nn::linear_from(tensors);
  }
  // The next block is calibrated on what this one gives now that it is pruned.
  if (calibration != nullptr) calibration->advance_to(*group.block + 1);
  result.seconds = stopwatch.seconds();
  return result;
}

}  // namespace

void prune_blocks(Model& model, const BlockPruning& options, const LayerDone& done,
                  const std::function<void(const PrunedBlock&)>& report) {
  const NoGrad no_grad;
  nn::LanguageModel& network = model.language_model();
  const EvalScope eval(network);
  const std::vector<Group> groups = groups_of(network, options.layers);

  Threshold threshold{};
  if (options.method == PruneMethod::global) {
    NamedLayers all;
    for (const Group& group : groups)
      all.insert(all.end(), group.layers.begin(), group.layers.end());
    threshold = threshold_for(all, options.amount);
  }
  std::optional<nn::prune::Calibration> calibration;
  if (options.needs_text()) {
    check(options.calibration.has_value(), "Wanda needs a text to calibrate on");
    calibration.emplace(network, *options.calibration);
  }

  for (const Group& group : groups) {
    const PrunedBlock result =
        prune_group(group, options, threshold, calibration ? &*calibration : nullptr);
    for (const auto& [name, child] : group.layers) {
      if (std::ranges::count(model.config.pruned, name) == 0) model.config.pruned.push_back(name);
      if (done) done(name, *child);
    }
    if (report) report(result);
  }
}

std::vector<Evaluation> block_sensitivity(Model& model, const data::Dataset& validation,
                                          double amount) {
  const NoGrad no_grad;
  std::vector<Evaluation> evaluations;
  for (const Group& group : groups_of(model.language_model(), {})) {
    std::list<nn::StandIn> stand_ins;
    for (const auto& [name, child] : group.layers)
      stand_ins.emplace_back(*child, nn::linear_from(nn::float_tensors_of(*child->module)));
    Threshold threshold{};
    prune_group(group, {.amount = amount}, threshold, nullptr);
    evaluations.push_back(evaluate(*model.network, validation));
  }
  return evaluations;
}

}  // namespace wick
