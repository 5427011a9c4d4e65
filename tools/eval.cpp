#include "autograd/ops/shape.h"
#include "report/table.h"
#include "report/units.h"
#include "tools/verb.h"
#include "workflows/perplexity.h"
#include "workflows/predict.h"

namespace wick::tools {
namespace {

constexpr size_t kMostClassesInTable = 20;
constexpr size_t kMostClassesInJson = 1000;

void add_confusion(Answer& answer, const std::vector<std::string>& labels, const Tensor& matrix) {
  report::Table::Row header = {"label \\ predicted"};
  header.insert(header.end(), labels.begin(), labels.end());
  report::Table table(header);
  for (int64_t label = 0; label < matrix.size(0); ++label) {
    const std::vector<int64_t> counts = select(matrix, 0, label).to_vector<int64_t>();
    answer.json["confusion"].push_back(counts);
    report::Table::Row row = {header[label + 1]};
    for (const int64_t count : counts) row.push_back(report::count(count));
    table.add(row);
  }
  if (labels.size() <= kMostClassesInTable) answer.text += '\n' + table.text();
}

Answer describe_classifier(const Model& model, const Tensor& logits, const data::Dataset& test) {
  const auto [examples, accuracy, loss] = evaluate(logits, test.labels);
  const double baseline = majority_baseline(test.labels);
  Answer answer{{{"examples", examples},
                 {"accuracy", accuracy},
                 {"loss", loss},
                 {"majority_baseline", baseline},
                 {"labels", model.config.labels}},
                fmt::format("accuracy {} on {} examples, loss {:.4f}\n"
                            "majority baseline {}: always answering with the commonest label\n",
                            report::percent(accuracy), report::count(examples), loss,
                            report::percent(baseline))};
  if (model.config.labels.size() <= kMostClassesInJson)
    add_confusion(answer, model.config.labels, confusion_matrix(logits, test.labels));
  return answer;
}

Answer describe_language_model(const Evaluation& result) {
  return {
      {{"examples", result.examples}, {"perplexity", result.perplexity()}, {"loss", result.loss}},
      fmt::format("perplexity {:.2f} on {} tokens, loss {:.4f}\n", result.perplexity(),
                  report::count(result.examples), result.loss)};
}

Answer with_comparison(Answer answer, const Model& model, const Evaluation& reference,
                       Divergence divergence) {
  answer.json["against_" + score_name(model)] = score(model, reference);
  answer.json["kl_divergence"] = divergence.kl;
  answer.json["agreement"] = divergence.agreement;
  answer.text += fmt::format(
      "against a model with {} {}: KL divergence {:.4f} nats, and the same first choice in {}\n",
      score_name(model), score_text(model, reference), divergence.kl,
      report::percent(divergence.agreement));
  return answer;
}

class Eval : public Verb {
 public:
  explicit Eval(CLI::App& app)
      : Verb(app, "eval", "Measure a model's accuracy or perplexity on test data") {
    add_model_flags();
    add_data_flags();
    add_window_flag();
    flags->add_option("--against", against_, "Also measure how far it is from this model");
    flags->add_option("--tokens", tokens_, "Only about this many, from all over the text")
        ->transform(count_in_decimal());
  }

 private:
  data::Dataset test_data(const Model& model) const {
    check(!tokens_ || model.config.writes_text(), "--tokens is only for language models");
    const data::Dataset test = load_dataset(model, source(), data::Part::test);
    return tokens_ ? some_windows(test, *tokens_) : test;
  }

  Answer judge(const Model& model) const {
    const data::Dataset test = test_data(model);
    Answer answer = model.config.writes_text()
                        ? describe_language_model(evaluate_next_tokens(*model.network, test.texts(),
                                                                       model.given_tokens()))
                        : describe_classifier(model, classify(model, test.inputs), test);
    return with_note_if_seen(answer, model, test);
  }

  Answer compare_classifiers(Model reference, Device device) const {
    const data::Dataset own = test_data(reference);
    const Tensor expected = classify(reference, own.inputs);
    reference.network = nullptr;

    const Model model = load(device);
    check(!model.config.writes_text() && model.config.labels == reference.config.labels,
          "{} and {} do not have the same classes", model_path, against_);
    const data::Dataset test = test_data(model);
    const Tensor logits = classify(model, test.inputs);
    return with_note_if_seen(
        with_comparison(describe_classifier(model, logits, test), model,
                        evaluate(expected, own.labels), divergence(expected, logits)),
        model, test);
  }

  Answer compare_language_models(Model reference, Device device) const {
    const data::Dataset test = test_data(reference);
    const ReferencePredictions predictions(std::move(reference), test.texts());

    const Model model = load(device);
    check(model.config.writes_text() &&
              test_data(model).fingerprint(INT64_MAX) == test.fingerprint(INT64_MAX),
          "{} and {} do not cut the text into the same tokens and windows", model_path, against_);
    const Comparison result = predictions.compare(model);
    return with_note_if_seen(with_comparison(describe_language_model(result.model), model,
                                             result.reference, result.divergence),
                             model, test);
  }

  Answer with_note_if_seen(Answer answer, const Model& model, const data::Dataset& test) const {
    // A sample, or a published model's windows, cannot tell which text they came from.
    const bool seen = tokens_ || model.origin ? was_trained_on(model, source(), data::Part::test)
                                              : was_trained_on(model, test);
    if (seen)
      fmt::print(
          stderr,
          "note: the model was trained on this very data, so it will do worse on new examples\n");
    answer.json["trained_on_this_data"] = seen;
    return answer;
  }

  Answer run(Device device) override {
    if (against_.empty()) return judge(load(device));
    check(std::filesystem::is_directory(model_path), "there is no model folder {}", model_path);
    Model reference = load(against_, {}, device);
    return reference.config.writes_text() ? compare_language_models(std::move(reference), device)
                                          : compare_classifiers(std::move(reference), device);
  }

  std::string against_;
  std::optional<int64_t> tokens_;
};

}  // namespace

std::unique_ptr<Verb> make_eval(CLI::App& app) { return std::make_unique<Eval>(app); }

}  // namespace wick::tools
