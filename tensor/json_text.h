#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

// JSON from a model's files. Parsed, a value takes up to 50 times the bytes that it had as text,
// and copying it recurses as deeply as it is nested. So both are limited before it is parsed.
namespace wick {

constexpr int kDeepestJson = 16;
constexpr int kMostJsonValues = 4'000'000;

/// Throws beyond those limits. An error leaves it to the caller to name the file.
void check_json_limits(std::string_view text);

/// Throws for that too, and for text that is not JSON.
nlohmann::json parse_json(std::string_view text);

}  // namespace wick
