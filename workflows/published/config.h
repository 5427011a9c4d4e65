#pragma once

#include "workflows/model_config.h"

// The config.json of a model that others have published.
namespace wick::published {

enum class Family { chatglm, llama, gpt2 };

struct Config {
  Family family;
  Architecture architecture;
  bool tied;                      ///< whether the embedding is the head too
  std::vector<int64_t> stop_ids;  ///< the tokens that end a text
};

/// Whether the folder has a config.json that is not wick's own kind.
bool is_published(const Path& folder);

/// Any other architecture, and any setting that wick would compute differently, is refused by name.
Config read_config(const Path& folder);

/// The text of that config.json for a copy. If the copy has sparse or integer weights, it gets a
/// model_type that other programs refuse: they would load nonsense from it.
std::string config_for_copy(const Path& folder, bool only_for_wick);

}  // namespace wick::published
