#include "kernels/runtime/cpu/parallel.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "kernels/runtime/cpu/team.h"
#include "kernels/runtime/error.h"

namespace wick {
namespace {

constexpr int kMostThreads = 1024;

std::atomic<int64_t> elements_per_thread = kernels::cpu::kElementsPerThread;

// Clusters and other numerical libraries use this variable to say how many cores a job may take.
int default_thread_count() {
  const char* variable = std::getenv("OMP_NUM_THREADS");
  const long wanted = variable != nullptr ? std::strtol(variable, nullptr, 10) : 0;
  return static_cast<int>(
      std::clamp<long>(wanted > 0 ? wanted : kernels::cpu::usable_cores(), 1, kMostThreads));
}

std::atomic<int>& chosen_thread_count() {
  static std::atomic<int> count = default_thread_count();
  return count;
}

}  // namespace

void set_thread_count(int count) {
  check(count >= 1 && count <= kMostThreads, "the number of threads must be 1 to {}, not {}",
        kMostThreads, count);
  chosen_thread_count() = count;
}

int thread_count() { return chosen_thread_count(); }

namespace kernels::cpu {

void set_elements_per_thread(int64_t elements) { elements_per_thread = elements; }

int threads_for(int64_t elements) {
  const int64_t shares = elements / elements_per_thread;
  if (shares < 2 || is_in_team()) return 1;
  return static_cast<int>(std::min<int64_t>(shares, thread_count()));
}

void parallel_for(int64_t count, int64_t cost, FunctionRef<void(int64_t, int64_t)> body) {
  if (count == 0) return;
  const auto parts = static_cast<int>(std::min<int64_t>(threads_for(count * cost), count));
  if (parts == 1) return body(0, count);
  run_on_team(parts, [&](int part) { body(count * part / parts, count * (part + 1) / parts); });
}

void parallel_tasks(int64_t count, int threads, FunctionRef<void(int64_t)> body) {
  std::atomic<int64_t> next = 0;
  const auto take_tasks = [&](int /*part*/) {
    for (int64_t task = next++; task < count; task = next++) body(task);
  };
  const auto parts = static_cast<int>(std::min<int64_t>(std::min(threads, thread_count()), count));
  if (parts <= 1 || is_in_team()) return take_tasks(0);
  run_on_team(parts, take_tasks);
}

}  // namespace kernels::cpu
}  // namespace wick
