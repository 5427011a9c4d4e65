// What the tests of this assignment share.
#pragma once

#include <vector>

#include "assignments/kit/test.h"
#include "autograd/graph.h"
#include "lion.h"
#include "rmsprop.h"
#include "tensor/create.h"

namespace wick::assignment {

inline std::vector<double> values_of(const Tensor& x) { return x.detach().to_vector<double>(); }

/// A gradient, and what the weights should be after a step with it.
struct Step {
  std::vector<float> grad;
  std::vector<double> wanted;
};

/// Makes the steps with an optimizer of the given `Kind`, from the weights `start`.
template <class Kind, class Options>
void check_steps(const Options& options, const std::vector<float>& start,
                 const std::vector<Step>& steps) {
  const Tensor weights = with_grad(tensor(start));
  Kind optimizer({weights}, options);
  int number = 0;
  for (const auto& [grad, wanted] : steps) {
    const Given given("after step {}", ++number);
    const std::vector<double> before = values_of(weights);
    set_grad(weights, tensor(grad));
    optimizer.step();
    expect(values_of(weights) != before || wanted == before,
           "the weights have not moved. `=` only points a handle at another tensor: to change the "
           "elements, use `-=` or `assign`");
    expect_close("the weights", weights, wanted);
    expect_close("the gradient, which a step must leave as it is", grad_of(weights),
                 {grad.begin(), grad.end()}, 0);
  }
}

/// How many numbers the optimizer remembers, apart from its counts of steps.
inline int64_t numbers_remembered(const optim::Optimizer& optimizer) {
  int64_t numbers = 0;
  for (const auto& [name, memory] : optimizer.state_dict()) {
    if (name != "steps") numbers += memory.numel();
  }
  return numbers;
}

}  // namespace wick::assignment
