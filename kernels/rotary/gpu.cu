#include "kernels/rotary/rotary.h"
#include "kernels/runtime/gpu.h"

namespace wick::kernels::WICK_GPU {

// One thread per pair. It alone reads and writes its two features, so working in place is safe.
__global__ void rotary_pairs(Rotary job) {
  const int64_t pair = thread_number() % job.pairs;
  const int64_t head = thread_number() / job.pairs % job.heads;
  const int64_t token = thread_number() / job.pairs / job.heads;
  if (token < job.tokens) job.apply(job.turn_of(token, job.speed_of(pair)), token, head, pair);
}

void rotary(const Rotary& job) {
  launch_threads(rotary_pairs, job.tokens * job.heads * job.pairs, job);
}

}  // namespace wick::kernels::WICK_GPU
