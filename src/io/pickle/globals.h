#pragma once

#include "src/io/pickle/object.h"

// A pickle names Python's classes and functions and asks to call them. Wick knows a fixed list of names, and for each
// builds the data that the call would have given. Any other name is an error.

namespace wick::io::pickle {

Global find_global(std::string_view module, std::string_view name);

/// The result of calling a global with a tuple of arguments.
Object* call(Heap& heap, Object& callee, Object& arguments);

/// Completes an object, as its `__setstate__` would.
void set_state(Heap& heap, Object& object, Object& state);

/// A class such as torch.FloatStorage. The dtype is undefined if Wick lacks it.
struct StorageType {
  std::string_view name;
  ScalarType dtype;
  size_t element_size;
};
const StorageType& storage_type(Object& global);

}  // namespace wick::io::pickle
