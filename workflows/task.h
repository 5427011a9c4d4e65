#pragma once

#include "data/labelled_texts.h"
#include "workflows/model.h"

// From a user's files to what a model trains on and is tested on.
namespace wick {

/// Where examples come from. Without a path, a model of images gets the bundled MNIST.
struct DataSource {
  Path path;
  data::TextOptions text = {};
  double held_out = 0.05;  ///< the share of the training data that is kept for validation
  data::Framing framing = data::Framing::digit;  ///< of a new model's pictures
};

/// One part of `source`, normalised or tokenized as `model` needs it. A classifier gets whole texts
/// with their classes. A language model gets windows of one token more than it reads, and no
/// labels.
data::Dataset load_dataset(const Model& model, const DataSource& source, data::Part part);

/// `dataset` with a classifier's long texts cut down to their head and tail.
data::Dataset fitted_to(const Model& model, data::Dataset dataset);

/// Whether `model` was trained on what `load_dataset` has returned.
bool was_trained_on(const Model& model, const data::Dataset& dataset);

bool was_trained_on(const Model& model, const DataSource& source, data::Part part);

/// A model, and the training data of a source in two parts. The second has the same share of each
/// class, or of a plain text, its end.
struct Task {
  Model model;
  data::Dataset train, validation;
};

/// The same two parts for a model that stays as it is.
struct TrainingData {
  data::Dataset train, validation;
};
TrainingData training_data(const Model& model, const DataSource& source);

/// `training_data(model, source).train.sample(count)`, without preparing all the other images.
data::Dataset training_sample(const Model& model, const DataSource& source, int64_t count);

struct TokenizerOptions {
  TokenizerKind kind = TokenizerKind::bpe;
  bool lowercase = true;  ///< basic_english always is
};

/// For a new model. The data decides its inputs, classes and vocabulary; `architecture` the rest. A
/// Transformer with no classes is a language model.
Task start_task(const Architecture& architecture, const DataSource& source,
                TokenizerOptions tokenizer = {});

/// For fine-tuning. The zeros of pruned layers get masks, so that they stay zero.
Task continue_task(Model model, const DataSource& source);

/// For a classifier that starts from all that a language model has learned, with a new head. Its
/// tokens see the later ones too, which it soon learns to use.
Task classifier_from(const Model& language_model, const DataSource& source);

}  // namespace wick
