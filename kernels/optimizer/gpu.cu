#include <vector>

#include "kernels/optimizer/optimizer.h"
#include "kernels/runtime/memory.h"
#include "kernels/runtime/quad.h"

namespace wick::kernels::WICK_GPU {

#include "kernels/optimizer/update.h"

struct AdamEntry {
  AdamStep step;
  int64_t first_block;
};

// Most of a model's tensors are so small that a launch for each would take longer than the work.
// So one launch does them all, and each block looks up the tensor that it belongs to. A thread
// takes four parameters: four reads and three writes, with all the arithmetic in between.
__global__ void adam_fused(const AdamEntry* entries, int count) {
  int low = 0;
  for (int high = count; high - low > 1;) {
    const int middle = (low + high) / 2;
    (entries[middle].first_block <= blockIdx.x ? low : high) = middle;
  }
  const AdamStep step = entries[low].step;
  const int64_t first = 4 * (thread_number() - entries[low].first_block * blockDim.x);
  const int64_t left = step.count - first;
  if (left <= 0) return;

  Quad parameter = Quad::load(step.parameter + first, left);
  Quad mean = Quad::load(step.mean + first, left);
  Quad mean_square = Quad::load(step.mean_square + first, left);
  const Quad grad = Quad::load(step.grad + first, left);
  for (int i = 0; i < 4; ++i) adam_update(step, parameter[i], mean[i], mean_square[i], grad[i]);
  parameter.store(step.parameter + first, left);
  mean.store(step.mean + first, left);
  mean_square.store(step.mean_square + first, left);
}

void adam_steps(const AdamSteps& steps) {
  std::vector<AdamEntry> entries;
  int64_t blocks = 0;
  for (const AdamStep& step : steps) {
    entries.push_back({step, blocks});
    blocks += ceil_div(step.count, 4 * kBlockSize);
  }
  const auto bytes = static_cast<int64_t>(entries.size() * sizeof(AdamEntry));
  const Buffer table(kDevice, bytes);
  copy_bytes(kDevice, table.data(), Device::cpu, entries.data(), bytes);
  launch(adam_fused, dim3(blocks), dim3(kBlockSize), table.data<const AdamEntry>(),
         static_cast<int>(entries.size()));
}

}  // namespace wick::kernels::WICK_GPU
