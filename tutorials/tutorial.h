#pragma once

#include "kernels/runtime/device.h"
#include "tensor/files.h"

namespace wick {

/// What the command line asks of a tutorial.
struct Lesson {
  Device device;
  uint64_t seed;
  Path data;   ///< the data set, by default the bundled MNIST
  Path out;    ///< where files go, by default out/NAME
  bool quick;  ///< do less, to see in a second that it runs
  bool tiny;   ///< the device is `sim`, which is for stepping through and not for speed
  bool device_was_named;

  /// One of three sizes: for a full run, for --quick, and for `sim`.
  int64_t size(int64_t full, int64_t when_quick, int64_t when_tiny) const {
    return tiny ? when_tiny : quick ? when_quick : full;
  }

  /// Where CUDA kernels run: `cuda` if that was asked for, else `sim`.
  Device gpu() const { return device == Device::cuda && device_was_named ? device : Device::sim; }

  /// A size that keeps a GPU busy, or one that `sim` gets through in a moment.
  int64_t gpu_size(int64_t on_cuda, int64_t on_sim) const {
    return gpu() == Device::cuda && !quick ? on_cuda : on_sim;
  }

  /// Writes a file into `out`, and says so.
  void save(const std::string& name, std::string_view content) const;
};

/// The seconds of the fastest of several runs. Any slower one met the machine doing something else.
double best_time(Device device, int64_t runs, const std::function<void()>& work);

}  // namespace wick

/// Each tutorial defines this. `main`, in tutorial.cpp, reads the flags, calls it, and prints any
/// error as one line.
void run(const wick::Lesson& lesson);
