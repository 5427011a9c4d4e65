#include "workflows/predict.h"

#include "autograd/ops.h"
#include "data/windows.h"
#include "report/plot.h"
#include "tensor/index.h"
#include "workflows/evaluate.h"

namespace wick {

Tensor classify(const Model& model, const Inputs& inputs) {
  check(!model.config.writes_text(), "a language model has no classes: generate with it instead");
  const auto* texts = std::get_if<Sequences>(&inputs);
  if (texts == nullptr) return logits_of(*model.network, inputs);

  const int64_t length = model.config.text_options().max_length;
  const data::Windows windows = data::sliding_windows(*texts, length, length / 2);
  const Tensor owners = tensor(windows.texts);
  const auto sum_by_text = [&](const Tensor& x) {
    return raw::add_to_table("classify", x, 0, owners, texts->count());
  };
  const Tensor weights = unsqueeze(maximum(tensor(windows.ids.lengths()), 1.0), 1);
  return sum_by_text(logits_of(*model.network, windows.ids) * weights) / sum_by_text(weights);
}

std::vector<Prediction> predictions_of(const Model& model, const Tensor& logits) {
  const std::vector<int64_t> classes = argmax(logits, 1).to_vector<int64_t>();
  const std::vector<double> probabilities = amax(softmax(logits), 1).to_vector<double>();
  std::vector<Prediction> predictions;
  for (size_t i = 0; i < classes.size(); ++i) {
    check(!std::isnan(probabilities[i]),
          "the model's output is not a number: are its weights damaged?");
    predictions.push_back({model.config.labels.at(classes[i]), probabilities[i]});
  }
  return predictions;
}

std::string attention_picture(const Model& model, const std::string& text) {
  constexpr int64_t kMostShown = 1024;
  auto& body = dynamic_cast<nn::LiteBody&>(*model.network);
  const Tensor ids = data::head_and_tail(model.tokenizer->encode_all({text}),
                                         std::min(body.max_length(), kMostShown))
                         .values();
  check(ids.numel() > 0, "the text has no tokens to look at");

  const EvalScope eval(body);
  const Tensor received = mean(body.attention_maps(to(ids, body.device())), {1, 2});
  std::vector<report::Sample> layers;
  layers.reserve(received.size(0));
  for (int64_t layer = 0; layer < received.size(0); ++layer) {
    layers.push_back(
        {fmt::format("layer {}", layer + 1), select(received, 0, layer).to_vector<double>()});
  }
  return report::shaded_text("Where the model looks",
                             model.tokenizer->spell_out(ids.to_vector<int64_t>()), layers);
}

}  // namespace wick
