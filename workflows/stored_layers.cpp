#include "workflows/stored_layers.h"

#include <algorithm>

#include "nn/packing.h"
#include "nn/prune/prune.h"
#include "nn/prune/shrink.h"
#include "nn/prune/sparse_linear.h"
#include "nn/quant/quantize.h"
#include "nn/state.h"

namespace wick {
namespace {

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::count(names, name) == 0) names.push_back(name);
}

/// A layer of the kind that has these tensors, for them to be loaded into.
std::unique_ptr<nn::Module> quantized_like(const NamedTensors& own, const nn::Linear& dense) {
  using namespace nn::quant;
  if (own.contains("input_scale"))
    return std::make_unique<QuantizedLinear>(dense, Quantizer{ones({}), zeros({})});
  if (!own.contains("weight_scale")) {
    check(nn::named("weight", own).dtype() == DType::f16, "it has neither f16 weights nor scales");
    return std::make_unique<NarrowLinear>(dense, kFp16.weights);
  }
  const Tensor& scales = own.at("weight_scale");
  if (scales.rank() != 2) return std::make_unique<QuantizedLinear>(dense, kDynamic);

  const int64_t inputs = dense.weight().shape().without(0).numel();
  const int64_t size = scales.size(1) <= 1 ? 0 : nn::group_size_for(inputs, scales.size(1));
  return std::make_unique<NarrowLinear>(dense,
                                        WeightFormat{own.contains("weight_nibbles") ? 4 : 8, size,
                                                     !own.contains("weight_zero_point")});
}

void make_room_for_quantized(nn::Module& network, const std::vector<std::string>& layers,
                             const NamedTensors& state) {
  const auto modules = network.named_modules();
  for (const std::string& name : layers) {
    const auto found =
        std::ranges::find(modules, name, [](const auto& named) { return named.first; });
    const nn::Linear* dense = found == modules.end() ? nullptr : found->second->as<nn::Linear>();
    check(dense != nullptr, "its config lists '{}' as quantized, which is no Linear layer", name);
    try {
      found->second->module = quantized_like(nn::below(name + '.', state), *dense);
    } catch (const Error& error) {
      fail("its config lists '{}' as quantized, but {}", name, error.what());
    }
  }
}

}  // namespace

NamedTensors store_layers(nn::Module& network, ModelConfig& config) {
  const NoGrad no_grad;
  config.quantized.clear();
  for (const auto& [name, child] : network.named_modules()) {
    const bool is_sparse = child->as<nn::prune::SparseLinear>() != nullptr;
    if (is_sparse || child->as<nn::prune::MaskedLinear>() != nullptr) add_once(config.pruned, name);
    if (is_sparse) add_once(config.sparse, name);
    if (!is_sparse && child->as<nn::FrozenLinear>() != nullptr) config.quantized.push_back(name);
  }

  NamedTensors state = nn::without_sparse_tensors(nn::apply_masks(network.state_dict()));
  config.shrunk.clear();
  for (const auto& [name, units] : hidden_units(config.architecture)) {
    const int64_t left = nn::named(name + ".bias", state).numel();
    if (left != units) config.shrunk[name] = left;
  }
  // Weights of four bits have no sparse form, and with zero points, a zero's code is not 0.
  std::erase_if(config.sparse, [&](const std::string& name) {
    return !state.contains(name + ".weight") || state.contains(name + ".weight_zero_point");
  });
  for (const std::string& name : config.sparse) {
    const auto weight = state.extract(name + ".weight");
    state.merge(nn::to_sparse_tensors(weight.key(), weight.mapped()));
  }
  return state;
}

void restore_layers(Model& model, const NamedTensors& stored) {
  nn::Module& network = *model.network;
  ModelConfig& config = model.config;
  const NamedTensors state = nn::without_sparse_tensors(stored);
  for (const auto& [name, units] : config.shrunk) nn::prune::resize(network, name, units);
  make_room_for_quantized(network, config.quantized, state);
  network.load_state_dict(state);

  config.sparse.clear();
  for (const auto& [name, child] : network.named_modules()) {
    const bool is_sparse = stored.contains(name + ".weight_bitmap");
    if (is_sparse) config.sparse.push_back(name);
    if (is_sparse || stored.contains(name + ".weight_mask")) add_once(config.pruned, name);
  }
  if (!config.sparse.empty()) nn::prune::to_sparse(network);
}

}  // namespace wick
