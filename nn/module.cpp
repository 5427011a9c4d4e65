#include "nn/module.h"

#include <algorithm>

#include "autograd/graph.h"
#include "nn/state.h"
#include "nn/without_weights.h"
#include "tensor/map.h"

namespace wick::nn {
namespace {

/// "a, b, c and 2 more": the names that `tensors` has and `other` lacks.
std::string names_only_in(const NamedTensors& tensors, const NamedTensors& other) {
  constexpr int kShown = 6;
  std::string names;
  int count = 0;
  for (const auto& [name, x] : tensors) {
    if (!other.contains(name) && ++count <= kShown) names += (count > 1 ? ", " : "") + name;
  }
  return count > kShown ? fmt::format("{} and {} more", names, count - kShown) : names;
}

}  // namespace

Module::Module() = default;
Module::Module(Module&& other) noexcept = default;
Module::~Module() = default;

Tensor Module::operator()(const Inputs& x) {
  return std::visit([this](const auto& inputs) { return (*this)(inputs); }, x);
}

Module::TensorList Module::all_tensors(const std::string& prefix) const {
  TensorList all;
  for (const auto& [name, x] : tensors_) all.emplace_back(prefix + name, x);
  for (const Child& child : children_) {
    for (auto& named :
         child.module->all_tensors(child.name.empty() ? prefix : prefix + child.name + '.'))
      all.push_back(std::move(named));
  }
  return all;
}

std::vector<Tensor> Module::parameters() const {
  std::vector<Tensor> parameters;
  for (const auto& [name, x] : all_tensors()) {
    const bool listed = std::ranges::count(parameters, x.node(), &Tensor::node) > 0;
    if (x.requires_grad() && !listed) parameters.push_back(x);
  }
  return parameters;
}

NamedTensors Module::named_parameters() const {
  NamedTensors parameters = state_dict();
  std::erase_if(parameters, [](const auto& named) { return !named.second.requires_grad(); });
  return parameters;
}

NamedTensors Module::state_dict() const {
  const TensorList all = all_tensors();
  return {all.begin(), all.end()};
}

void Module::load_state_dict(const NamedTensors& state) {
  const NoGrad no_grad;
  const NamedTensors own = state_dict();
  const NamedTensors given = apply_masks(state, own);

  const std::string missing = names_only_in(own, given);
  const std::string unknown = names_only_in(given, own);
  check(missing.empty() && unknown.empty(),
        "the weights do not fit the model: missing: {}; unknown: {}",
        missing.empty() ? "none" : missing, unknown.empty() ? "none" : unknown);
  for (const auto& [name, x] : own) {
    const Tensor& source = given.at(name);
    const bool converts =
        source.dtype() == x.dtype() || (is_floating(source.dtype()) && is_floating(x.dtype()));
    check(converts && source.shape() == x.shape(),
          "the weights do not fit the model: {} is {} {}, and must be {} {}", name, source.dtype(),
          source.shape(), x.dtype(), x.shape());
  }

  for (const auto& [name, x] : own) assign(x, given.at(name));
  announce_state_change();
}

std::vector<std::pair<std::string, Child*>> Module::named_modules() {
  std::vector<std::pair<std::string, Child*>> all;
  for (Child& child : children_) {
    const auto parts = child.module->named_modules();
    if (parts.size() == 1 && parts[0].first.empty()) {  // a part in its own name stands for it
      all.emplace_back(child.name, parts[0].second);
      continue;
    }
    all.emplace_back(child.name, &child);
    for (const auto& [name, below] : parts) all.emplace_back(child.name + '.' + name, below);
  }
  return all;
}

void Module::to(Device device) {
  const NoGrad no_grad;
  for (const auto& [name, x] : all_tensors()) {
    x.replace_data(raw::to(x, device));
    if (x.requires_grad() && grad_of(x).defined()) set_grad(x, raw::to(grad_of(x), device));
  }
  announce_state_change();
}

Device Module::device() const {
  const TensorList all = all_tensors();
  return all.empty() ? Device::cpu : all.front().second.device();
}

void Module::train(bool training) {
  training_ = training;
  for (Child& child : children_) child.module->train(training);
}

Tensor Module::add_parameter(const std::string& name, const Tensor& value) {
  check_name_is_free(name);
  const bool is_parameter_already = value.node() != nullptr && value.node()->is_leaf;
  if (is_parameter_already) return tensors_.emplace_back(name, value).second;
  const Tensor dense = WithoutWeights::is_active() ? value : raw::contiguous(value);
  return tensors_.emplace_back(name, with_grad(dense, name)).second;
}

Tensor Module::add_buffer(const std::string& name, const Tensor& value) {
  check_name_is_free(name);
  check(!is_tracked(value),
        "add_buffer: a buffer gets no gradient, and '{}' needs one: detach() it", name);
  return tensors_.emplace_back(name, raw::contiguous(value.detach())).second;
}

Child& Module::add_module(const std::string& name, std::unique_ptr<Module> module) {
  check_name_is_free(name);
  check(module != nullptr, "add_module: '{}' is null", name);
  children_.push_back({name, std::move(module)});
  return children_.back();
}

Child& Module::add_module_in_own_name(std::unique_ptr<Module> module) {
  check(children_.empty() && tensors_.empty(), "only a module's one part can have its name");
  children_.push_back({"", std::move(module)});
  return children_.back();
}

void Module::check_name_is_free(const std::string& name) const {
  check(!name.empty() && name.find('.') == std::string::npos,
        "'{}' cannot name a part of a module: it must not be empty or have a dot", name);
  check(std::ranges::count(children_, name, &Child::name) == 0 &&
            std::ranges::count(tensors_, name, &TensorList::value_type::first) == 0,
        "a module has two parts named '{}'", name);
}

void Module::announce_state_change() {
  for (Child& child : children_) child.module->announce_state_change();
  state_changed();
}

}  // namespace wick::nn
