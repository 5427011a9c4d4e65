// A training step hands out work thousands of times a second, so helpers stay awake for a while
// between two jobs. On a busy machine the system may still take a helper's core away. So a part is
// only offered to it, and the caller takes back what has not been started.
#include "kernels/runtime/cpu/team.h"

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

namespace wick::kernels::cpu {
namespace {

using namespace std::chrono_literals;

thread_local bool in_team = false;

/// Whether there are more threads than cores. Then one that spins keeps another from its work.
std::atomic<bool> is_crowded = false;

/// Watches for `is_ready` for about as long as `patience`, and returns whether it came. After the
/// first moment, any other thread that could run gets the core, and may keep it for milliseconds.
template <class Condition>
bool watch_for(Condition is_ready, std::chrono::nanoseconds patience) {
  using Clock = std::chrono::steady_clock;
  for (const Clock::time_point start = Clock::now(); !is_ready();) {
    const Clock::duration waited = Clock::now() - start;
    if (waited > patience) return false;
    if (waited > 200us || is_crowded) std::this_thread::yield();
  }
  return true;
}

struct Job {
  FunctionRef<void(int)> body;
  std::atomic<int> unfinished;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure = nullptr;

  void run(int part) {
    try {
      body(part);
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
    --unfinished;  // from here on, the job may be gone
  }
};

cpu_set_t allowed_cores() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof(allowed), &allowed);
  return allowed;
}

class Helper {
 public:
  explicit Helper(int part) : thread_(&Helper::serve, this, part) {}

  void offer(Job* job) {
    offer_ = job;
    if (!is_asleep_) return;
    const std::lock_guard lock(mutex_);
    if (!is_asleep_) return;
    // Linux often wakes a thread on its waker's core, and may leave both there for a long time.
    cpu_set_t elsewhere = cores_;
    CPU_CLR(sched_getcpu(), &elsewhere);
    if (CPU_COUNT(&elsewhere) > 0)
      pthread_setaffinity_np(thread_.native_handle(), sizeof(elsewhere), &elsewhere);
    alarm_.notify_one();
  }

  /// Only one of those who call this gets the job.
  Job* take() { return offer_ != nullptr ? offer_.exchange(nullptr) : nullptr; }

 private:
  [[noreturn]] void serve(int part) {
    in_team = true;
    const auto has_offer = [this] { return offer_ != nullptr; };
    while (true) {
      if (!watch_for(has_offer, 3ms)) {
        std::unique_lock lock(mutex_);
        cores_ = allowed_cores();
        is_asleep_ = true;
        if (!has_offer()) alarm_.wait(lock);
        sched_setaffinity(0, sizeof(cores_), &cores_);
        is_asleep_ = false;
      }
      if (Job* job = take()) job->run(part);
    }
  }

  alignas(64) std::atomic<Job*> offer_ = nullptr;
  std::atomic<bool> is_asleep_ = false;
  std::mutex mutex_;
  std::condition_variable alarm_;
  cpu_set_t cores_{};  // on which it may run
  std::thread thread_;
};

struct Team {
  std::mutex in_use;
  std::deque<Helper> helpers;
};

}  // namespace

void run_on_team(int parts, FunctionRef<void(int)> body) {
  // Helpers last as long as the program, so their team is never destroyed.
  static Team& team = *new Team;
  // If another of the program's threads has the team, this one does all its parts itself.
  const std::unique_lock lock(team.in_use, std::try_to_lock);
  const int helpers = lock ? parts - 1 : 0;
  while (lock && std::ssize(team.helpers) < helpers) {
    team.helpers.emplace_back(team.helpers.size() + 1);
    is_crowded = std::ssize(team.helpers) >= usable_cores();
  }

  Job job{body, parts};
  for (int i = 0; i < helpers; ++i) team.helpers[i].offer(&job);
  in_team = true;
  for (int part = 0; part < parts; ++part) {
    if (part == 0 || !lock || team.helpers[part - 1].take() != nullptr) job.run(part);
  }
  in_team = false;
  watch_for([&] { return job.unfinished == 0; }, std::chrono::nanoseconds::max());
  if (job.failure) std::rethrow_exception(job.failure);
}

bool is_in_team() { return in_team; }

int usable_cores() {
  const cpu_set_t allowed = allowed_cores();
  return CPU_COUNT(&allowed);
}

}  // namespace wick::kernels::cpu
