#pragma once

#include "bench/peer.h"

namespace wick::bench {

/// Times each op whose name matches the regular expression `part`, forwards and with its gradients,
/// on small, large, strided and broadcast inputs. Prints the fastest peer's time over wick's.
void time_ops(Device device, const std::string& part, const std::vector<Python>& pythons,
              int turns);

}  // namespace wick::bench
