#include "kernels/runtime/cpu/team.h"

#include <atomic>
#include <numeric>
#include <thread>

#include "tests/support.h"

namespace wick::test {
namespace {

using kernels::cpu::run_on_team;

/// How many of many jobs, of 2 to 6 parts, did not run each part exactly once.
int faulty_jobs() {
  int faulty = 0;
  for (int job = 0; job < 2000; ++job) {
    std::vector<int> runs(2 + job % 5);
    run_on_team(static_cast<int>(runs.size()), [&](int part) { ++runs[part]; });
    faulty += std::ranges::count(runs, 1) != std::ssize(runs);
  }
  return faulty;
}

TEST_CASE("a team runs each part once, also for two callers at a time", "[kernels]") {
  int of_other = -1;
  std::thread other([&] { of_other = faulty_jobs(); });
  const int own = faulty_jobs();
  other.join();
  CHECK(own == 0);
  CHECK(of_other == 0);
}

TEST_CASE("a helper that has gone to sleep wakes up", "[kernels]") {
  run_on_team(2, [](int /*part*/) {});
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  std::atomic<bool> has_helped = false;
  bool was_seen = false;
  run_on_team(2, [&](int part) {
    if (part == 1) has_helped = true;
    for (int i = 0; part == 0 && i < 30'000 && !(was_seen = has_helped); ++i)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
  CHECK(was_seen);
}

TEST_CASE("an exception in any part reaches the caller", "[kernels]") {
  for (const int failing : {0, 2}) {
    CHECK_FAILS(run_on_team(3, [&](int part) { check(part != failing, "part {}", part); }), "part");
  }
  CHECK(faulty_jobs() == 0);
}

TEST_CASE("a helper that was woken may use all cores again", "[kernels]") {
  const int cores = kernels::cpu::usable_cores();
  for (int round = 0; round < 3; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    std::atomic<int> helpers_cores = 0;
    kernels::cpu::run_on_team(2, [&](int part) {
      if (part == 1) helpers_cores = kernels::cpu::usable_cores();
      while (helpers_cores == 0) std::this_thread::yield();
    });
    CHECK(helpers_cores == cores);
  }
}

}  // namespace
}  // namespace wick::test
