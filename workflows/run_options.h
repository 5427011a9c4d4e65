#pragma once

#include <cstdint>
#include <string>

#include "kernels/runtime/device.h"

namespace wick {

/// The flags that every tutorial and every verb of the `wick` command takes.
struct RunOptions {
  std::string device;  ///< left empty, it is "auto"
  int threads = 0;
  uint64_t seed = 0;

  /// Declares them to a CLI11 `App`. A template keeps that large header out of the library.
  template <class App>
  void add_flags(App& app) {
    app.add_option("--device", device, "auto (the default), cpu, cuda or sim")
        ->check([](const std::string& name) -> std::string {
          const bool known = name == "auto" || name == "cpu" || name == "cuda" || name == "sim";
          return known ? "" : "choose auto, cpu, cuda or sim";
        });
    app.add_option("--threads", threads, "CPU threads (default: one per core)");
    app.add_option("--seed", seed, "Where the random numbers start")->capture_default_str();
  }

  /// Sets the threads and the seed, and returns the device. It says which it took for "auto", and
  /// by default only if that is a GPU.
  Device apply() const;
};

}  // namespace wick
