#include "workflows/task.h"

#include <algorithm>

#include "autograd/ops.h"
#include "data/bpe.h"
#include "data/text.h"
#include "data/vocabulary.h"
#include "data/windows.h"
#include "nn/prune/prune.h"
#include "nn/prune/sparse_linear.h"
#include "nn/state.h"
#include "workflows/images.h"
#include "workflows/stored_layers.h"

namespace wick {
namespace {

using data::Dataset;
using data::Part;

/// Texts, and which of them are held out. Those of a plain text file have no labels.
struct Corpus {
  data::LabelledTexts rows;
  data::Split split;
};

// A plain text becomes two: its start, and its held-out end, cut where a line or a word ends.
Corpus read_plain_text(const DataSource& source) {
  const std::string text =
      data::plain_line_ends(data::read_text(source.path, source.text.encoding));
  const auto wanted = static_cast<size_t>(static_cast<double>(text.size()) * (1 - source.held_out));
  size_t cut = text.find_first_of("\n ", wanted);
  if (cut == std::string::npos) cut = data::whole_characters(text.substr(0, wanted));
  return {{{text.substr(0, cut), text.substr(cut)}, {}}, {{0}, {1}}};
}

Corpus read_corpus(const DataSource& source, Part part, bool needs_labels) {
  check(!source.path.empty(), "a model of texts needs --data: {}a CSV file, or a folder",
        needs_labels ? "" : "a text file, ");
  if (!needs_labels && !data::holds_labelled_texts(source.path)) return read_plain_text(source);
  data::LabelledTexts rows = data::load_texts(source.path, part, source.text);
  data::Split split = data::hold_out(rows.label_ids(rows.classes()), source.held_out);
  return {std::move(rows), std::move(split)};
}

std::vector<std::string> classes_of(const Corpus& corpus) {
  std::vector<std::string> classes = corpus.rows.classes();
  check(classes.size() >= 2, "every text has the label '{}', and a classifier needs two classes",
        classes.front());
  return classes;
}

// The held-out texts must not even lend their words.
std::shared_ptr<const data::Tokenizer> train_tokenizer(const Corpus& corpus, int64_t size,
                                                       TokenizerOptions options) {
  std::vector<std::string> seen;
  seen.reserve(corpus.split.train.size());
  for (const int64_t row : corpus.split.train) seen.push_back(corpus.rows.texts[row]);
  if (options.kind == TokenizerKind::basic_english)
    return std::make_shared<data::Vocabulary>(data::Vocabulary::build(seen, size));
  return std::make_shared<data::Bpe>(data::Bpe::train(seen, {size, options.lowercase}));
}

Dataset encode(const Model& model, const Corpus& corpus) {
  return {model.tokenizer->encode_all(corpus.rows.texts),
          model.config.writes_text() ? Tensor() : corpus.rows.label_ids(model.config.labels)};
}

// A window's last token is only a label, so the next window starts with it.
Dataset windows_for(const Model& model, const Dataset& texts) {
  const Sequences windows =
      data::sliding_windows(texts.texts(), model.config.text_options().max_length + 1, 1).ids;
  std::vector<int64_t> useful;
  for (int64_t window = 0; window < windows.count(); ++window) {
    if (windows.length(window) >= 2) useful.push_back(window);
  }
  return Dataset{windows}.select(useful);
}

std::string fingerprint(const Model& model, Dataset dataset) {
  if (model.config.reads_text())
    dataset.inputs = data::truncate(dataset.texts(), model.config.text_options().max_length, 0);
  return dataset.fingerprint();
}

/// All of a source's training data, and which of it is held out.
struct Examples {
  Dataset all;
  data::Split split;
};

Examples examples_of(const Model& model, const Corpus& corpus) {
  return {encode(model, corpus), corpus.split};
}

Examples examples_of(const Dataset& images, const DataSource& source) {
  return {images, data::hold_out(images.labels, source.held_out)};
}

Examples read_examples(const Model& model, const DataSource& source) {
  if (!model.config.reads_text())
    return examples_of(load_dataset(model, source, Part::train), source);
  return examples_of(model, read_corpus(source, Part::train, !model.config.writes_text()));
}

TrainingData divided(const Model& model, const Examples& examples) {
  const auto prepared = [&](const std::vector<int64_t>& numbers) {
    const Dataset part = examples.all.select(numbers);
    return model.config.writes_text() ? windows_for(model, part) : fitted_to(model, part);
  };
  TrainingData data{prepared(examples.split.train), prepared(examples.split.validation)};
  check(data.train.size() > 0, "the text is too short to learn from");
  return data;
}

Task make_task(Model model, const Examples& examples) {
  const Dataset as_loaded =
      model.config.writes_text() ? windows_for(model, examples.all) : examples.all;
  if (!was_trained_on(model, as_loaded))
    model.config.trained_on.push_back(fingerprint(model, as_loaded));
  const TrainingData data = divided(model, examples);
  return {std::move(model), data.train, data.validation};
}

Task make_task(Model model, const Corpus& corpus) {
  const Examples examples = examples_of(model, corpus);
  return make_task(std::move(model), examples);
}

Task start_with_images(const Architecture& architecture, const DataSource& source) {
  const LabelledImages images = read_images(source.path, Part::train, {}, source.framing);
  ModelConfig config{fitted_to(images, architecture), images.classes};
  config.framing = source.framing;
  return make_task(new_model(config), examples_of(images.dataset, source));
}

Task start_with_texts(nn::LiteTransformerOptions options, const DataSource& source,
                      TokenizerOptions tokenizer_options) {
  const bool classifies = options.classes > 0;
  const Corpus corpus = read_corpus(source, Part::train, classifies);
  ModelConfig config;
  if (classifies) config.labels = classes_of(corpus);
  const auto tokenizer = train_tokenizer(corpus, options.vocab_size, tokenizer_options);
  options.vocab_size = tokenizer->size();
  options.classes = std::ssize(config.labels);
  config.architecture = options;

  return make_task(new_model(config, tokenizer), corpus);
}

void check_is_float(const Model& model) {
  check(model.config.quantized.empty(),
        "a quantized model cannot be trained: fine-tune the float one, and quantize it again");
}

void prepare_for_tuning(const Model& model) {
  check_is_float(model);
  nn::prune::to_dense(*model.network);
  nn::prune::mask_zeros(*model.network, model.config.pruned);
}

}  // namespace

Dataset load_dataset(const Model& model, const DataSource& source, Part part) {
  if (model.config.reads_text()) {
    const bool classifies = !model.config.writes_text();
    const Dataset texts = encode(model, read_corpus(source, part, classifies));
    return classifies ? texts : windows_for(model, texts);
  }
  return images_for(model.config, source.path, part);
}

Dataset fitted_to(const Model& model, Dataset dataset) {
  if (model.config.reads_text())
    dataset.inputs = data::head_and_tail(dataset.texts(), model.config.text_options().max_length);
  return dataset;
}

bool was_trained_on(const Model& model, const Dataset& dataset) {
  return std::ranges::count(model.config.trained_on, fingerprint(model, dataset)) > 0;
}

Task start_task(const Architecture& architecture, const DataSource& source,
                TokenizerOptions tokenizer) {
  if (const auto* lite = std::get_if<nn::LiteTransformerOptions>(&architecture))
    return start_with_texts(*lite, source, tokenizer);
  return start_with_images(architecture, source);
}

TrainingData training_data(const Model& model, const DataSource& source) {
  return divided(model, read_examples(model, source));
}

Task continue_task(Model model, const DataSource& source) {
  prepare_for_tuning(model);
  const Examples examples = read_examples(model, source);
  return make_task(std::move(model), examples);
}

Task classifier_from(const Model& language_model, const DataSource& source) {
  const Corpus corpus = read_corpus(source, Part::train, true);
  ModelConfig config = language_model.config;
  config.labels = classes_of(corpus);
  auto& options = std::get<nn::LiteTransformerOptions>(config.architecture);
  options.classes = std::ssize(config.labels);

  check_is_float(language_model);
  Model model = new_model(config, language_model.tokenizer);
  NamedTensors state = store_layers(*language_model.network, model.config);
  state.merge(nn::with_prefix("head.", nn::below("head.", model.network->state_dict())));
  restore_layers(model, state);
  prepare_for_tuning(model);
  return make_task(std::move(model), corpus);
}

}  // namespace wick
