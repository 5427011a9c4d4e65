#pragma once

#include "autograd/watcher.h"

namespace wick {

/// Whether no element is NaN or infinite.
bool is_finite(const Tensor& x);

/// While one lives, the first op whose result or gradient is not finite throws, and is named. That
/// takes a pass over every result, so it is for finding a fault that is known to be there.
class CheckFinite : public Watcher {
  void see(Pass pass, std::string_view op, const Tensor& result) override;
};

}  // namespace wick
