#include "nn/packing.h"

#include <bit>
#include <cstring>

#include "autograd/ops.h"
#include "nn/state.h"

namespace wick::nn {
namespace {

Tensor on_host(const Tensor& x) { return contiguous(to(x.detach(), Device::cpu)); }

Shape stored_shape(const std::string& name, const NamedTensors& state) {
  const Tensor& sizes = named(name + "_shape", state);
  check(sizes.dtype() == DType::i64 && (sizes.shape() == Shape{2} || sizes.shape() == Shape{4}),
        "{}_shape must be 2 or 4 integers", name);
  Shape shape;
  for (const int64_t size : sizes.to_vector<int64_t>()) shape.push_back(size);
  check(shape.numel() > 0, "{}_shape has a size of 0", name);
  return shape;
}

Tensor unpack_sparse(const std::string& name, const NamedTensors& state) {
  const Shape shape = stored_shape(name, state);
  const Tensor values = on_host(named(name + "_values", state));
  const Tensor& bitmap = named(name + "_bitmap", state);
  check(bitmap.dtype() == DType::u8 && bitmap.numel() == ceil_div(shape.numel(), 8),
        "{}_bitmap does not have a bit for each element of {}", name, shape);

  const std::vector<uint8_t> bits = bitmap.to_vector<uint8_t>();
  Tensor x = zeros(shape, values.options());
  const int64_t size = size_of(x.dtype());
  auto* to = static_cast<std::byte*>(x.mutable_address());
  int64_t used = 0;
  for (int64_t i = 0; i < x.numel(); ++i) {
    if ((bits[i / 8] >> i % 8 & 1) != 0 && used++ < values.numel())
      std::memcpy(to + i * size,
                  static_cast<const std::byte*>(values.address()) + (used - 1) * size, size);
  }
  check(used == values.numel(), "{}_bitmap asks for {} values, and there are {}", name, used,
        values.numel());
  return x;
}

Tensor unpack_nibbles(const std::string& name, const NamedTensors& state) {
  const Shape shape = stored_shape(name, state);
  const int64_t inputs = shape.without(0).numel();
  const Tensor bytes = on_host(named(name + "_nibbles", state));
  check(bytes.dtype() == DType::u8 && bytes.shape() == Shape{shape[0], ceil_div(inputs, 2)},
        "{}_nibbles does not have four bits for each element of {}", name, shape);
  const Tensor high = floor(bytes / 16);
  const Tensor codes = flatten(stack({bytes - 16 * high, high}, 2), 1) - 8;
  return from_matrix(to(slice(codes, 1, 0, inputs), DType::i8), shape);
}

/// Replaces the tensors NAME + each of `suffixes` by `unpack(NAME)`, wherever the first is there.
NamedTensors unpacked(NamedTensors state, const std::vector<std::string>& suffixes,
                      Tensor (*unpack)(const std::string&, const NamedTensors&)) {
  for (const auto& [key, x] : NamedTensors(state)) {
    if (!key.ends_with("weight" + suffixes[0])) continue;
    const std::string name = key.substr(0, key.size() - suffixes[0].size());
    check(state.try_emplace(name, unpack(name, state)).second, "{} is there twice: also as {}",
          name, key);
    for (const std::string& suffix : suffixes) state.erase(name + suffix);
  }
  return state;
}

}  // namespace

Tensor shape_as_tensor(const Shape& shape) { return tensor<int64_t>({shape.begin(), shape.end()}); }

NamedTensors to_sparse_tensors(const std::string& name, const Tensor& x) {
  const Tensor elements = flatten(on_host(x));
  const std::vector<uint8_t> is_kept = (elements != 0).to_vector<uint8_t>();
  std::vector<uint8_t> bitmap(ceil_div(x.numel(), 8));
  std::vector<int64_t> kept;
  for (int64_t i = 0; i < x.numel(); ++i) {
    bitmap[i / 8] |= is_kept[i] << i % 8;
    if (is_kept[i] != 0) kept.push_back(i);
  }
  return {{name + "_values", index_select(elements, 0, tensor(kept))},
          {name + "_bitmap", tensor(bitmap)},
          {name + "_shape", shape_as_tensor(x.shape())}};
}

NamedTensors without_sparse_tensors(NamedTensors state) {
  return unpacked(std::move(state), {"_bitmap", "_values", "_shape"}, unpack_sparse);
}

Tensor to_nibbles(const Tensor& codes) {
  const Tensor even = zeros({codes.size(0), round_up(codes.size(1), 2)});
  assign(slice(even, 1, 0, codes.size(1)), codes);
  return to((slice(even, 1, 0, kEnd, 2) + 8) + 16 * (slice(even, 1, 1, kEnd, 2) + 8), DType::u8);
}

NamedTensors without_nibbles(NamedTensors state) {
  return unpacked(std::move(state), {"_nibbles", "_shape"}, unpack_nibbles);
}

int64_t group_size_for(int64_t inputs, int64_t groups) {
  return static_cast<int64_t>(std::bit_ceil<uint64_t>(ceil_div(inputs, groups)));
}

NamedTensors with_plain_weights(const NamedTensors& state) {
  NamedTensors plain = without_nibbles(without_sparse_tensors(state));
  for (auto& [name, weight] : plain) {
    const auto found = state.find(name + "_zero_point");
    if (found == state.end() || found->second.rank() != 2 || found->second.numel() == 0) continue;
    const Tensor codes = as_matrix(on_host(weight));
    const Tensor zero_points = for_each_weight(on_host(found->second), codes.size(-1));
    weight = from_matrix(to(codes - zero_points, DType::i32), weight.shape());
  }
  return plain;
}

Tensor for_each_weight(const Tensor& of_groups, int64_t inputs) {
  const int64_t size = group_size_for(inputs, of_groups.size(1));
  std::vector<int64_t> groups(inputs);
  for (int64_t input = 0; input < inputs; ++input) groups[input] = input / size;
  return index_select(of_groups, 1, tensor(groups));
}

}  // namespace wick::nn
