#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "tensor/tensor.h"

namespace wick {

/// The parts of a training step. `other` marks the end of work that is none of them.
enum class Pass { data, forward, backward, update, other };

inline const char* to_string(Pass pass) {
  constexpr std::array kNames = {"data", "forward", "backward", "update", "other"};
  return kNames.at(static_cast<size_t>(pass));
}

/// While one lives, it is told of every op that this thread finishes, of every gradient that
/// `backward` passes along an edge, and of every parameter that an optimizer has changed.
class Watcher {
 public:
  Watcher() : outer_(std::exchange(innermost(), this)) {}
  virtual ~Watcher() { innermost() = outer_; }
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

  /// While one of these lives, no watcher hears anything.
  class Pause {
   public:
    Pause() : paused_(std::exchange(innermost(), nullptr)) {}
    ~Pause() { innermost() = paused_; }
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;

   private:
    Watcher* paused_;
  };

  static void tell(Pass pass, std::string_view op, const Tensor& result) {
    for (Watcher* watcher = innermost(); watcher != nullptr; watcher = watcher->outer_) {
      const Pause pause;  // a watcher may use ops itself
      watcher->see(pass, op, result);
    }
  }

 protected:
  virtual void see(Pass pass, std::string_view op, const Tensor& result) = 0;

 private:
  static Watcher*& innermost() {
    thread_local Watcher* watcher = nullptr;
    return watcher;
  }

  Watcher* outer_;
};

}  // namespace wick
