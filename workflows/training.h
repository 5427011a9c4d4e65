#pragma once

#include <optional>
#include <vector>

#include "data/batches.h"
#include "optim/optim.h"
#include "tensor/random.h"
#include "workflows/evaluate.h"

namespace wick {

/// The defaults suit the MLP on MNIST.
struct FitOptions {
  int64_t epochs = 10;
  /// If given, train for exactly this many steps, over as many epochs as that takes.
  std::optional<int64_t> steps = {};
  int64_t batch = 64;
  double lr = 3e-3;  ///< the peak of the OneCycle schedule
  double weight_decay = 0.01;
  double label_smoothing = 0.1;
  double token_dropout = 0;  ///< the share of a text's tokens that each step leaves out
  double clip_norm = 0;      ///< if not 0, the most that the norm of all gradients may be
  DType dtype = DType::f32;  ///< bf16 for mixed precision
  bool keep_best = false;    ///< go back to an earlier epoch if it did clearly better in validation
  bool quiet = false;        ///< no progress on standard error
  double distortion = 0;  ///< how much each step turns, scales and shifts its images: 1 is a little
  /// If not 0, prune by magnitude, bit by bit, until this share of the weights is masked after 60%
  /// of the steps. Then `keep_best` has no effect.
  double final_sparsity = 0;
};

/// Cross-entropy, AdamW and OneCycle on a model's device, a step at a time. On a data set without
/// labels, the model learns to predict the next token.
class Training {
 public:
  Training(nn::Module& model, const data::Dataset& train, const FitOptions& options);
  Training(const Training&) = delete;
  Training& operator=(const Training&) = delete;

  int64_t steps_per_epoch() const { return batches_.size(); }
  int64_t total_steps() const { return total_steps_; }
  int64_t steps_done() const { return std::ssize(learning_rates_); }

  /// Learns from the next batch. It does not wait for a GPU.
  void step();

  /// Of every step so far. This does wait.
  const std::vector<float>& losses();
  const std::vector<float>& learning_rates() const { return learning_rates_; }

  /// A copy of all that decides the steps to come: the weights, the optimizer's memory, and the
  /// places in the schedule, the data and the random numbers.
  NamedTensors state();
  void restore(const NamedTensors& state);

 private:
  data::Dataset next_batch();
  void prune_on_schedule();

  nn::Module& model_;
  FitOptions options_;
  Device device_;
  std::vector<Tensor> parameters_;
  data::Batches batches_;
  int64_t total_steps_;
  optim::AdamW optimizer_;
  optim::OneCycle schedule_;

  std::optional<data::Batches::Iterator> epoch_;
  RandomState epoch_start_;  // from which the epoch's order was drawn
  std::vector<float> losses_, learning_rates_;
  std::vector<Tensor> unread_losses_;
};

}  // namespace wick
