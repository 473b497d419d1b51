#pragma once

#include <wick/core/ivalue.h>

#include <nlohmann/json.hpp>

// The small values of an exported program's JSON. One of another shape throws nlohmann's exception.

namespace wick::jit {

using Json = nlohmann::json;

/// Throws unless the text is JSON within the limits.
Json parse_json(std::string_view text);

const std::string& string_in(const Json& value);
/// The elements of an array.
const Json::array_t& array_in(const Json& value);
/// A member that later versions have added, or an empty array.
const Json& optional_member(const Json& object, const char* key);

/// A union is an object with one member, such as {"as_int": 3}.
struct Alternative {
  explicit Alternative(const Json& object);
  Alternative(const std::string& name, const Json& contents) : tag(name), value(contents) {}

  const std::string& tag;
  const Json& value;
};

/// An argument that names no value of its graph. Throws for any other.
IValue literal_from(const Alternative& argument);

/// The only layout that Wick has.
inline constexpr int kStridedCode = 7;

ScalarType exported_dtype(const Json& code);
int exported_code(ScalarType dtype);
Device exported_device(const Json& device);

}  // namespace wick::jit
