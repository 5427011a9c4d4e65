#pragma once

#include <nlohmann/json.hpp>

#include "kernels/runtime/error.h"
#include "tensor/files.h"

// Reading a config file, with messages that name the file and the field.
namespace wick::json {

using Json = nlohmann::ordered_json;

/// Returns what `use` makes of the file's content.
template <class Use>
auto read(const Path& path, const Use& use) {
  const std::string text = read_file(path, 16 << 20);
  try {
    return use(Json::parse(text, [](int depth, Json::parse_event_t, const Json&) {
      check(depth <= 16, "it is nested too deeply");
      return true;
    }));
  } catch (const Json::exception& error) {
    fail("cannot read {}: it is not valid JSON in UTF-8: {}", path.string(), error.what());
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

inline std::string text_of(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace wick::json
