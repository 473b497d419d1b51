#pragma once

#include <wick/core/array_ref.h>
#include <wick/core/function_ref.h>

#include <string>
#include <variant>

namespace wick::io::json {

/// The start of an object or an array, whose members are visited next.
struct Object {};
struct Array {};
/// Null, a bool, or a number that is no count.
struct Other {};
using Value = std::variant<Other, Object, Array, uint64_t, std::string_view>;

/// The keys that lead to a value. That of an array's element is empty.
using Path = ArrayRef<std::string>;

/// Visits each value in the order of the text, without building a tree. Throws if the text is not JSON.
void walk(std::string_view text, FunctionRef<void(Path, const Value&)> visit);

/// Text as a JSON string. Throws unless it is UTF-8.
std::string string(const std::string& text);

/// The text with U+FFFD for each byte that is not part of a character.
std::string valid_utf8(std::string_view text);

}  // namespace wick::io::json
