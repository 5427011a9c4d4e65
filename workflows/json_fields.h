#pragma once

#include <nlohmann/json.hpp>

#include "kernels/runtime/error.h"
#include "tensor/files.h"
#include "tensor/json_text.h"

// Reading a config file, with messages that name the file and the field.
namespace wick::json {

using Json = nlohmann::json;

/// Returns what `use` makes of the file's content.
template <class Use>
auto read(const Path& path, const Use& use) {
  const std::string text = read_file(path, 16 << 20);
  try {
    return use(parse_json(text));
  } catch (const Error& error) {
    fail("cannot read {}: {}", path.string(), error.what());
  }
}

template <class T>
T field(const Json& object, const std::string& name) {
  check(object.contains(name), "'{}' is missing", name);
  const Json& value = object[name];
  check(!std::is_same_v<T, int64_t> || value.is_number_integer(), "'{}' must be a whole number",
        name);
  try {
    return value.get<T>();
  } catch (const Json::exception&) {
    fail("'{}' has a value of the wrong type", name);
  }
}

inline bool is_set(const Json& object, const std::string& name) {
  return object.contains(name) && !object[name].is_null();
}

/// For a field that may be absent or null.
template <class T>
T field_or(const Json& object, const std::string& name, T otherwise) {
  return is_set(object, name) ? field<T>(object, name) : std::move(otherwise);
}

/// Also for an ordered_json, which keeps its keys as they were added, but is slow with many.
template <class AnyJson = Json>
std::string text_of(const AnyJson& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace wick::json
