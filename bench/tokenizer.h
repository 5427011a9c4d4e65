#pragma once

#include "bench/peer.h"

namespace wick::bench {

/// Times reading `reviews`, training BPE on them and encoding them, beside the training alone of
/// SentencePiece, if one of `pythons` has that.
void time_tokenizer(const Path& reviews, const std::vector<Python>& pythons, int turns);

}  // namespace wick::bench
