#include "workflows/weights_summary.h"

#include <algorithm>

#include "nn/packing.h"
#include "workflows/model_folder.h"
#include "workflows/published/weights.h"

namespace wick {
namespace {

std::string stored_as(const std::string& name, const NamedTensors& layer) {
  if (layer.contains(name)) return to_string(layer.at(name).dtype());
  return layer.contains(name + "_nibbles")
             ? "i4"
             : "sparse " + to_string(layer.at(name + "_values").dtype());
}

void add_layer(WeightsSummary& summary, const NamedTensors& layer, bool has_parameters) {
  const NamedTensors masked = nn::apply_masks(layer);
  nn::ParameterCount total;
  for (const auto& [name, x] : nn::with_plain_weights(layer)) {
    summary.tensors.push_back({name, stored_as(name, layer), x.shape(), nn::count_parameters(x)});
    if (!nn::is_scale_or_zero_point(name)) total += summary.tensors.back().count;
  }
  if (has_parameters)
    summary.total += masked.size() == layer.size() ? total : nn::count_parameters(masked);
}

}  // namespace

WeightsSummary summarise_weights(const Path& file_or_folder, const Path& weights) {
  const Path path = model_in(file_or_folder);
  const Checkpoint checkpoint = open_checkpoint(weights.empty() ? path : weights);
  std::optional<published::Weights> known;
  if (published::is_published(path)) known.emplace(published::read_config(path), checkpoint);

  WeightsSummary summary{{}, checkpoint.bytes(), {}};
  std::map<std::string, std::vector<std::string>> layers;
  for (const auto& [name, stored] : checkpoint.tensors) {
    if (known && known->is_unused(name)) {
      add_layer(summary, {{name, stored.map()}}, /*has_parameters=*/false);
    } else {
      layers[name.substr(0, name.rfind('.') + 1)].push_back(name);
    }
  }
  for (const auto& [layer, names] : layers) {
    NamedTensors tensors;
    for (const std::string& name : names) tensors[name] = checkpoint.tensors.at(name).map();
    add_layer(summary, tensors, /*has_parameters=*/true);
  }
  std::ranges::sort(summary.tensors, {}, &TensorSummary::name);
  return summary;
}

}  // namespace wick
