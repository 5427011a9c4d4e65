#include "workflows/evaluate.h"

#include <algorithm>
#include <map>

#include "autograd/ops.h"
#include "data/batches.h"
#include "workflows/perplexity.h"

namespace wick {
namespace {

/// Enough rows (examples, or tokens) for full speed, and on a CPU few enough to stay in the cache.
data::Batches batches_of(const Inputs& inputs, Device device) {
  const int64_t rows_per_batch = device == Device::cuda ? 16'384 : 2048;
  const auto* sequences = std::get_if<Sequences>(&inputs);
  const Tensor& values = sequences != nullptr ? sequences->values() : std::get<Tensor>(inputs);
  const int64_t rows_per_example = sequences != nullptr ? sequences->longest() / 2
                                   : is_floating(values.dtype())
                                       ? 4                 // an image may become many patches
                                       : values.size(-1);  // of ids
  const int64_t size = ceil_div(rows_per_batch, std::max<int64_t>(rows_per_example, 1));
  return data::Batches({inputs}, {.size = size, .shuffle = false});
}

}  // namespace

Tensor logits_of(nn::Module& model, const Inputs& inputs) {
  const NoGrad no_grad;
  const EvalScope eval(model);
  const Device device = model.device();
  std::vector<Tensor> logits;
  for (const data::Dataset& batch : batches_of(inputs, device))
    logits.push_back(model(batch.to(device).inputs));
  if (logits.empty()) logits.push_back(model(data::Dataset{inputs}.to(device).inputs));
  return to(to(cat(logits), DType::f32), Device::cpu);
}

Evaluation evaluate(nn::Module& model, const data::Dataset& dataset) {
  check(dataset.size() > 0, "evaluate: there are no examples{}",
        dataset.has_labels() ? "" : ": a text needs at least two tokens");
  if (!dataset.has_labels()) return evaluate_next_tokens(model, dataset.texts());
  return evaluate(logits_of(model, dataset.inputs), to(dataset.labels, Device::cpu));
}

Evaluation evaluate(const Tensor& logits, const Tensor& labels) {
  const auto loss = cross_entropy(logits, labels).item<double>();
  check(!std::isnan(loss),
        "evaluate: the model's output is not a number: are its weights damaged?");
  const auto right = sum(argmax(logits, 1) == labels).item<double>();
  return {labels.numel(), right / static_cast<double>(labels.numel()), loss};
}

Divergence divergence(const Tensor& reference_logits, const Tensor& logits) {
  check(logits.rank() == 2 && logits.shape() == reference_logits.shape(),
        "divergence: the logits {} and {} do not answer the same questions",
        reference_logits.shape(), logits.shape());
  const Tensor log_p = log_softmax(reference_logits);
  const Tensor distances = sum(exp(log_p) * (log_p - log_softmax(logits)), 1);
  const Tensor agree = argmax(logits, 1) == argmax(reference_logits, 1);
  return {mean(distances).item<double>(), mean(to(agree, DType::f32)).item<double>()};
}

Tensor confusion_matrix(const Tensor& logits, const Tensor& labels) {
  const int64_t classes = logits.size(1);
  std::vector<int64_t> counts(classes * classes);
  for (const int64_t cell : (labels * classes + argmax(logits, 1)).to_vector<int64_t>())
    ++counts.at(cell);
  return tensor(counts, {classes, classes});
}

double majority_baseline(const Tensor& labels) {
  std::map<int64_t, double> counts;
  double most = 0;
  for (const int64_t label : labels.to_vector<int64_t>()) most = std::max(most, ++counts[label]);
  return most / static_cast<double>(labels.numel());
}

}  // namespace wick
