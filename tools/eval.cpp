#include "autograd/ops/shape.h"
#include "report/table.h"
#include "report/units.h"
#include "tools/verb.h"
#include "workflows/evaluate.h"
#include "workflows/predict.h"

namespace wick::tools {
namespace {

constexpr size_t kMostClassesInTable = 20;
constexpr size_t kMostClassesInJson = 1000;

void add_confusion(Answer& answer, const std::vector<std::string>& labels, const Tensor& matrix) {
  report::Table::Row header = {"label \\ predicted"};
  for (const std::string& label : labels) header.push_back(one_line(label));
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

Answer judge_classifier(const Model& model, const data::Dataset& test) {
  const Tensor logits = classify(model, test.inputs);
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

Answer judge_language_model(const Model& model, const data::Dataset& test) {
  const Evaluation result = evaluate(*model.network, test);
  return {
      {{"examples", result.examples}, {"perplexity", result.perplexity()}, {"loss", result.loss}},
      fmt::format("perplexity {:.2f} on {} tokens, loss {:.4f}\n", result.perplexity(),
                  report::count(result.examples), result.loss)};
}

class Eval : public Verb {
 public:
  explicit Eval(CLI::App& app)
      : Verb(app, "eval", "Measure a model's accuracy or perplexity on test data") {
    add_model_flags();
    add_data_flags();
  }

 private:
  Answer run(Device device) override {
    const Model model = load(device);
    const data::Dataset test = load_dataset(model, source(), data::Part::test);
    const bool seen = was_trained_on(model, test);
    if (seen)
      fmt::print(
          stderr,
          "note: the model was trained on this very data, so it will do worse on new examples\n");
    Answer answer = model.config.writes_text() ? judge_language_model(model, test)
                                               : judge_classifier(model, test);
    answer.json["trained_on_this_data"] = seen;
    return answer;
  }
};

}  // namespace

std::unique_ptr<Verb> make_eval(CLI::App& app) { return std::make_unique<Eval>(app); }

}  // namespace wick::tools
