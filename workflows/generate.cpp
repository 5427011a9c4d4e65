#include "workflows/generate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "autograd/ops.h"
#include "workflows/evaluate.h"

namespace wick {
namespace {

/// The ids of the `k` largest logits and of those that tie with the last, the largest first.
std::vector<int64_t> likeliest(const std::vector<float>& logits, int64_t k) {
  std::vector<float> ranked = logits;
  const auto kth = ranked.begin() + (k > 0 ? std::min(k, std::ssize(ranked)) : ranked.size()) - 1;
  std::nth_element(ranked.begin(), kth, ranked.end(), std::greater());
  std::vector<int64_t> ids;
  for (int64_t id = 0; id < std::ssize(logits); ++id) {
    if (logits[id] >= *kth) ids.push_back(id);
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

std::vector<int64_t> generate(nn::LiteLanguageModel& model, const std::vector<int64_t>& prompt,
                              int64_t count, Sampling sampling,
                              const std::function<void(int64_t)>& on_token) {
  check(!prompt.empty(), "generate: the prompt has no tokens to go on from");
  const EvalScope eval(model);
  const Device device = model.device();
  std::vector<int64_t> text = prompt;
  std::vector<KeyValueCache> caches;
  int64_t unread = std::min(std::ssize(text), model.max_length());

  for (int64_t i = 0; i < count; ++i) {
    // The cached keys belong to their positions, so a full cache cannot just lose its oldest.
    if (!caches.empty() && caches.front().length == model.max_length()) {
      caches.clear();
      unread = ceil_div(model.max_length(), 2);
    }
    const Tensor ids = tensor<int64_t>({text.end() - unread, text.end()}, {unread}, device);
    text.push_back(sample(model.next_logits(ids, caches), sampling));
    unread = 1;
    if (on_token) on_token(text.back());
  }
  return {text.begin() + std::ssize(prompt), text.end()};
}

}  // namespace wick
