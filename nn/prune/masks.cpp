#include "nn/prune/masks.h"

#include <algorithm>

#include "autograd/ops.h"

namespace wick::nn::prune {

MaskedLinear::MaskedLinear(const Linear& dense)
    : Linear(dense.weight(), dense.bias(), "weight_orig"),
      mask_(add_buffer("weight_mask", ones_like(original()))) {}

Tensor MaskedLinear::weight() const { return original() * mask_; }

namespace {

template <class Layer>
std::vector<std::pair<std::string, Child*>> select_all(Module& model, const Layers& layers) {
  std::vector<std::pair<std::string, Child*>> selected;
  std::string known;
  Layers unknown = layers;
  for (const auto& [name, child] : model.named_modules()) {
    if (child->template as<Layer>() == nullptr) continue;
    known += (known.empty() ? "" : ", ") + name;
    // With the dots, "blocks.1" stands for "blocks.1.ffn" but not for "blocks.10".
    const auto stands_for_it = [path = name + '.'](const std::string& wanted) {
      return path.starts_with(wanted + '.');
    };
    if (layers.empty() || std::ranges::any_of(layers, stands_for_it))
      selected.emplace_back(name, child);
    std::erase_if(unknown, stands_for_it);
  }
  check(!known.empty(), "prune: the model has no float Linear layers inside it");
  if (!unknown.empty())
    fail("prune: there is no float Linear layer named '{}' or in it: only {:.400}", unknown[0],
         known);
  return selected;
}

}  // namespace

std::vector<std::pair<std::string, Child*>> select(Module& model, const Layers& layers) {
  return select_all<Linear>(model, layers);
}

std::vector<std::pair<std::string, Child*>> select_in_any_form(Module& model,
                                                               const Layers& layers) {
  return select_all<LinearLayer>(model, layers);
}

MaskedLinear& attach_mask(Child& child) {
  if (child.as<MaskedLinear>() == nullptr)
    child.module = std::make_unique<MaskedLinear>(*child.as<Linear>());
  return *child.as<MaskedLinear>();
}

void mask_zeros(Module& model, const std::vector<std::string>& layers) {
  if (layers.empty()) return;
  const NoGrad no_grad;
  for (const auto& [name, child] : select(model, layers)) {
    const MaskedLinear& layer = attach_mask(*child);
    assign(layer.mask(), layer.weight() != 0);
  }
}

std::vector<std::string> remove(Module& model) {
  const NoGrad no_grad;
  std::vector<std::string> names;
  for (const auto& [name, child] : model.named_modules()) {
    const auto* masked = child->as<MaskedLinear>();
    if (masked == nullptr) continue;
    masked->original() *= masked->mask();
    child->module = std::make_unique<Linear>(masked->original(), masked->bias());
    names.push_back(name);
  }
  return names;
}

}  // namespace wick::nn::prune
