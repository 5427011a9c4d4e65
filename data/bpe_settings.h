#pragma once

#include <nlohmann/json_fwd.hpp>

#include "data/tokenizer.h"

namespace wick::data {

/// What a tokenizer.json asks for besides its pieces.
struct BpeSettings {
  bool lowercase = false;
  bool split_digits = false;
  Ids start_ids;
};

/// Refuses, by its name in the file, whatever would change the ids or their text and wick lacks.
BpeSettings read_bpe_settings(const nlohmann::json& file);

}  // namespace wick::data
