#include <cmath>

#include "data/bpe.h"
#include "data/vocabulary.h"
#include "nn/nn.h"
#include "tests/support.h"
#include "workflows/evaluate.h"
#include "workflows/generate.h"
#include "workflows/model_folder.h"
#include "workflows/predict.h"

namespace wick::test {
namespace {

const Path kStored = source_root() / "tests/fixtures/format1";

std::vector<double> shares_of(const std::vector<float>& probabilities, Sampling sampling) {
  constexpr int kDraws = 4000;
  manual_seed(1);
  std::vector<double> shares(probabilities.size());
  const Tensor logits = log(tensor(probabilities));
  for (int draw = 0; draw < kDraws; ++draw) shares.at(sample(logits, sampling)) += 1.0 / kDraws;
  return shares;
}

TEST_CASE("sampling applies the temperature, then top-k with its ties, then top-p", "[workflows]") {
  const std::vector<float> p = {0.1, 0.4, 0, 0.25, 0.25};
  CHECK_CLOSE(shares_of(p, {1, 0, 1}), {0.1, 0.4, 0, 0.25, 0.25}, 0.02);
  CHECK_CLOSE(shares_of(p, {0, 0, 1}), {0, 1, 0, 0, 0}, 1e-9);
  CHECK_CLOSE(shares_of(p, {1, 2, 1}), {0, 0.444, 0, 0.278, 0.278}, 0.02);
  CHECK_CLOSE(shares_of(p, {1, 0, 0.5}), {0, 0.615, 0, 0.385, 0}, 0.02);
  // Squared, the likeliest has 0.16 / 0.295 of the weight, which is enough for this top-p.
  CHECK_CLOSE(shares_of(p, {0.5, 0, 0.5}), {0, 1, 0, 0, 0}, 1e-9);
  CHECK_FAILS(sample(tensor({1, NAN})), "not a number");
}

TEST_CASE("greedy generation equals running the whole text each time, and outlasts the positions",
          "[workflows]") {
  const Model model = load_model(kStored / "lm");
  auto& network = dynamic_cast<nn::LiteLanguageModel&>(*model.network);
  data::Ids text = model.tokenizer->encode("The");
  const data::Ids generated = generate(network, text, 3 * network.max_length(), {0});
  REQUIRE(std::ssize(generated) == 3 * network.max_length());
  for (size_t i = 0; std::ssize(text) <= network.max_length(); ++i) {
    const Tensor logits = network(Sequences(tensor(text), {std::ssize(text)}));
    text.push_back(argmax(select(logits, 0, -1)).item<int64_t>());
    CHECK(generated[i] == text.back());
  }
}

TEST_CASE("a stream holds back the start of a character", "[workflows]") {
  const data::Bpe bytes = data::Bpe::train({"x"}, {256});
  CHECK(bytes.spell_out(bytes.encode("a好")) == std::vector<std::string>{"a", "", "", "好"});
  data::TextStream stream(bytes);
  CHECK(stream.push(bytes.encode("好")[0]).empty());
  CHECK(stream.finish() == "\uFFFD");
}

TEST_CASE("a long text gets the mean of its windows' logits, by their lengths", "[workflows]") {
  const Model model = load_model(kStored / "classifier_bpe");
  REQUIRE(model.config.text_options().max_length == 16);
  const Tensor ids = arange(30);
  const auto logits_for = [&](int64_t start, int64_t end) {
    return logits_of(*model.network, unsqueeze(slice(ids, 0, start, end), 0));
  };
  const Tensor of_long =
      (16 * logits_for(0, 16) + 16 * logits_for(8, 24) + 9 * logits_for(16, 25)) / 41;
  CHECK_CLOSE(classify(model, Sequences(ids, {25, 5})), cat({of_long, logits_for(25, 30)}));
}

TEST_CASE("perplexity counts each token of a text but its first, once", "[workflows]") {
  const Scratch scratch;
  const Model model = load_model(kStored / "lm");
  for (const Tensor& parameter : model.network->parameters()) assign(parameter.detach(), 0);
  const std::string text = easy_reviews(20);
  const DataSource source{scratch.file("a.txt", text), {}, 0};
  const Evaluation result = evaluate(*model.network, load_dataset(model, source, data::Part::test));
  CHECK(result.examples == std::ssize(model.tokenizer->encode(text)) - 1);
  CHECK_CLOSE(std::vector{result.perplexity()}, {1.0 * model.tokenizer->size()}, 1e-5);
}

TEST_CASE("held-out texts reach neither the tokenizer nor a language model", "[workflows]") {
  const Scratch scratch;
  const auto csv_with = [](const std::vector<int64_t>& marked) {
    std::string csv = "text,label\n";
    for (int64_t row = 0; row < 80; ++row)
      csv +=
          fmt::format("{},{}\n", std::ranges::count(marked, row) > 0 ? "zq zq zq" : "a b", row % 2);
    return csv;
  };
  const std::vector<int64_t> held_out =
      data::hold_out(arange(80) - 2 * to(floor(arange(80) / 2), DType::i64)).validation;
  const DataSource source{scratch.file("a.csv", csv_with(held_out))};
  for (const int64_t classes : {0, 2}) {
    const Task task =
        start_task(nn::LiteTransformerOptions{.width = 8, .classes = classes}, source);
    const data::Ids secret = task.model.tokenizer->encode("zq");
    CHECK(secret.size() == 2);
    CHECK(sum(task.train.texts().values() == secret[0]).item() == 0);
    CHECK(sum(task.validation.texts().values() == secret[0]).item() == 3 * 4);
  }
}

TEST_CASE("a classifier starts with the weights of a language model", "[workflows]") {
  const Scratch scratch;
  const Model language_model = load_model(kStored / "lm");
  const Task task = classifier_from(language_model, {scratch.file("a.csv", easy_reviews(40))});
  const NamedTensors state = task.model.network->state_dict();
  for (const auto& [name, x] : language_model.network->state_dict())
    CHECK_CLOSE(state.at(name), x, 0);
  CHECK(state.at("head.weight").size(0) == 2);
}

TEST_CASE("a model's folder has the kind of tokenizer that the model was given", "[workflows]") {
  const Scratch scratch;
  const auto words = std::make_shared<data::Vocabulary>(data::Vocabulary::build({"a b"}));
  save_model(
      new_model({nn::LiteTransformerOptions{.vocab_size = 3, .width = 4}, {"x", "y"}}, words),
      scratch / "model");
  CHECK(load_tokenizer(scratch / "model")->encode("B") == data::Ids{2});
}

TEST_CASE("a confusion matrix has the true classes as its rows", "[workflows]") {
  const Tensor logits = tensor({9, 0, 0, 9, 0, 0, 0, 0, 9, 0, 9, 0}, {4, 3});
  const Tensor labels = tensor<int64_t>({0, 1, 1, 1});
  CHECK_CLOSE(confusion_matrix(logits, labels), tensor({1, 0, 0, 1, 1, 1, 0, 0, 0}, {3, 3}), 0);
  CHECK(majority_baseline(labels) == 0.75);
}

}  // namespace
}  // namespace wick::test
