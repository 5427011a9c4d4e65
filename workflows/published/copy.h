#pragma once

#include <functional>

#include "workflows/model.h"

// Writing a changed copy of a published folder, one layer at a time.
namespace wick::published {

enum class Form {
  dense,     ///< which other programs open. Where it can be, the files are the original's
  sparse,    ///< without the zeros of each changed layer that has enough of them
  as_it_is,  ///< each layer as it is in memory
};

/// Changes a model, and hands over each layer as soon as that is finished.
using Change = std::function<void(const LayerDone&)>;

/// Fills the new folder `into` from `model`'s origin. Layers that `change` does not hand over stay
/// as they are there. Files of other kinds are copied, except for weights that would be out of
/// date.
void write_copy(const Model& model, const Path& into, Form form, const Change& change);

/// Adds wick.json, which lists the files that are there now. wick replaces no others.
void write_record(const Model& model, const Path& folder);

/// What that file says, or nothing if there is none.
std::vector<Path> recorded_files(const Path& folder);
std::vector<std::string> trained_on(const Path& folder);

/// The layers that have tensors and no parts.
std::vector<std::pair<std::string, nn::Child*>> layers_with_tensors(nn::Module& network);

}  // namespace wick::published
