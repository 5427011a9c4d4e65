#include "workflows/run_options.h"

#include "tensor/random.h"

namespace wick {

Device RunOptions::apply() const {
  if (threads != 0) set_thread_count(threads);
  manual_seed(seed);
  const Device chosen = choose_device(device.empty() ? "auto" : device);
  if (device == "auto" || (device.empty() && chosen == Device::cuda))
    fmt::print(stderr, "device: {}\n", chosen);
  return chosen;
}

}  // namespace wick
