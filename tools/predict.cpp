#include "workflows/predict.h"

#include "data/text.h"
#include "report/table.h"
#include "report/units.h"
#include "tools/verb.h"

namespace wick::tools {
namespace {

class Predict : public Verb {
 public:
  explicit Predict(CLI::App& app) : Verb(app, "predict", "Classify texts") {
    add_model_flags();
    flags->add_option("files", files_, "Files with one text each");
    flags->add_option("--text", texts_, "A text. Give it again for another")
        ->allow_extra_args(false);
    flags->add_option("--encoding", text_options.encoding, "The files' encoding")
        ->capture_default_str();
    flags->add_option("--attention", attention_, "Draw where the model looks, in this SVG file");
    flags->add_flag("--force", force, "Replace that file if it exists");
    flags->callback([this] {
      if (files_.empty() && texts_.empty()) throw CLI::RequiredError("--text or a file");
      if (!attention_.empty() && files_.size() + texts_.size() > 1)
        throw CLI::ValidationError("--attention takes one text");
    });
  }

 private:
  Answer run(Device device) override {
    if (!attention_.empty()) check_new_file(attention_, files_);
    const Model model = load(device);
    check(model.config.kind() == "classifier",
          "{} is of the kind '{}', and predict takes a classifier of texts", model_path,
          model.config.kind());

    std::vector<std::string> inputs = texts_;
    std::vector<std::string> texts = texts_;
    for (const std::string& file : files_) {
      inputs.push_back(file);
      texts.push_back(data::read_text(file, text_options.encoding));
    }
    for (size_t i = 0; i < texts.size(); ++i)
      check(!data::trim(texts[i]).empty(), "'{:.60}' has no text", inputs[i]);
    const std::vector<Prediction> predictions =
        predictions_of(model, classify(model, model.tokenizer->encode_all(texts)));
    if (!attention_.empty()) write_file(attention_, attention_picture(model, texts.front()));

    Answer answer;
    report::Table table({"input", "label", "probability"});
    for (size_t i = 0; i < inputs.size(); ++i) {
      const auto& [label, probability] = predictions[i];
      answer.json["predictions"].push_back(
          {{"input", inputs[i]}, {"label", label}, {"probability", probability}});
      const std::string shown = i < texts_.size() ? fmt::format("{:.60}", inputs[i]) : inputs[i];
      table.add({one_line(shown), one_line(label), report::percent(probability)});
    }
    answer.text = table.text();
    return answer;
  }

  std::vector<std::string> files_, texts_;
  std::string attention_;
};

}  // namespace

std::unique_ptr<Verb> make_predict(CLI::App& app) { return std::make_unique<Predict>(app); }

}  // namespace wick::tools
