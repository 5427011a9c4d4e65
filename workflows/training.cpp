#include "workflows/training.h"

#include "autograd/ops.h"
#include "autograd/watcher.h"
#include "data/distort.h"
#include "data/windows.h"
#include "nn/prune/gradual.h"
#include "nn/state.h"
#include "tensor/autocast.h"

namespace wick {
namespace {

int64_t count_steps(const data::Batches& batches, const FitOptions& options) {
  check(batches.size() > 0, "fit: there are no examples to train on");
  check(options.steps.value_or(options.epochs) > 0,
        "fit: the number of epochs or steps must be positive");
  return options.steps.value_or(options.epochs * batches.size());
}

Tensor as_tensor(RandomState state) {
  return tensor<int64_t>({static_cast<int64_t>(state.seed), static_cast<int64_t>(state.number)});
}

RandomState as_random_state(const Tensor& x) {
  const std::vector<int64_t> both = x.to_vector<int64_t>();
  check(both.size() == 2, "a place in the random numbers is two integers, not {}", x.shape());
  return {static_cast<uint64_t>(both[0]), static_cast<uint64_t>(both[1])};
}

}  // namespace

Training::Training(nn::Module& model, const data::Dataset& train, const FitOptions& options)
    : model_(model),
      options_(options),
      device_(model.device()),
      parameters_(model.parameters()),
      batches_(train, {.size = options.batch}),
      total_steps_(count_steps(batches_, options)),
      optimizer_(parameters_, {.weight_decay = options.weight_decay}),
      schedule_(optimizer_, {.max_lr = options.lr, .total_steps = total_steps_}),
      epoch_start_(random_state()) {
  model.train();
  if (options.final_sparsity != 0)
    nn::prune::global_l1_to(model, 0);  // the masks are part of the state
  optimizer_.zero_grad();
}

data::Dataset Training::next_batch() {
  if (steps_done() % steps_per_epoch() == 0) {
    epoch_start_ = random_state();
    epoch_ = batches_.begin();
  }
  data::Dataset batch = **epoch_;
  ++*epoch_;
  if (!batch.has_labels()) return data::next_token_task(batch.texts());
  if (options_.token_dropout > 0)
    batch.inputs = data::drop_tokens(batch.texts(), options_.token_dropout);
  if (options_.distortion > 0)
    batch.inputs = data::distort(std::get<Tensor>(batch.inputs), options_.distortion);
  return batch;
}

void Training::prune_on_schedule() {
  constexpr int64_t kTimes = 50;
  const nn::prune::GradualSchedule schedule{options_.final_sparsity, 0, total_steps_ * 6 / 10};
  const int64_t to_go = schedule.last_step - steps_done();
  if (to_go >= 0 && to_go % ceil_div(schedule.last_step + 1, kTimes) == 0)
    nn::prune::global_l1_to(model_, schedule.sparsity_at(steps_done()));
}

void Training::step() {
  if (options_.final_sparsity != 0) prune_on_schedule();
  Watcher::tell(Pass::other, "", {});
  const auto [inputs, labels] = next_batch().to(device_);
  Watcher::tell(Pass::data, "next batch", labels);

  const Autocast autocast(options_.dtype);
  const Tensor loss = cross_entropy(model_(inputs), labels, {options_.label_smoothing});
  backward(loss);
  if (options_.clip_norm > 0) optim::clip_grad_norm(parameters_, options_.clip_norm);
  optimizer_.step();
  optimizer_.zero_grad();

  unread_losses_.push_back(loss.detach());
  learning_rates_.push_back(static_cast<float>(optimizer_.learning_rate()));
  schedule_.step();
}

const std::vector<float>& Training::losses() {
  for (const Tensor& loss : std::exchange(unread_losses_, {})) losses_.push_back(loss.item());
  return losses_;
}

NamedTensors Training::state() {
  NamedTensors state = {{"losses", tensor(losses())},
                        {"learning_rates", tensor(learning_rates_)},
                        {"random", as_tensor(random_state())},
                        {"random_at_epoch_start", as_tensor(epoch_start_)}};
  state.merge(nn::with_prefix("model.", nn::snapshot(model_.state_dict())));
  state.merge(nn::with_prefix("optimizer.", nn::snapshot(optimizer_.state_dict())));
  return state;
}

void Training::restore(const NamedTensors& state) {
  model_.load_state_dict(nn::below("model.", state));
  optimizer_.load_state_dict(nn::below("optimizer.", state));
  optimizer_.zero_grad();
  unread_losses_.clear();
  losses_ = nn::named("losses", state).to_vector();
  learning_rates_ = nn::named("learning_rates", state).to_vector();
  check(losses_.size() == learning_rates_.size(), "it has {} losses for {} steps", losses_.size(),
        steps_done());
  schedule_.go_to(steps_done());

  // Draw the epoch's order again, and pass over the batches that are done.
  epoch_start_ = as_random_state(nn::named("random_at_epoch_start", state));
  set_random_state(epoch_start_);
  epoch_ = batches_.begin();
  for (int64_t done = steps_done() % steps_per_epoch(); done > 0; --done) ++*epoch_;
  set_random_state(as_random_state(nn::named("random", state)));
}

}  // namespace wick
