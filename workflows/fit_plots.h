#pragma once

#include <map>
#include <string>

#include "workflows/fit.h"

namespace wick {

/// SVG plots under their file names: loss.svg, learning_rate.svg and, if the run had validation
/// data, accuracy.svg.
std::map<std::string, std::string> plots_of(const FitResult& result);

}  // namespace wick
