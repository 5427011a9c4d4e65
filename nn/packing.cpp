#include "nn/packing.h"

#include <bit>
#include <cstring>
#include <numeric>

#include "autograd/ops.h"
#include "kernels/runtime/cpu/parallel.h"
#include "nn/state.h"

namespace wick::nn {
namespace {

using kernels::cpu::parallel_for;

Shape stored_shape(const std::string& name, const NamedTensors& state) {
  const Tensor& sizes = named(name + "_shape", state);
  check(sizes.dtype() == DType::i64 && (sizes.shape() == Shape{2} || sizes.shape() == Shape{4}),
        "{}_shape must be 2 or 4 integers", name);
  Shape shape;
  for (const int64_t size : sizes.to_vector<int64_t>()) shape.push_back(size);
  check(shape.numel() > 0, "{}_shape has a size of 0", name);
  return shape;
}

bool bit(const uint8_t* bitmap, int64_t index) { return (bitmap[index / 8] >> index % 8 & 1) != 0; }

int64_t count_bits(const uint8_t* bitmap, int64_t begin, int64_t end) {
  int64_t count = 0;
  for (; begin < end && begin % 8 != 0; ++begin) count += bit(bitmap, begin) ? 1 : 0;
  for (uint64_t word = 0; begin + 64 <= end; begin += 64) {
    std::memcpy(&word, bitmap + begin / 8, sizeof(word));
    count += std::popcount(word);
  }
  for (; begin < end; ++begin) count += bit(bitmap, begin) ? 1 : 0;
  return count;
}

// Whether a weight was pruned is as good as random, so these loops have no branch on it.
Tensor unpack_sparse(const std::string& name, const NamedTensors& state) {
  const std::vector<int64_t> starts = sparse_row_starts(name, state).to_vector<int64_t>();
  const Tensor values = state.at(name + "_values").on_host();
  const Tensor bitmap = state.at(name + "_bitmap").on_host();
  Tensor x = zeros(stored_shape(name, state), values.options());
  const int64_t inputs = x.numel() / x.size(0);
  with_type(x.dtype(), [&]<class T>(T) {
    T* const to = x.mutable_data<T>();
    const T* const from = values.data<T>();
    const auto* const bits = bitmap.data<uint8_t>();
    parallel_for(x.size(0), inputs, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin * inputs, next = starts[begin]; next < starts[end]; ++i) {
        const T choices[2] = {T{}, from[next]};
        to[i] = choices[bit(bits, i)];
        next += bit(bits, i);
      }
    });
  });
  return x;
}

Tensor unpack_nibbles(const std::string& name, const NamedTensors& state) {
  const Shape shape = stored_shape(name, state);
  const Tensor bytes = checked_nibbles(name, state).on_host();
  const int64_t inputs = shape.without(0).numel();
  const Tensor codes = Tensor::empty({shape[0], inputs}, {DType::i8});
  auto* const to = codes.mutable_data<int8_t>();
  parallel_for(shape[0], inputs, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const uint8_t* from = bytes.data<uint8_t>() + row * bytes.size(1);
      for (int64_t i = 0; i < inputs; ++i)
        to[row * inputs + i] = static_cast<int8_t>((from[i / 2] >> i % 2 * 4 & 0xF) - 8);
    }
  });
  return from_matrix(codes, shape);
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

Shape weight_shape_in(const NamedTensors& state, const std::string& name) {
  if (state.contains(name + "_shape")) return stored_shape(name, state);
  const Shape& shape = named(name, state).shape();
  check(shape.rank() >= 2 && shape.numel() > 0, "{} cannot have the shape {}", name, shape);
  return shape;
}

NamedTensors to_sparse_tensors(const std::string& name, const Tensor& x) {
  const Tensor elements = x.on_host();
  const int64_t count = x.numel();
  const int64_t kept = count_parameters(elements).nonzero;
  // Every element is written, and a zero then overwritten by the next, so there is room for one
  // more.
  const Tensor values = Tensor::empty({kept + 1}, elements.options());
  const Tensor bitmap = Tensor::empty({ceil_div(count, 8)}, {DType::u8});
  with_type(x.dtype(), [&]<class T>(T) {
    const T* const from = elements.data<T>();
    T* to = values.mutable_data<T>();
    auto* const bytes = bitmap.mutable_data<uint8_t>();
    for (int64_t first = 0; first < count; first += 8) {
      unsigned byte = 0;
      for (int64_t i = 0; i < std::min<int64_t>(8, count - first); ++i) {
        const unsigned is_kept = is_nonzero(from[first + i]) ? 1 : 0;
        *to = from[first + i];
        to += is_kept;
        byte |= is_kept << i;
      }
      bytes[first / 8] = byte;
    }
  });
  return {{name + "_values", slice(values, 0, 0, kept)},
          {name + "_bitmap", bitmap},
          {name + "_shape", shape_as_tensor(x.shape())}};
}

Tensor sparse_row_starts(const std::string& name, const NamedTensors& state) {
  const Shape shape = stored_shape(name, state);
  const Tensor bitmap = named(name + "_bitmap", state).on_host();
  check(bitmap.dtype() == DType::u8 && bitmap.numel() == ceil_div(shape.numel(), 8),
        "{}_bitmap does not have a bit for each element of {}", name, shape);
  const int64_t inputs = shape.without(0).numel();
  std::vector<int64_t> starts(shape[0] + 1);
  parallel_for(shape[0], ceil_div(inputs, 16), [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row)
      starts[row + 1] = count_bits(bitmap.data<uint8_t>(), row * inputs, (row + 1) * inputs);
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const int64_t values = named(name + "_values", state).numel();
  check(starts.back() == values, "{}_bitmap asks for {} values, and there are {}", name,
        starts.back(), values);
  return tensor(starts);
}

NamedTensors without_sparse_tensors(NamedTensors state) {
  return unpacked(std::move(state), {"_bitmap", "_values", "_shape"}, unpack_sparse);
}

Tensor to_nibbles(const Tensor& codes) {
  const Tensor even = zeros({codes.size(0), round_up(codes.size(1), 2)});
  assign(slice(even, 1, 0, codes.size(1)), codes);
  return to((slice(even, 1, 0, kEnd, 2) + 8) + 16 * (slice(even, 1, 1, kEnd, 2) + 8), DType::u8);
}

const Tensor& checked_nibbles(const std::string& name, const NamedTensors& state) {
  const Shape shape = stored_shape(name, state);
  const Tensor& bytes = named(name + "_nibbles", state);
  check(bytes.dtype() == DType::u8 &&
            bytes.shape() == Shape{shape[0], ceil_div(shape.without(0).numel(), 2)},
        "{}_nibbles does not have four bits for each element of {}", name, shape);
  return bytes;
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
    const Tensor codes = as_matrix(weight.on_host());
    const Tensor zero_points = for_each_weight(found->second.on_host(), codes.size(-1));
    weight = from_matrix(to(codes - zero_points, DType::i32), weight.shape());
  }
  return plain;
}

Tensor for_each_weight(const Tensor& of_groups, int64_t inputs) {
  const int64_t groups = of_groups.size(1);
  if (groups == 1) return of_groups;
  const Shape spread{of_groups.size(0), groups, group_size_for(inputs, groups)};
  return slice(flatten(expand(unsqueeze(of_groups, 2), spread), 1), 1, 0, inputs);
}

}  // namespace wick::nn
