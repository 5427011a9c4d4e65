#include "workflows/quantize_layers.h"

#include <set>

#include "nn/packing.h"
#include "nn/prune/masks.h"
#include "nn/stored_linear.h"

namespace wick {
namespace {

std::set<const nn::Child*> layers_named(nn::Module& network,
                                        const std::vector<std::string>& names) {
  std::set<const nn::Child*> layers;
  if (names.empty()) return layers;
  for (const auto& [name, child] : nn::prune::select_in_any_form(network, names))
    layers.insert(child);
  return layers;
}

std::unique_ptr<nn::Module> quantized(const nn::Module& layer, nn::quant::WeightFormat format) {
  NamedTensors tensors = nn::float_tensors_of(layer);
  tensors.merge(nn::quant::narrowed(tensors.extract("weight").mapped(), format));
  if (layer.state_dict().contains("weight_bitmap") && format.bits > 4 && format.symmetric)
    tensors.merge(nn::to_sparse_tensors("weight", tensors.extract("weight").mapped()));
  for (auto& [name, x] : tensors) x = raw::to(x, layer.device());
  return nn::linear_from(tensors);
}

}  // namespace

void quantize_layers(Model& model, const LayerQuantizing& options, const LayerDone& done) {
  check(model.origin != nullptr, "quantize_layers is for published models: use quantize");
  const std::set skip = layers_named(*model.network, options.skip);
  const std::set fp16 = layers_named(*model.network, options.fp16);
  for (const auto& [name, child] : nn::prune::select_in_any_form(*model.network, {})) {
    check(!skip.contains(child) || !fp16.contains(child),
          "quantize: {} cannot both stay as it is and be converted", name);
    if (skip.contains(child)) continue;
    try {
      child->module = quantized(
          *child->module, fp16.contains(child) ? nn::quant::WeightFormat{16} : options.format);
    } catch (const Error& error) {
      fail("cannot quantize {}: {}", name, error.what());
    }
    if (done) done(name, *child);
  }
}

}  // namespace wick
