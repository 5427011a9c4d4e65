#include "nn/quant/quantize.h"

#include <algorithm>

#include "autograd/graph.h"
#include "autograd/ops.h"
#include "nn/prune/prune.h"

namespace wick::nn::quant {

Config preset(const std::string& name) {
  // Without VNNI, PyTorch's x86 kernels would overflow on codes above 127. wick's do not.
  constexpr CodeRange kHalfTheCodes{0, 127};
  if (name == "wick") return {};
  if (name == "default") return {.input_codes = kHalfTheCodes, .per_channel = false};
  if (name == "fbgemm" || name == "x86")
    return {.observer = ObserverKind::histogram, .input_codes = kHalfTheCodes};
  if (name == "qnnpack") return {.observer = ObserverKind::histogram, .per_channel = false};
  check(name == "onednn",
        "there is no preset '{}': choose wick, default, fbgemm, x86, qnnpack or onednn", name);
  return {.observer = ObserverKind::histogram};
}

ObservedLinear::ObservedLinear(const Linear& dense, const Config& config)
    : Linear(dense.weight(), dense.bias()),
      config_(config),
      observer_(make_observer(config.observer, {config.input_codes})) {
  if (const auto* masked = dynamic_cast<const prune::MaskedLinear*>(&dense)) mask_ = masked->mask();
  train(dense.is_training());
}

Tensor ObservedLinear::weight() const {
  const Tensor all = Linear::weight();
  return mask_.defined() ? all * wick::to(mask_, all.device()) : all;
}

Tensor ObservedLinear::apply(const Tensor& x, Activation activation) {
  if (config_.mode == Mode::int8 && (!simulates_ || is_training())) observer_->observe(x);
  if (!simulates_) return Linear::apply(x, activation);
  return linear(simulated_input(x), as_matrix(simulated_weight()), bias(), activation);
}

// A dynamic layer's inputs are rounded so finely that they are left as they are.
Tensor ObservedLinear::simulated_input(const Tensor& x) const {
  if (config_.mode != Mode::int8) return x;
  const auto [scale, zero_point] = observer_->quantizer();
  return fake_quantize(wick::to(x, DType::f32), scale, zero_point, kUint8Codes);
}

// The rounded weight goes forward, and its gradient straight back to the exact one.
Tensor ObservedLinear::simulated_weight() const {
  return record("straight_through", converted()->weight(),
                wrt(weight(), [](const Tensor& grad) { return grad; }));
}

std::unique_ptr<FrozenLinear> ObservedLinear::converted() const {
  const NoGrad no_grad;
  if (config_.mode == Mode::weights_only)
    return std::make_unique<NarrowLinear>(*this, config_.weights);
  const Quantizer input = config_.mode == Mode::int8 ? observer_->quantizer() : kDynamic;
  return std::make_unique<QuantizedLinear>(*this, input, config_.per_channel);
}

void prepare(Module& model, const std::vector<std::string>& skip, const Config& config,
             const std::map<std::string, Config>& exceptions) {
  auto layers = model.named_modules();
  std::erase_if(layers,
                [](const auto& named) { return named.second->template as<Linear>() == nullptr; });
  check(!layers.empty(), "quantize: the model has no float Linear layers inside it");

  std::string known;
  for (const auto& [name, child] : layers) known += (known.empty() ? "" : ", ") + name;
  const auto check_is_known = [&](const std::string& name) {
    check(std::ranges::count(layers, name, [](const auto& named) { return named.first; }) > 0,
          "quantize: there is no layer '{}': the float Linear layers are {}", name, known);
  };
  for (const auto& [name, own] : exceptions) check_is_known(name);
  for (const std::string& name : skip) {
    check_is_known(name);
    check(!exceptions.contains(name), "quantize: {} cannot both stay float and be converted", name);
  }

  const NoGrad no_grad;
  for (const auto& [name, child] : layers) {
    if (std::ranges::count(skip, name) > 0) continue;
    child->module = std::make_unique<ObservedLinear>(
        *child->as<Linear>(), exceptions.contains(name) ? exceptions.at(name) : config);
  }
}

void simulate(Module& model) {
  for (const auto& [name, child] : model.named_modules()) {
    if (auto* observed = child->as<ObservedLinear>()) observed->simulate();
  }
}

void convert(Module& model) {
  std::vector<std::pair<Child*, std::unique_ptr<Module>>> replacements;
  for (const auto& [name, child] : model.named_modules()) {
    const auto* observed = child->as<ObservedLinear>();
    if (observed == nullptr) continue;
    try {
      replacements.emplace_back(child, observed->converted());
    } catch (const Error& error) {
      fail("cannot quantize {}: {}", name, error.what());
    }
  }
  check(!replacements.empty(),
        "quantize: there is no layer to convert: all were skipped, or none prepared");
  for (auto& [child, quantized] : replacements) child->module = std::move(quantized);
}

}  // namespace wick::nn::quant
