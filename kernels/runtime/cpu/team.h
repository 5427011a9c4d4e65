#pragma once

#include "kernels/runtime/function_ref.h"

namespace wick::kernels::cpu {

/// Calls `body(0)` to `body(parts - 1)`, and returns when all have. Part 0 runs on this thread, and
/// each other part on a helper thread of its own, always the same one, unless that is late.
void run_on_team(int parts, FunctionRef<void(int)> body);

/// Whether this thread is in such a call.
bool is_in_team();

/// How many the system lets this program run on.
int usable_cores();

}  // namespace wick::kernels::cpu
