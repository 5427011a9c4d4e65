#include "tensor/json_text.h"

#include <nlohmann/json.hpp>

#include "kernels/runtime/error.h"

namespace wick {

// Outside strings, each value follows an opening bracket or a comma.
void check_json_limits(std::string_view text) {
  int depth = 0;
  int values = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') in_string = !in_string;
    if (in_string) continue;
    const bool opens = c == '[' || c == '{';
    if (opens && ++depth > kDeepestJson)
      fail("it is nested too deeply: the limit is {} levels", kDeepestJson);
    if (c == ']' || c == '}') --depth;
    if ((opens || c == ',') && ++values > kMostJsonValues)
      fail("it has more than the limit of {} values", kMostJsonValues);
  }
}

nlohmann::json parse_json(std::string_view text) {
  check_json_limits(text);
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    fail("it is not valid JSON in UTF-8: {:.300}", error.what());
  }
}

}  // namespace wick
