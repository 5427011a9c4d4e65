#pragma once

#include <cstdint>

#include "kernels/runtime/function_ref.h"

namespace wick::kernels::cpu {

/// Handing work to another core and fetching its results takes some microseconds, most of all
/// between the dies of one processor. A core gets through roughly this many elements of a simple
/// loop in that time, so less work than twice that stays on the calling thread.
constexpr int64_t kElementsPerThread = 32768;

/// Tests lower it, so that their small inputs are shared out too.
void set_elements_per_thread(int64_t elements);

/// How many threads to use for `elements` elements' worth of work.
int threads_for(int64_t elements);

/// Cuts [0, count) into one range per thread and calls `body(begin, end)` on each. `cost` is the
/// work per item, in elements. The same count is always cut the same way, so a core finds its
/// part of an array still in its own cache.
void parallel_for(int64_t count, int64_t cost, FunctionRef<void(int64_t, int64_t)> body);

/// Calls `body(task)` for tasks of unequal size: each thread takes the next one when it is free.
void parallel_tasks(int64_t count, int threads, FunctionRef<void(int64_t)> body);

}  // namespace wick::kernels::cpu
