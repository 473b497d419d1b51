#pragma once

#include "src/io/pickle/object.h"

// A pickle names Python's classes and functions and asks to call them. Wick knows a fixed list of names, and for each
// builds the data that the call would have given. A call of any other name gives an `Instance`, and nothing is run.

namespace wick::io::pickle {

Global find_global(std::string_view module, std::string_view name);

/// The result of calling an object.
Object* call(Heap& heap, Object& callee, const Objects& arguments);

/// Completes an object, as its `__setstate__` would.
void set_state(Heap& heap, Object& object, Object& state);

}  // namespace wick::io::pickle
