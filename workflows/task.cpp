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
#include "workflows/published/load.h"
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
  const std::string text = data::read_text(source.path, source.text.encoding);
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

// A model's own classes are beyond doubt.
Corpus read_corpus_for(const Model& model, DataSource source, Part part) {
  for (const std::string& label : model.config.labels) source.text.kept_labels.push_back(label);
  return read_corpus(source, part, !model.config.writes_text());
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
  return {model.tokens().encode_all(corpus.rows.texts),
          model.config.writes_text() ? Tensor() : corpus.rows.label_ids(model.config.labels)};
}

// A window's last token is only a label, so the next window starts with it.
Dataset windows_for(const Model& model, const Dataset& texts) {
  const int64_t length = model.config.window > 0 ? model.config.window : model.config.max_length();
  const data::Ids start = model.tokens().start_ids();
  check(length > std::ssize(start) && length <= model.config.max_length(),
        "a window must have {} to {} tokens, not {}", start.size() + 1, model.config.max_length(),
        length);
  const Sequences windows =
      data::sliding_windows(texts.texts(), length + 1 - std::ssize(start), 1).ids;
  std::vector<int64_t> useful;
  for (int64_t window = 0; window < windows.count(); ++window) {
    if (windows.length(window) >= 2) useful.push_back(window);
  }
  return {data::each_after(start, Dataset{windows}.select(useful).texts())};
}

std::string fingerprint(const Model& model, Dataset dataset) {
  if (model.config.reads_text())
    dataset.inputs = data::truncate(dataset.texts(), model.config.max_length(), 0);
  return dataset.fingerprint();
}

// A published model may get any size of window, so its fingerprints are those of the text itself.
std::string fingerprint_of_text(const DataSource& source, Part part) {
  std::vector<uint8_t> bytes;
  for (const std::string& text : read_corpus(source, part, false).rows.texts)
    bytes.insert(bytes.end(), text.begin(), text.end());
  return Dataset{tensor(bytes)}.fingerprint();
}

/// All of a source's training data, and which of it is held out. Images are still u8, which takes a
/// quarter of the memory.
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
    return examples_of(pixels_for(model.config, source.path, Part::train), source);
  return examples_of(model, read_corpus_for(model, source, Part::train));
}

/// The examples with these numbers, as the model trains on them.
Dataset prepared(const Model& model, const Examples& examples,
                 const std::vector<int64_t>& numbers) {
  if (!model.config.reads_text())
    return data::normalised(examples.all, numbers, model.config.normalisation);
  const Dataset part = examples.all.select(numbers);
  return model.config.writes_text() ? windows_for(model, part) : fitted_to(model, part);
}

/// The fingerprint of what `load_dataset` would make of them.
std::string fingerprint(const Model& model, const Examples& examples) {
  const Dataset& all = examples.all;
  if (model.config.reads_text())
    return fingerprint(model, model.config.writes_text() ? windows_for(model, all) : all);
  const Tensor first = slice(flatten(std::get<Tensor>(all.inputs)), 0, 0, data::kFingerprintBytes);
  return data::fingerprint(all.size(), all.labels,
                           data::normalised(first, model.config.normalisation));
}

TrainingData divided(const Model& model, const Examples& examples) {
  TrainingData data{prepared(model, examples, examples.split.train),
                    prepared(model, examples, examples.split.validation)};
  check(data.train.size() > 0, "the text is too short to learn from");
  return data;
}

void note_training(Model& model, const std::string& fingerprint) {
  if (std::ranges::count(model.config.trained_on, fingerprint) == 0)
    model.config.trained_on.push_back(fingerprint);
}

Task make_task(Model model, const Examples& examples) {
  if (!model.origin) note_training(model, fingerprint(model, examples));
  const TrainingData data = divided(model, examples);
  return {std::move(model), data.train, data.validation};
}

Task make_task(Model model, const Corpus& corpus) {
  const Examples examples = examples_of(model, corpus);
  return make_task(std::move(model), examples);
}

Task start_with_images(const Architecture& architecture, const DataSource& source) {
  const LabelledImages images = read_images(source.path, Part::train, source.framing);
  ModelConfig config{fitted_to(images, architecture), images.classes};
  config.framing = source.framing;
  return make_task(new_model(config), examples_of(images.dataset, source));
}

Task start_with_texts(ModelConfig config, const DataSource& source,
                      TokenizerOptions tokenizer_options) {
  const bool classifies = !config.writes_text();
  const Corpus corpus = read_corpus(source, Part::train, classifies);
  if (classifies) config.labels = classes_of(corpus);
  const auto tokenizer = train_tokenizer(corpus, config.vocab_size(), tokenizer_options);
  if (auto* lite = std::get_if<nn::LiteTransformerOptions>(&config.architecture)) {
    lite->vocab_size = tokenizer->size();
    lite->classes = std::ssize(config.labels);
  } else {
    std::get<nn::DecoderOptions>(config.architecture).vocab_size = tokenizer->size();
  }
  return make_task(new_model(config, tokenizer), corpus);
}

void check_is_float(const Model& model) {
  check(!is_quantized(model),
        "a quantized model cannot be trained: fine-tune the float one, and quantize it again");
}

void prepare_for_tuning(const Model& model) {
  check_is_float(model);
  if (model.origin) return published::make_trainable(model);
  nn::prune::to_dense(*model.network);
  nn::prune::mask_zeros(*model.network, model.config.pruned);
}

}  // namespace

Dataset load_dataset(const Model& model, const DataSource& source, Part part) {
  if (model.config.reads_text()) {
    DataSource whole = source;
    if (model.origin) whole.held_out = 0;  // with no cut, the perplexity is that of other programs
    const Dataset texts = encode(model, read_corpus_for(model, whole, part));
    return model.config.writes_text() ? windows_for(model, texts) : texts;
  }
  return data::normalised(pixels_for(model.config, source.path, part), model.config.normalisation);
}

Dataset fitted_to(const Model& model, Dataset dataset) {
  if (model.config.reads_text())
    dataset.inputs = data::head_and_tail(dataset.texts(), model.config.max_length());
  return dataset;
}

bool was_trained_on(const Model& model, const Dataset& dataset) {
  return std::ranges::count(model.config.trained_on, fingerprint(model, dataset)) > 0;
}

bool was_trained_on(const Model& model, const DataSource& source, Part part) {
  return !model.config.trained_on.empty() &&
         std::ranges::count(model.config.trained_on,
                            model.origin
                                ? fingerprint_of_text(source, part)
                                : fingerprint(model, load_dataset(model, source, part))) > 0;
}

Task start_task(const Architecture& architecture, const DataSource& source,
                TokenizerOptions tokenizer) {
  if (const ModelConfig config{architecture}; config.reads_text())
    return start_with_texts(config, source, tokenizer);
  return start_with_images(architecture, source);
}

TrainingData training_data(const Model& model, const DataSource& source) {
  return divided(model, read_examples(model, source));
}

Dataset training_sample(const Model& model, const DataSource& source, int64_t count) {
  const Examples examples = read_examples(model, source);
  if (model.config.reads_text()) return divided(model, examples).train.sample(count);
  const Dataset numbers = Dataset{tensor(examples.split.train)}.sample(count);
  return prepared(model, examples, std::get<Tensor>(numbers.inputs).to_vector<int64_t>());
}

Task continue_task(Model model, const DataSource& source) {
  prepare_for_tuning(model);
  const Examples examples = read_examples(model, source);
  if (model.origin) note_training(model, fingerprint_of_text(source, Part::train));
  return make_task(std::move(model), examples);
}

Task classifier_from(const Model& language_model, const DataSource& source) {
  check(!language_model.origin && !language_model.config.is_decoder(),
        "a classifier can only start from a language model of Lite blocks that wick has trained");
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
