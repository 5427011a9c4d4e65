#include "nn/state.h"

#include <algorithm>

#include "autograd/ops/arithmetic.h"
#include "autograd/ops/reduce.h"
#include "nn/packing.h"

namespace wick::nn {

NamedTensors apply_masks(NamedTensors state, const NamedTensors& keep) {
  constexpr std::string_view kOriginal = "_orig";
  for (const auto& [name, original] : NamedTensors(state)) {
    if (!name.ends_with(kOriginal) || keep.contains(name)) continue;
    const std::string stem = name.substr(0, name.size() - kOriginal.size());
    const auto mask = state.find(stem + "_mask");
    if (mask == state.end() || state.contains(stem)) continue;
    check(mask->second.shape() == original.shape(), "{} is {}, and its mask {}", name,
          original.shape(), mask->second.shape());
    state[stem] = original * mask->second;
    state.erase(mask);
    state.erase(name);
  }
  return state;
}

NamedTensors snapshot(const NamedTensors& state) {
  NamedTensors copies;
  for (const auto& [name, x] : state) copies[name] = raw::clone(x.detach());
  return copies;
}

NamedTensors with_prefix(const std::string& prefix, const NamedTensors& state) {
  NamedTensors renamed;
  for (const auto& [name, x] : state) renamed[prefix + name] = x;
  return renamed;
}

NamedTensors below(const std::string& prefix, const NamedTensors& state) {
  NamedTensors part;
  for (const auto& [name, x] : state) {
    if (name.starts_with(prefix)) part[name.substr(prefix.size())] = x;
  }
  return part;
}

const Tensor& named(const std::string& name, const NamedTensors& state) {
  check(state.contains(name), "the tensor '{}' is missing", name);
  return state.at(name);
}

ParameterCount count_parameters(const Tensor& x) {
  return {x.numel(), sum(x != 0).item<int64_t>()};
}

ParameterCount count_parameters(const NamedTensors& state) {
  const NoGrad no_grad;
  ParameterCount total;
  for (const auto& [name, x] : with_plain_weights(apply_masks(state))) {
    const auto ends_with = [&name = name](const char* part) {
      return ('.' + name).ends_with(part);
    };
    if (std::ranges::any_of(
            std::array{".weight_scale", ".weight_zero_point", ".input_scale", ".input_zero_point"},
            ends_with))
      continue;
    const ParameterCount count = count_parameters(x);
    total.parameters += count.parameters;
    total.nonzero += count.nonzero;
  }
  return total;
}

}  // namespace wick::nn
