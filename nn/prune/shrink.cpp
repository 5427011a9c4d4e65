#include "nn/prune/shrink.h"

#include <algorithm>

#include "autograd/ops.h"
#include "nn/layers.h"
#include "nn/sequential.h"

namespace wick::nn::prune {
namespace {

/// The units between two linear layers.
struct Hidden {
  std::string name;  ///< of `first`
  Child *first, *activation, *second;
};

bool has_matrix(const Child& child) {
  return child.as<Linear>() != nullptr && child.as<Linear>()->weight().rank() == 2;
}

void find_in(Module& module, const std::string& prefix, std::vector<Hidden>& found) {
  if (dynamic_cast<Sequential*>(&module) == nullptr) return;
  std::vector<Child*> chain;  // its own children, without Dropout, which treats all units alike
  for (const auto& [name, child] : module.named_modules()) {
    if (name == child->name && child->as<Dropout>() == nullptr) chain.push_back(child);
  }
  for (size_t i = 0; i + 2 < chain.size(); ++i) {
    if (has_matrix(*chain[i]) && chain[i + 1]->as<ActivationLayer>() != nullptr &&
        has_matrix(*chain[i + 2]))
      found.push_back({prefix + chain[i]->name, chain[i], chain[i + 1], chain[i + 2]});
  }
}

std::vector<Hidden> find_hidden(Module& model) {
  std::vector<Hidden> found;
  find_in(model, "", found);
  for (const auto& [name, child] : model.named_modules())
    find_in(*child->module, name + '.', found);
  return found;
}

/// Replaces the layer by one with `bias` and the `kept` slices of its weight and mask along `axis`.
void cut(Child& child, int axis, const Tensor& kept, const Tensor& bias) {
  const auto* masked = child.as<MaskedLinear>();
  const Tensor weight = masked != nullptr ? masked->original() : child.as<Linear>()->weight();
  const Tensor mask = masked != nullptr ? masked->mask() : Tensor();
  child.module = std::make_unique<Linear>(index_select(weight, axis, kept), bias);
  if (mask.defined()) assign(attach_mask(child).mask(), index_select(mask, axis, kept));
}

/// Keeps the units with the i64 indices `kept`, and gives the second layer `second_bias`.
void keep_units(const Hidden& hidden, const Tensor& kept, const Tensor& second_bias) {
  const Tensor bias = hidden.first->as<Linear>()->bias();
  cut(*hidden.first, 0, kept, bias.defined() ? index_select(bias, 0, kept) : bias);
  cut(*hidden.second, 1, kept, second_bias);
}

/// Returns the new number of units, if any could go.
std::optional<int64_t> remove_idle_units(const Hidden& hidden) {
  const Linear& first = *hidden.first->as<Linear>();
  const Linear& second = *hidden.second->as<Linear>();
  const Tensor incoming = first.weight();   // [units, inputs]
  const Tensor outgoing = second.weight();  // [outputs, units]
  const int64_t units = incoming.size(0);

  // What each unit gives if its row is zero.
  const Tensor constant = (*hidden.activation)(
      first.bias().defined() ? first.bias() : zeros({units}, incoming.options()));
  Tensor listens = sum(incoming != 0, 1) > 0;
  if (!second.bias().defined()) listens = logical_or(listens, constant);
  std::vector<float> stays = logical_and(listens, sum(outgoing != 0, 0)).to_vector();
  if (std::ranges::count(stays, 1.0f) == 0) stays[0] = 1;

  std::vector<int64_t> kept;
  for (int64_t unit = 0; unit < units; ++unit) {
    if (stays[unit] != 0) kept.push_back(unit);
  }
  if (std::ssize(kept) == units) return {};

  // A unit that goes for its zero column adds nothing here, whatever its constant.
  const Tensor goes = tensor(stays, {units}, incoming.device()) == 0;
  Tensor bias = second.bias();
  if (bias.defined()) bias = bias + sum(outgoing * where(goes, constant, 0), 1);
  keep_units(hidden, to(tensor(kept), incoming.device()), bias);
  return std::ssize(kept);
}

}  // namespace

Layers hidden_layers(Module& model) {
  const NoGrad no_grad;
  Layers names;
  for (const Hidden& hidden : find_hidden(model)) names.push_back(hidden.name);
  return names;
}

std::map<std::string, int64_t> shrink(Module& model) {
  const NoGrad no_grad;
  const std::vector<Hidden> layers = find_hidden(model);
  std::map<std::string, int64_t> sizes;
  // A unit that goes may have been the last input or output of one in a neighbouring layer.
  for (bool changed = true; changed;) {
    changed = false;
    for (const Hidden& hidden : layers) {
      if (const std::optional<int64_t> units = remove_idle_units(hidden)) {
        sizes[hidden.name] = *units;
        changed = true;
      }
    }
  }
  return sizes;
}

void resize(Module& model, const std::string& layer, int64_t units) {
  const NoGrad no_grad;
  const std::vector<Hidden> layers = find_hidden(model);
  const auto hidden = std::ranges::find(layers, layer, &Hidden::name);
  check(hidden != layers.end(), "resize: '{}' is no hidden layer of the model", layer);
  const Tensor weight = hidden->first->as<Linear>()->weight();
  check(units >= 1 && units <= weight.size(0), "resize: {} can keep 1 to {} units, not {}", layer,
        weight.size(0), units);
  keep_units(*hidden, arange(units, {DType::i64, weight.device()}),
             hidden->second->as<Linear>()->bias());
}

}  // namespace wick::nn::prune
