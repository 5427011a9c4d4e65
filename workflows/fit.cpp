#include "workflows/fit.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "autograd/watcher.h"
#include "nn/state.h"
#include "report/progress.h"
#include "report/units.h"
#include "tensor/autocast.h"
#include "tensor/create.h"
#include "workflows/divergence_guard.h"
#include "workflows/interrupt.h"

namespace wick {
namespace {

constexpr double kSecondsBetweenCheckpoints = 20;

/// The validations so far, and the weights that did best in them.
class Selection {
 public:
  explicit Selection(bool by_loss) : by_loss_(by_loss) {}

  const std::vector<Evaluation>& validations() const { return validations_; }

  /// The latest of those that are as good as the best. An accuracy on n examples is uncertain by
  /// sqrt(p (1 - p) / n), and an early epoch that leads by less has most likely been lucky.
  size_t best_epoch() const {
    const auto merit = [&](const Evaluation& e) { return by_loss_ ? -e.loss : e.accuracy; };
    const Evaluation& top = *std::ranges::max_element(validations_, {}, merit);
    const double noise =
        by_loss_ ? 0
                 : std::sqrt(top.accuracy * (1 - top.accuracy) / static_cast<double>(top.examples));
    size_t epoch = validations_.size() - 1;
    while (merit(validations_[epoch]) < merit(top) - noise) --epoch;
    return epoch;
  }

  void add(const Evaluation& validation, const nn::Module* to_keep) {
    validations_.push_back(validation);
    if (to_keep != nullptr && best_epoch() + 1 == validations_.size())
      best_weights_ = nn::snapshot(to_keep->state_dict());
  }

  const NamedTensors& best_weights() const { return best_weights_; }

  // No dtype holds a double, so its bits travel as an integer.
  NamedTensors state() const {
    std::vector<int64_t> words;
    for (const auto& [examples, accuracy, loss] : validations_) {
      words.insert(words.end(),
                   {examples, std::bit_cast<int64_t>(accuracy), std::bit_cast<int64_t>(loss)});
    }
    NamedTensors state = nn::with_prefix("best.", best_weights_);
    state["validations"] = tensor(words);
    return state;
  }

  void restore(const NamedTensors& state) {
    const std::vector<int64_t> words = nn::named("validations", state).to_vector<int64_t>();
    for (size_t i = 0; i + 2 < words.size(); i += 3) {
      validations_.push_back(
          {words[i], std::bit_cast<double>(words[i + 1]), std::bit_cast<double>(words[i + 2])});
    }
    best_weights_ = nn::below("best.", state);
  }

 private:
  bool by_loss_;
  std::vector<Evaluation> validations_;
  NamedTensors best_weights_;
};

/// Saves when a checkpoint is due, or when the user has interrupted the run, which it then ends.
class Checkpointer {
 public:
  Checkpointer(const Checkpoints& options, int64_t first_step, std::function<NamedTensors()> state)
      : options_(options), last_step_(first_step), state_(std::move(state)) {
    if (options.save) interrupts_.emplace();
  }

  void before_step(int64_t steps_done) {
    if (!options_.save) return;
    const bool must_stop = InterruptScope::was_interrupted();
    const bool is_due = options_.every_steps ? steps_done - last_step_ >= *options_.every_steps
                                             : since_last_.seconds() >= kSecondsBetweenCheckpoints;
    if (!must_stop && !is_due) return;
    const Watcher::Pause pause;
    options_.save(state_());
    check(!must_stop, "interrupted after step {}, and saved: add --resume to go on", steps_done);
    last_step_ = steps_done;
    since_last_ = {};
  }

 private:
  const Checkpoints& options_;
  int64_t last_step_;
  report::Stopwatch since_last_;
  std::function<NamedTensors()> state_;
  std::optional<InterruptScope> interrupts_;
};

Epoch describe_epoch(size_t index, Training& training, const Selection& selection) {
  const std::vector<float>& losses = training.losses();
  const int64_t first = static_cast<int64_t>(index) * training.steps_per_epoch();
  const int64_t count = std::min(training.steps_per_epoch(), std::ssize(losses) - first);
  Epoch epoch{std::reduce(&losses[first], &losses[first] + count, 0.0) / static_cast<double>(count),
              {},
              first + count};
  if (index < selection.validations().size()) epoch.validation = selection.validations()[index];
  return epoch;
}

std::string summary(const Epoch& epoch, bool is_language_model) {
  std::string text = fmt::format("loss {:.4f}", epoch.loss);
  if (!epoch.validation) return text;
  return is_language_model
             ? fmt::format("{}  validation perplexity {:.2f}", text, epoch.validation->perplexity())
             : text + "  validation accuracy " + report::percent(epoch.validation->accuracy);
}

}  // namespace

FitResult fit(nn::Module& model, const data::Dataset& train,
              const std::optional<data::Dataset>& validation, FitOptions options,
              const Checkpoints& checkpoints) {
  const report::Stopwatch stopwatch;
  Training training(model, train, options);
  Selection selection(!train.has_labels());
  if (!checkpoints.resume_from.empty()) {
    training.restore(checkpoints.resume_from);
    selection.restore(checkpoints.resume_from);
  }
  DivergenceGuard guard(model, training);
  Checkpointer checkpointer(checkpoints, training.steps_done(), [&] {
    NamedTensors state = guard.check_now();
    state.merge(selection.state());
    return state;
  });

  const int64_t per_epoch = training.steps_per_epoch();
  const int64_t epochs = ceil_div(training.total_steps(), per_epoch);
  for (int64_t epoch = training.steps_done() / per_epoch; epoch < epochs; ++epoch) {
    const int64_t end = std::min((epoch + 1) * per_epoch, training.total_steps());
    std::optional<report::Progress> progress;
    if (!options.quiet)
      progress.emplace(fmt::format("epoch {}/{}", epoch + 1, epochs), end - training.steps_done());

    while (training.steps_done() < end) {
      checkpointer.before_step(training.steps_done());
      training.step();
      guard.after_step();
      if (progress) progress->advance();
    }

    guard.check_now();
    if (validation && validation->size() > 0) {
      const Watcher::Pause pause;
      const Autocast autocast(options.dtype);
      selection.add(evaluate(model, *validation),
                    options.keep_best && options.final_sparsity == 0 ? &model : nullptr);
    }
    if (progress)
      progress->finish(summary(describe_epoch(epoch, training, selection), !train.has_labels()));
  }

  FitResult result{{},
                   training.total_steps(),
                   0,
                   static_cast<size_t>(epochs - 1),
                   training.losses(),
                   training.learning_rates()};
  for (int64_t epoch = 0; epoch < epochs; ++epoch)
    result.epochs.push_back(describe_epoch(epoch, training, selection));
  if (!selection.best_weights().empty()) {
    model.load_state_dict(selection.best_weights());
    result.kept_epoch = selection.best_epoch();
  }
  result.seconds = stopwatch.seconds();
  return result;
}

}  // namespace wick
