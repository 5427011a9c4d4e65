#include "nn/state.h"

#include <algorithm>
#include <atomic>

#include "autograd/ops/arithmetic.h"
#include "kernels/runtime/cpu/parallel.h"
#include "nn/packing.h"
#include "tensor/map.h"

namespace wick::nn {
namespace {

template <class T>
int64_t count_nonzero(const T* elements, int64_t count) {
  constexpr int64_t kPiece = 1 << 14;  // so few that 16 bits count them, eight in one instruction
  std::atomic<int64_t> total = 0;
  kernels::cpu::parallel_for(ceil_div(count, kPiece), kPiece, [&](int64_t begin, int64_t end) {
    for (int64_t piece = begin; piece < end; ++piece) {
      uint16_t found = 0;
      const int64_t last = std::min((piece + 1) * kPiece, count);
      for (int64_t i = piece * kPiece; i < last; ++i) found += is_nonzero(elements[i]) ? 1 : 0;
      total += found;
    }
  });
  return total;
}

}  // namespace

NamedTensors apply_masks(NamedTensors state, const NamedTensors& keep) {
  constexpr std::string_view kOriginal = "_orig";
  for (const auto& [name, original] : NamedTensors(state)) {
    if (!name.ends_with(kOriginal) || keep.contains(name)) continue;
    const std::string stem = name.substr(0, name.size() - kOriginal.size());
    const auto mask = state.find(stem + "_mask");
    if (mask == state.end() || state.contains(stem)) continue;
    check(mask->second.shape() == original.shape(), "{} is {}, and its mask {}", name,
          original.shape(), mask->second.shape());
    state[stem] = raw::to(original * mask->second, original.dtype());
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

const Tensor& named(std::string_view name, const NamedTensors& state) {
  const auto found = state.find(std::string(name));
  check(found != state.end(), "the tensor '{}' is missing", name);
  return found->second;
}

ParameterCount count_parameters(const Tensor& x) {
  const Tensor host = x.on_host();
  return {x.numel(), with_type(x.dtype(), [&]<class T>(T) {
            return count_nonzero(host.data<T>(), host.numel());
          })};
}

bool is_scale_or_zero_point(const std::string& name) {
  return std::ranges::any_of(
      std::array{".weight_scale", ".weight_zero_point", ".input_scale", ".input_zero_point"},
      [&](const char* end) { return ('.' + name).ends_with(end); });
}

ParameterCount count_parameters(const NamedTensors& state) {
  const NoGrad no_grad;
  ParameterCount total;
  for (const auto& [name, x] : with_plain_weights(apply_masks(state))) {
    if (!is_scale_or_zero_point(name)) total += count_parameters(x);
  }
  return total;
}

}  // namespace wick::nn
