// What the tests of this assignment share.
#pragma once

#include <pthread.h>

#include <cmath>
#include <exception>

#include "assignments/kit/test.h"
#include "engine.h"

namespace wick::assignment {

using Function = std::function<Value(const Value& a, const Value& b)>;

/// Compares the gradients from `backward` with what a small nudge to each input does.
inline void check_gradients(const std::string& formula, const Function& function, double at_a,
                            double at_b) {
  constexpr double kNudge = 1e-6;
  const Given given("for ({}) * 3 at a = {} and b = {}", formula, at_a, at_b);
  const auto measured = [&](double to_a, double to_b) {
    const double above = function(at_a + to_a, at_b + to_b).number();
    const double below = function(at_a - to_a, at_b - to_b).number();
    return (above - below) / (2 * kNudge);
  };
  const Value a = at_a;
  const Value b = at_b;
  // The factor shows up an op that passes on its slope without the gradient that arrives.
  backward(function(a, b) * 3);
  expect_close("the gradient of a", a.grad(), 3 * measured(kNudge, 0));
  expect_close("the gradient of b", b.grad(), 3 * measured(0, kNudge));
}

/// Runs `body` on a stack of 256 KiB. The usual stack has another size on each machine, and a
/// recursion that is too deep for one might just fit into the next.
inline void on_small_stack(const std::function<void()>& body) {
  struct Job {
    const std::function<void()>& body;
    std::exception_ptr error;
  };
  const auto run = [](void* address) -> void* {
    Job& job = *static_cast<Job*>(address);
    try {
      job.body();
    } catch (...) {
      job.error = std::current_exception();
    }
    return nullptr;
  };

  Job job{body, nullptr};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 10);
  pthread_t thread;
  expect(pthread_create(&thread, &attributes, run, &job) == 0, "the test cannot start a thread");
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  if (job.error) std::rethrow_exception(job.error);
}

}  // namespace wick::assignment
