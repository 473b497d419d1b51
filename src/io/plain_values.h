#pragma once

#include <wick/core/ivalue.h>

// Plain values as text, which is all that a safetensors header can hold: "none:", "bool:1", "int:3", "real:0.001",
// "text:abc", "ints:1 2 3" and "reals:0.9 0.999". A real comes back with the same bits, unless it is a NaN.

namespace wick::io {

/// Whether `spell_value` accepts the value.
bool is_plain(const IValue& value);
std::string spell_value(const IValue& value);
IValue parse_value(std::string_view text);

}  // namespace wick::io
