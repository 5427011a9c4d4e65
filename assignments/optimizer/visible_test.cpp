#include "autograd/backward.h"
#include "autograd/ops/arithmetic.h"
#include "autograd/ops/reduce.h"
#include "autograd/ops/unary.h"
#include "checks.h"
#include "optim/one_cycle.h"

using namespace wick;
using namespace wick::assignment;

namespace {

constexpr int kSteps = 100;

/// A narrow valley, whose lowest point is where all four weights are 1. At 0 it is 21.25 high.
Tensor valley(const Tensor& weights) { return sum(square((weights - 1) * tensor({4, 2, 1, 0.5}))); }

/// Makes the steps from `first` up to `end` of a run of kSteps.
void descend(optim::Optimizer& optimizer, const Tensor& weights, int first, int end) {
  optim::OneCycle schedule(optimizer, {.max_lr = 0.05, .total_steps = kSteps});
  schedule.go_to(first);
  for (int step = first; step < end; ++step) {
    optimizer.zero_grad();
    backward(valley(weights));
    optimizer.step();
    schedule.step();
  }
}

/// A run that is stopped, and taken up by a new optimizer, must end where an unbroken one does.
template <class Kind, class Options>
void check_resuming(const Options& options, int memories) {
  const Tensor weights = with_grad(zeros({4}));
  Kind optimizer({weights}, options);
  descend(optimizer, weights, 0, kSteps / 4);
  expect(numbers_remembered(optimizer) == memories * weights.numel(),
         "the state has {} numbers for 4 weights, and should have {}. Does all that lasts from one "
         "step to the next come from `memory`, and nothing else?",
         numbers_remembered(optimizer), memories * weights.numel());

  const Tensor copy = with_grad(tensor(weights.detach().to_vector()));
  Kind successor({copy}, options);
  successor.load_state_dict(optimizer.state_dict());

  descend(optimizer, weights, kSteps / 4, kSteps);
  const float loss = valley(weights).item();
  expect(loss < 0.1, "the loss went from 21.25 to {}, and should end under 0.1", loss);
  descend(successor, copy, kSteps / 4, kSteps);
  expect_close("the weights of the run that was resumed", copy, values_of(weights), 0);
}

}  // namespace

TEST("RMSprop: the example") {
  check_steps<RMSprop>(
      RMSpropOptions{.lr = 0.1, .alpha = 0.75}, {0, 0},
      {{{-32, -2}, {0.2, 0.2}}, {{16, -1}, {0.1, 0.3}}, {{0, -5}, {0.1, 0.488982}}});
}

// The numbers of the next two tests are from torch.optim.RMSprop.
TEST("RMSprop: weight decay and momentum") {
  {
    const Given given("with a weight decay, and an eps large enough to matter");
    check_steps<RMSprop>(RMSpropOptions{.lr = 0.1, .alpha = 0.75, .eps = 0.5, .weight_decay = 0.5},
                         {1, -2},
                         {{{4, -1}, {0.836364, -1.866667}},
                          {{2, 3}, {0.74979, -1.978484}},
                          {{-1, 0.5}, {0.77469, -1.949586}}});
  }
  const Given given("with a momentum");
  check_steps<RMSprop>(
      RMSpropOptions{.lr = 0.1, .alpha = 0.75, .momentum = 0.5}, {1, -2},
      {{{4, -1}, {0.8, -1.8}}, {{2, 3}, {0.6, -1.892154}}, {{-1, 0.5}, {0.55547, -1.974594}}});
}

TEST("RMSprop: centered") {
  check_steps<RMSprop>(RMSpropOptions{.lr = 0.1, .alpha = 0.75, .centered = true}, {1, -2},
                       {{{4, -1}, {0.76906, -1.76906}},
                        {{2, 3}, {0.640957, -1.975048}},
                        {{-1, 0.5}, {0.700962, -2.014681}}});
}

TEST("RMSprop: descends a valley, and resumes") {
  check_resuming<RMSprop>(RMSpropOptions{.alpha = 0.9, .momentum = 0.9, .centered = true}, 3);
}

TEST("Lion: the example") {
  check_steps<Lion>(LionOptions{.lr = 0.3, .beta1 = 0.5, .beta2 = 0.75}, {1, 1, 1, 1},
                    {{{16, 16, -16, 0}, {0.7, 0.7, 1.3, 1}}, {{-3, -8, -2, 0}, {0.4, 1, 1.6, 1}}});
  const Given given("with a weight decay of 0.5 at a rate of 0.1");
  check_steps<Lion>(LionOptions{.lr = 0.1, .weight_decay = 0.5}, {2, 2, 2},
                    {{{3, 0, -0.5}, {1.8, 1.9, 2}}});
}

TEST("Lion: cautious") {
  check_steps<Lion>(LionOptions{.lr = 0.3, .beta1 = 0.5, .beta2 = 0.75, .cautious = true},
                    {1, 1, 1, 1},
                    {{{16, 16, -16, 0}, {0.6, 0.6, 1.4, 1}}, {{-3, -8, -2, 0}, {0.6, 1.2, 2, 1}}});
}

TEST("Lion: descends a valley, and resumes") { check_resuming<Lion>(LionOptions{}, 1); }
