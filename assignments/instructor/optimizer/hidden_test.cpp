#include <algorithm>
#include <cmath>

#include "checks.h"
#include "tensor/random.h"

using namespace wick;
using namespace wick::assignment;

namespace {

/// One parameter and its memories, in double.
struct Plain {
  explicit Plain(const Tensor& parameter)
      : w(values_of(parameter)), m(w.size()), v(w.size()), u(w.size()) {}
  std::vector<double> w, m, v, u;
};

struct Pace {
  double lr, momentum;
};

void plain_step(Plain& p, const std::vector<double>& grad, Pace pace,
                const RMSpropOptions& options) {
  for (size_t i = 0; i < grad.size(); ++i) {
    const double g = grad[i] + options.weight_decay * p.w[i];
    p.v[i] = options.alpha * p.v[i] + (1 - options.alpha) * g * g;
    if (options.centered) p.m[i] = options.alpha * p.m[i] + (1 - options.alpha) * g;
    double move = g / (std::sqrt(std::max(p.v[i] - p.m[i] * p.m[i], 0.0)) + options.eps);
    if (pace.momentum != 0) move = p.u[i] = pace.momentum * p.u[i] + move;
    p.w[i] -= pace.lr * move;
  }
}

void plain_step(Plain& p, const std::vector<double>& grad, Pace pace, const LionOptions& options) {
  std::vector<double> moves;
  int kept = 0;
  for (size_t i = 0; i < grad.size(); ++i) {
    const double blend = pace.momentum * p.m[i] + (1 - pace.momentum) * grad[i];
    const bool keep = !options.cautious || blend * grad[i] > 0;
    moves.push_back(keep && blend != 0 ? std::copysign(1.0, blend) : 0);
    kept += keep ? 1 : 0;
    p.m[i] = options.beta2 * p.m[i] + (1 - options.beta2) * grad[i];
  }
  for (size_t i = 0; i < grad.size(); ++i) {
    p.w[i] *= 1 - pace.lr * options.weight_decay;
    if (kept > 0) p.w[i] -= pace.lr * moves[i] * static_cast<double>(grad.size()) / kept;
  }
}

/// Makes a step at each pace with random gradients, beside the plain rule. With `gaps`, each
/// parameter lacks its gradient in every third step. Returns how many numbers are remembered.
template <class Kind, class Options>
int64_t check_run(const Options& options, const std::vector<Tensor>& parameters,
                  const std::vector<Pace>& paces, bool gaps) {
  Kind optimizer(parameters, options);
  std::vector<Plain> plain(parameters.begin(), parameters.end());
  for (size_t step = 0; step < paces.size(); ++step) {
    const Pace pace = paces[step];
    const Given given("in step {}, for which the rate was set to {} and the momentum to {}",
                      step + 1, pace.lr, pace.momentum);
    optimizer.set_learning_rate(pace.lr);
    optimizer.set_momentum(pace.momentum);
    optimizer.zero_grad();
    int64_t bytes_on_sim = 0;
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (gaps && (step + i) % 3 == 0) continue;
      const Tensor grad = randn(parameters[i].shape(), parameters[i].device());
      set_grad(parameters[i], grad);
      plain_step(plain[i], values_of(grad), pace, options);
      if (grad.device() == Device::sim) bytes_on_sim += 2 * grad.bytes();
    }
    count_kernels(bytes_on_sim, [&] { optimizer.step(); });
    for (size_t i = 0; i < parameters.size(); ++i) {
      expect_close(fmt::format("parameter {}, of shape {}", i, parameters[i].shape()),
                   parameters[i], plain[i].w, 1e-4);
    }
  }
  return numbers_remembered(optimizer);
}

/// Three parameters of one shape, with 60 numbers in all, so that a mix-up throws no error.
std::vector<Tensor> alike_parameters() {
  return {with_grad(randn({4, 5})), with_grad(randn({4, 5})), with_grad(randn({4, 5}))};
}

template <class Kind, class Options>
void check_schedule(const Options& options) {
  const Given given("with each parameter's gradient missing in every third step");
  const std::vector<Pace> paces = {{0.1, 0}, {0.2, 0.9}, {0.05, 0.5}, {0, 0.8},
                                   {0.3, 0}, {0.1, 0.7}, {0.02, 0.9}, {0.2, 0.3}};
  check_run<Kind>(options, alike_parameters(), paces, true);
}

template <class Kind, class Options>
void check_every_kind_of_parameter(const Options& options, Pace pace) {
  const std::vector<Tensor> parameters = {
      with_grad(randn({})), with_grad(randn({7})), with_grad(randn({2, 3, 1, 5})),
      with_grad(randn({3, 5}).as_strided({5, 3}, {1, 5}, 0)), with_grad(randn({37}, Device::sim))};
  const Given given("with a transpose as parameter 3, and parameter 4 on sim");
  check_run<Kind>(options, parameters, {pace, pace, pace}, false);
}

/// `field` must be refused with each of `bad`, with NaN and with infinity, and taken with `good`.
template <class Kind, class Options>
void check_range(const char* name, double Options::*field, std::vector<double> bad, double good) {
  const auto make_with = [&](double value) {
    Options options;
    options.*field = value;
    const Kind optimizer({with_grad(zeros({2}))}, options);
  };
  bad.insert(bad.end(), {NAN, INFINITY});
  for (const double value : bad)
    expect_refusal(fmt::format("{} = {}", name, value), [&] { make_with(value); });
  const Given given("with {} = {}, which is allowed", name, good);
  make_with(good);
}

}  // namespace

TEST("RMSprop: a schedule, missing gradients, and no needless memory") {
  for (const bool centered : {false, true}) {
    const Given given("with a weight decay, and centered = {}", centered);
    RMSpropOptions options{.alpha = 0.8, .eps = 0.01, .weight_decay = 0.3, .centered = centered};
    check_schedule<RMSprop>(options);

    options.lr = 0.1;
    const int64_t numbers = check_run<RMSprop>(options, alike_parameters(), {{0.1, 0}}, false);
    expect(numbers == (centered ? 120 : 60),
           "without a momentum it remembers {} numbers for 60 weights", numbers);
  }
}

TEST("RMSprop: every kind of parameter") {
  check_every_kind_of_parameter<RMSprop>(RMSpropOptions{.lr = 0.1, .alpha = 0.9, .momentum = 0.5},
                                         {0.1, 0.5});
}

TEST("RMSprop: a gradient that is zero or never changes") {
  check_steps<RMSprop>(RMSpropOptions{}, {1, -2}, {{{0, 0}, {1, -2}}});

  // Among this many elements, rounding takes some variance below zero however it is computed.
  const Tensor weights = with_grad(zeros({500}));
  RMSprop optimizer({weights}, {.alpha = 0.6, .centered = true});
  set_grad(weights, randn({500}));
  for (int step = 1; step <= 60; ++step) {
    optimizer.step();
    for (const double weight : values_of(weights)) {
      if (std::isfinite(weight)) continue;
      throw Failure{fmt::format("centered, a weight is {} after {} equal gradients", weight, step)};
    }
  }
}

TEST("RMSprop: bad options are refused") {
  check_range<RMSprop>("lr", &RMSpropOptions::lr, {-0.1}, 0);
  check_range<RMSprop>("alpha", &RMSpropOptions::alpha, {-0.1, 1}, 0);
  check_range<RMSprop>("eps", &RMSpropOptions::eps, {-1e-8, 0}, 1e-20);
  check_range<RMSprop>("weight_decay", &RMSpropOptions::weight_decay, {-0.1}, 0);
  check_range<RMSprop>("momentum", &RMSpropOptions::momentum, {-0.1, 1}, 0);
}

TEST("Lion: a schedule, and missing gradients") {
  for (const bool cautious : {false, true}) {
    const Given given("with a weight decay, and cautious = {}", cautious);
    check_schedule<Lion>(LionOptions{.beta2 = 0.6, .weight_decay = 0.3, .cautious = cautious});
  }
}

TEST("Lion: every kind of parameter, and nothing kept") {
  check_every_kind_of_parameter<Lion>(LionOptions{.lr = 0.1, .beta2 = 0.5, .cautious = true},
                                      {0.1, 0.9});
  const Given given("with caution, which keeps nothing in steps 2 and 3");
  check_steps<Lion>(LionOptions{.lr = 0.1, .beta2 = 0.5, .weight_decay = 1, .cautious = true},
                    {1, 1}, {{{8, -8}, {0.8, 1}}, {{-1, 1}, {0.72, 0.9}}, {{0, 0}, {0.648, 0.81}}});
}

TEST("Lion: bad options are refused") {
  check_range<Lion>("lr", &LionOptions::lr, {-0.1}, 0);
  check_range<Lion>("beta1", &LionOptions::beta1, {-0.1, 1}, 0);
  check_range<Lion>("beta2", &LionOptions::beta2, {-0.1, 1}, 0);
  check_range<Lion>("weight_decay", &LionOptions::weight_decay, {-0.1}, 0);
}
