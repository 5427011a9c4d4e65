#include "workflows/perplexity.h"

#include "autograd/ops.h"
#include "data/batches.h"
#include "data/windows.h"
#include "nn/prune/masks.h"
#include "nn/stored_linear.h"

namespace wick {
namespace {

// With 50,000 logits each, this many tokens take 50 MB.
constexpr int64_t kTokensAtATime = 256;

/// Calls `use(features, labels)` for a few tokens at a time, always in the same order. Of a model
/// that is no LanguageModel, the logits stand for the features.
void for_predictions(nn::Module& model, const Sequences& windows, int64_t given,
                     const std::function<void(const Tensor&, const Tensor&)>& use) {
  const NoGrad no_grad;
  const EvalScope eval(model);
  auto* transformer = dynamic_cast<nn::LanguageModel*>(&model);
  const int64_t per_batch = ceil_div(2048, std::max<int64_t>(windows.longest(), 1));
  for (const data::Dataset& batch : data::Batches({windows}, {per_batch, /*shuffle=*/false})) {
    const data::Dataset task = data::next_token_task(batch.texts()).to(model.device());
    if (task.labels.numel() == 0) continue;
    const Tensor features =
        transformer != nullptr ? transformer->features(task.texts()) : model(task.inputs);

    std::vector<int64_t> counted;
    const std::vector<int64_t> positions = task.texts().positions().to_vector<int64_t>();
    for (int64_t token = 0; token < std::ssize(positions); ++token) {
      if (positions[token] + 1 >= given) counted.push_back(token);
    }
    if (counted.empty()) continue;
    for (const Tensor& rows : split(to(tensor(counted), model.device()), kTokensAtATime))
      use(index_select(features, 0, rows), index_select(task.labels, 0, rows));
  }
}

/// A mean over tokens, which come in parts.
class Mean {
 public:
  void add(double mean_of_part, int64_t count) {
    sum_ += mean_of_part * static_cast<double>(count);
    count_ += count;
  }
  int64_t count() const { return count_; }
  double value() const {
    check(count_ > 0, "evaluate: no text has two tokens, so there is nothing to predict");
    return sum_ / static_cast<double>(count_);
  }

 private:
  double sum_ = 0;
  int64_t count_ = 0;
};

struct Score {
  Mean accuracy, loss;

  void add(const Tensor& logits, const Tensor& labels) {
    const Evaluation part = evaluate(logits, labels);
    accuracy.add(part.accuracy, part.examples);
    loss.add(part.loss, part.examples);
  }
  Evaluation result() const { return {loss.count(), accuracy.value(), loss.value()}; }
};

}  // namespace

Evaluation evaluate_next_tokens(nn::Module& model, const Sequences& windows, int64_t given) {
  auto* transformer = dynamic_cast<nn::LanguageModel*>(&model);
  Score score;
  for_predictions(model, windows, given, [&](const Tensor& features, const Tensor& labels) {
    score.add(transformer != nullptr ? transformer->logits(features) : features, labels);
  });
  return score.result();
}

data::Dataset some_windows(const data::Dataset& windows, int64_t tokens) {
  return windows.sample(ceil_div(tokens, std::max<int64_t>(windows.texts().longest(), 1)));
}

ReferencePredictions::ReferencePredictions(Model reference, const Sequences& windows)
    : reference_(std::move(reference)), windows_(windows) {
  for_predictions(reference_.language_model(), windows_, reference_.given_tokens(),
                  [&](const Tensor& features, const Tensor& /*labels*/) {
                    features_.push_back(to(features, Device::cpu));
                  });
  for (const auto& [name, layer] : nn::prune::select_in_any_form(*reference_.network, {"blocks"}))
    nn::release(*layer);
}

Comparison ReferencePredictions::compare(const Model& model) const {
  check(model.config.vocab_size() == reference_.config.vocab_size(),
        "one model has {} tokens and the other {}, so their predictions cannot be compared",
        model.config.vocab_size(), reference_.config.vocab_size());
  Score own;
  Score other;
  Mean distance;
  Mean agreement;
  auto kept = features_.begin();
  for_predictions(
      model.language_model(), windows_, reference_.given_tokens(),
      [&](const Tensor& features, const Tensor& labels) {
        const Tensor logits = model.language_model().logits(features);
        const Tensor expected =
            to(reference_.language_model().logits(to(*kept++, reference_.network->device())),
               logits.device());
        own.add(logits, labels);
        other.add(expected, labels);
        const Divergence part = divergence(expected, logits);
        distance.add(part.kl, labels.numel());
        agreement.add(part.agreement, labels.numel());
      });
  return {own.result(), other.result(), {distance.value(), agreement.value()}};
}

}  // namespace wick
