#include <vector>

#include "kernels/rotary/rotary.h"
#include "kernels/runtime/cpu/parallel.h"

namespace wick::kernels::cpu {

// A power and a sine cost more than all the rest, so the tokens share the one, and the heads the
// other.
void rotary(const Rotary& job) {
  std::vector<float> speeds(job.pairs);
  for (int64_t pair = 0; pair < job.pairs; ++pair) speeds[pair] = job.speed_of(pair);
  parallel_for(job.tokens, job.pairs * (4 * job.heads + 32), [&, job](int64_t begin, int64_t end) {
    for (int64_t token = begin; token < end; ++token) {
      for (int64_t pair = 0; pair < job.pairs; ++pair) {
        const Rotary::Turn turn = job.turn_of(token, speeds[pair]);
        for (int64_t head = 0; head < job.heads; ++head) job.apply(turn, token, head, pair);
      }
    }
  });
}

}  // namespace wick::kernels::cpu
