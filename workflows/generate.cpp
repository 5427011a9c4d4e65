#include "workflows/generate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "autograd/ops.h"
#include "workflows/evaluate.h"

namespace wick {
namespace {

// A long prompt is read in pieces, which bounds the memory that it takes.
constexpr size_t kTokensAtATime = 512;

/// The ids of the `k` largest logits and of those that tie with the last, the largest first.
std::vector<int64_t> likeliest(const std::vector<float>& logits, int64_t k) {
  std::vector<float> largest(k > 0 ? std::min(k, std::ssize(logits)) : logits.size());
  std::ranges::partial_sort_copy(logits, largest, std::greater());
  std::vector<int64_t> ids;
  for (int64_t id = 0; id < std::ssize(logits); ++id) {
    if (logits[id] >= largest.back()) ids.push_back(id);
  }
  std::ranges::stable_sort(ids, std::greater(), [&](int64_t id) { return logits[id]; });
  return ids;
}

}  // namespace

int64_t sample(const Tensor& logits, Sampling sampling) {
  const auto [temperature, top_k, top_p] = sampling;
  check(temperature >= 0 && top_k >= 0 && top_p > 0 && top_p <= 1,
        "sample: the temperature and top-k cannot be negative, and top-p must be over 0 and at "
        "most 1");
  check(logits.rank() == 1 && logits.numel() > 0, "sample: takes logits [vocab_size], not {}",
        logits.shape());
  const std::vector<float> values = logits.to_vector();
  check(std::ranges::all_of(values, [](float logit) { return logit < INFINITY; }),
        "sample: the model's output is not a number: are its weights damaged?");
  const std::vector<int64_t> ids = likeliest(values, temperature == 0 ? 1 : top_k);
  if (temperature == 0) return ids.front();

  // Running sums of the weights: a number drawn up to the last falls into one token's stretch.
  std::vector<double> sums;
  sums.reserve(ids.size());
  for (const int64_t id : ids)
    sums.push_back(std::exp((values[id] - values[ids[0]]) / temperature));
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  const double nucleus = *std::ranges::lower_bound(sums, top_p * sums.back());
  return ids.at(std::ranges::upper_bound(sums, rand({}).item() * nucleus) - sums.begin());
}

Tensor Reader::next_logits(std::span<const int64_t> text) {
  check(!text.empty(), "generate: the prompt has no tokens to go on from");
  // The last token is always read, because its logits were not kept.
  read_.erase(std::ranges::mismatch(read_, text.first(text.size() - 1)).in1, read_.end());
  for (KeyValueCache& cache : caches_) cache.length = std::ssize(read_);

  const Device device = model_.blocks().front()->device();
  Tensor logits;
  while (read_.size() < text.size()) {
    const auto piece =
        text.subspan(read_.size(), std::min(kTokensAtATime, text.size() - read_.size()));
    logits = model_.next_logits(to(tensor<int64_t>({piece.begin(), piece.end()}), device), caches_);
    read_.insert(read_.end(), piece.begin(), piece.end());
  }
  return logits;
}

std::vector<int64_t> Reader::generate(const std::vector<int64_t>& prompt, int64_t count,
                                      Sampling sampling, const std::vector<int64_t>& stop_ids,
                                      const OnToken& on_token) {
  const EvalScope eval(model_);
  std::vector<int64_t> text = prompt;
  int64_t first = std::max<int64_t>(std::ssize(text) - model_.max_length(), 0);
  for (int64_t i = 0; i < count; ++i) {
    // The cached keys belong to their positions, so a full cache cannot just lose its oldest.
    if (std::ssize(text) - first > model_.max_length())
      first = std::ssize(text) - ceil_div(model_.max_length(), 2);
    const int64_t id = sample(next_logits(std::span(text).subspan(first)), sampling);
    if (std::ranges::count(stop_ids, id) > 0) break;
    text.push_back(id);
    if (on_token) on_token(id);
  }
  return {text.begin() + std::ssize(prompt), text.end()};
}

}  // namespace wick
