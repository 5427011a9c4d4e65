#include "tensor/sequences.h"

#include <algorithm>
#include <numeric>

#include "tensor/create.h"

namespace wick {

Sequences::Sequences(Tensor values, const std::vector<int64_t>& lengths)
    : values_(std::move(values)) {
  const int64_t tokens = values_.size(0);
  Packing packing;
  for (const int64_t length : lengths) {
    check(length >= 0 && length <= tokens, "Sequences: a length of {} does not fit {} tokens",
          length, tokens);
    packing.offsets.push_back(packing.offsets.back() + length);
    packing.longest = std::max(packing.longest, length);
  }
  check(packing.offsets.back() == tokens,
        "Sequences: the lengths add up to {}, but there are {} tokens", packing.offsets.back(),
        tokens);
  packing.offsets_on_device =
      tensor(packing.offsets, {std::ssize(packing.offsets)}, values_.device());
  packing_ = std::make_shared<const Packing>(std::move(packing));
}

std::vector<int64_t> Sequences::lengths() const {
  std::vector<int64_t> lengths(count());
  for (int64_t s = 0; s < count(); ++s) lengths[s] = length(s);
  return lengths;
}

Tensor Sequences::positions(int64_t first) const {
  std::vector<int64_t> positions(values_.size(0));
  for (int64_t s = 0; s < count(); ++s) {
    std::iota(positions.begin() + offsets()[s], positions.begin() + offsets()[s + 1], first);
  }
  return tensor(positions, {values_.size(0)}, values_.device());
}

Tensor Sequences::owners() const {
  std::vector<int64_t> owners;
  for (int64_t s = 0; s < count(); ++s) owners.insert(owners.end(), length(s), s);
  return tensor(owners, {values_.size(0)}, values_.device());
}

Sequences Sequences::with(Tensor values) const {
  if (values.device() != values_.device()) return {std::move(values), lengths()};
  check(values.size(0) == values_.size(0), "Sequences: values of shape {} do not have {} tokens",
        values.shape(), values_.size(0));
  Sequences result = *this;
  result.values_ = std::move(values);
  return result;
}

int64_t count_examples(const Inputs& inputs) {
  const auto* sequences = std::get_if<Sequences>(&inputs);
  return sequences != nullptr ? sequences->count() : std::get<Tensor>(inputs).size(0);
}

}  // namespace wick
