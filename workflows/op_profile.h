#pragma once

#include <map>
#include <string>
#include <vector>

#include "autograd/watcher.h"
#include "report/stopwatch.h"

namespace wick {

/// While one lives, it times every op of this thread, from the end of the op before. It waits for a
/// GPU after each, so there the times add up to more than a step takes without it.
class OpProfile : public Watcher {
 public:
  /// The ops by falling time, with their calls and their share.
  std::string table() const;

  /// The first 100,000 calls as a timeline in Chrome's trace format, which ui.perfetto.dev opens.
  std::string trace() const;

 private:
  void see(Pass pass, std::string_view op, const Tensor& result) override;

  using Op = std::pair<std::string, Pass>;
  struct Total {
    int64_t calls = 0;
    double seconds = 0;
  };
  struct Call {
    const Op* op;
    Shape shape;
    double start, seconds;
  };

  report::Stopwatch stopwatch_;
  double last_end_ = 0;
  std::map<Op, Total> totals_;
  std::vector<Call> calls_;
};

}  // namespace wick
