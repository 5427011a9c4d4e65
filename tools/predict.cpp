#include "workflows/predict.h"

#include "autograd/ops/shape.h"
#include "data/text.h"
#include "report/plot.h"
#include "report/table.h"
#include "report/units.h"
#include "tools/verb.h"
#include "workflows/images.h"

namespace wick::tools {
namespace {

class Predict : public Verb {
 public:
  explicit Predict(CLI::App& app) : Verb(app, "predict", "Classify pictures or texts") {
    add_model_flags();
    flags->add_option("files", files_, "Pictures, or files with one text each");
    flags->add_option("--text", texts_, "A text. Give it again for another")
        ->allow_extra_args(false);
    flags->add_option("--encoding", text_options.encoding, "The text files' encoding")
        ->capture_default_str();
    flags->add_option("--show", show_, "Draw the pictures as the model saw them, in this SVG file");
    flags->add_option("--attention", attention_, "Draw where it looks in a text, in this SVG file");
    flags->add_flag("--force", force, "Replace such a file if it exists");
    flags->callback([this] {
      if (files_.empty() && texts_.empty()) throw CLI::RequiredError("--text or a file");
      if (!attention_.empty() && files_.size() + texts_.size() > 1)
        throw CLI::ValidationError("--attention takes one text");
    });
  }

 private:
  std::vector<Prediction> read_texts(const Model& model) const {
    check(show_.empty(), "--show is for pictures: for a text, use --attention");
    std::vector<std::string> texts = texts_;
    for (const std::string& text : texts_) check(!data::trim(text).empty(), "a --text has no text");
    for (const std::string& file : files_) {
      texts.push_back(data::read_example(file, text_options.encoding));
      check(!data::trim(texts.back()).empty(), "{} has no text", file);
    }
    auto predictions = predictions_of(model, classify(model, model.tokenizer->encode_all(texts)));
    if (!attention_.empty()) write_file(attention_, attention_picture(model, texts.front()));
    return predictions;
  }

  std::vector<Prediction> read_pictures(const Model& model) const {
    check(texts_.empty() && attention_.empty(), "{} is a model of images: give it picture files",
          model_path);
    const Tensor pixels = pictures_for(model.config, files_);
    auto predictions = predictions_of(
        model, classify(model, data::normalised(pixels, model.config.normalisation)));
    if (show_.empty()) return predictions;

    std::vector<report::Picture> seen;
    seen.reserve(pixels.size(0));
    for (int64_t i = 0; i < pixels.size(0); ++i) {
      seen.push_back(
          {fmt::format("{}: {:.0f}%", predictions[i].label, 100 * predictions[i].probability),
           data::kPictureSide, select(pixels, 0, i).to_vector<double>()});
    }
    write_file(show_, report::image_grid("What the model saw", seen));
    return predictions;
  }

  Answer run(Device device) override {
    for (const std::string& file : {show_, attention_}) {
      if (!file.empty()) check_new_file(file, files_);
    }
    const Model model = load(device);
    check(!model.config.writes_text(), "{} is of the kind 'lm', which has no classes: use generate",
          model_path);
    const std::vector<Prediction> predictions =
        model.config.reads_text() ? read_texts(model) : read_pictures(model);

    Answer answer;
    report::Table table({"input", "label", "probability"});
    for (size_t i = 0; i < predictions.size(); ++i) {
      const auto& [label, probability] = predictions[i];
      const bool is_file = i >= texts_.size();
      const std::string& input = is_file ? files_[i - texts_.size()] : texts_[i];
      answer.json["predictions"].push_back(
          {{"input", input}, {"label", label}, {"probability", probability}});
      table.add(
          {is_file ? input : fmt::format("{:.60}", input), label, report::percent(probability)});
    }
    answer.text = table.text();
    return answer;
  }

  std::vector<std::string> files_, texts_;
  std::string show_, attention_;
};

}  // namespace

std::unique_ptr<Verb> make_predict(CLI::App& app) { return std::make_unique<Predict>(app); }

}  // namespace wick::tools
