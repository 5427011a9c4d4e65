#pragma once

#include "bench/peer.h"

namespace wick::bench {

/// Times each verb of the wick command as a whole process, on an input and on ten times as much.
void time_verbs(const Path& reviews, bool with_peers, int turns);

}  // namespace wick::bench
