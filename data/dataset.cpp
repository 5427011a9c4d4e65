#include "data/dataset.h"

#include <zlib.h>

#include <algorithm>
#include <map>

#include "tensor/index.h"
#include "tensor/map.h"
#include "tensor/random.h"

namespace wick::data {
namespace {

// Streams that no seeded op will reach.
constexpr kernels::RandomStream kSplitStream{0, ~uint64_t{0}};
constexpr kernels::RandomStream kSampleStream{1, ~uint64_t{0}};

Tensor rows_of(const Tensor& x, const std::vector<int64_t>& rows) {
  return raw::take("select", x, 0, tensor(rows, {std::ssize(rows)}, x.device()));
}

Sequences rows_of(const Sequences& x, const std::vector<int64_t>& sequences) {
  for (const int64_t s : sequences)
    check(s >= 0 && s < x.count(), "select: index {} is out of range for a size of {}", s,
          x.count());
  std::vector<int64_t> tokens;
  std::vector<int64_t> lengths;
  for (const int64_t s : sequences) {
    lengths.push_back(x.length(s));
    for (int64_t token = x.offsets()[s]; token < x.offsets()[s + 1]; ++token)
      tokens.push_back(token);
  }
  return {rows_of(x.values(), tokens), lengths};
}

const Tensor& values_of(const Inputs& inputs) {
  const auto* sequences = std::get_if<Sequences>(&inputs);
  return sequences != nullptr ? sequences->values() : std::get<Tensor>(inputs);
}

}  // namespace

const Sequences& Dataset::texts() const {
  check(std::holds_alternative<Sequences>(inputs), "this takes a data set of texts, as Sequences");
  return std::get<Sequences>(inputs);
}

Dataset Dataset::select(const std::vector<int64_t>& examples) const {
  if (has_labels())
    check(labels.size(0) == size(), "a data set has {} inputs but {} labels", size(),
          labels.size(0));
  const Tensor chosen_labels = has_labels() ? rows_of(labels, examples) : labels;
  return {std::visit([&](const auto& x) { return Inputs(rows_of(x, examples)); }, inputs),
          chosen_labels};
}

Dataset Dataset::sample(int64_t count) const {
  std::vector<int64_t> examples = permutation(size(), kSampleStream);
  examples.resize(std::clamp<int64_t>(count, 0, size()));
  return select(examples);
}

Dataset Dataset::to(Device device) const {
  const Tensor values = raw::to(values_of(inputs), device);
  const auto* sequences = std::get_if<Sequences>(&inputs);
  return {sequences != nullptr ? Inputs(sequences->with(values)) : Inputs(values),
          has_labels() ? raw::to(labels, device) : labels};
}

std::string Dataset::fingerprint(int64_t bytes) const {
  return data::fingerprint(size(), labels, values_of(inputs), bytes);
}

std::string fingerprint(int64_t examples, const Tensor& labels, const Tensor& inputs,
                        int64_t bytes) {
  uLong checksum = 0;
  for (const Tensor& x : {labels, inputs}) {
    if (!x.defined()) continue;
    const Tensor host = x.on_host();
    checksum =
        crc32_z(checksum, static_cast<const Bytef*>(host.address()), std::min(host.bytes(), bytes));
  }
  return fmt::format("{}-{:08x}", examples, checksum);
}

Split hold_out(const Tensor& labels, double share) {
  check(share >= 0 && share < 1, "hold_out: the share must be at least 0 and under 1, not {}",
        share);
  const std::vector<int64_t> classes = labels.to_vector<int64_t>();
  std::map<int64_t, double> wanted;
  for (const int64_t label : classes) ++wanted[label];
  for (auto& [label, count] : wanted) count *= share;

  Split split;
  for (const int64_t example : permutation(std::ssize(classes), kSplitStream)) {
    (--wanted[classes[example]] >= 0 ? split.validation : split.train).push_back(example);
  }
  std::ranges::sort(split.train);
  std::ranges::sort(split.validation);
  return split;
}

}  // namespace wick::data
