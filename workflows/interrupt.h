#pragma once

#include <csignal>

namespace wick {

/// While one lives, Ctrl-C or a polite `kill` only sets a flag, so that the program can stop where
/// it suits. The same signal a second time ends the program at once.
class InterruptScope {
 public:
  InterruptScope() {
    flag() = 0;
    struct sigaction action {};
    action.sa_handler = [](int /*signal*/) { flag() = 1; };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    sigaction(SIGINT, &action, &on_interrupt_);
    sigaction(SIGTERM, &action, &on_terminate_);
  }
  ~InterruptScope() {
    sigaction(SIGINT, &on_interrupt_, nullptr);
    sigaction(SIGTERM, &on_terminate_, nullptr);
  }
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

  static bool was_interrupted() { return flag() != 0; }

 private:
  static volatile std::sig_atomic_t& flag() {
    static volatile std::sig_atomic_t flag = 0;
    return flag;
  }

  struct sigaction on_interrupt_ {};
  struct sigaction on_terminate_ {};
};

}  // namespace wick
