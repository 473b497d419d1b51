#pragma once

#include <wick/core/ivalue.h>

// Nested values in the format of Python's `torch.save` and `torch.load`: None, numbers, strings, tensors, lists, tuples
// and dicts.

namespace wick {

/// The bytes of such a file.
WICK_API std::vector<char> pickle_save(const IValue& value);

/// Its tensors are on the CPU, and share storages as they did. It runs no code, and throws for any other kind of
/// object.
WICK_API IValue pickle_load(const std::vector<char>& bytes);

}  // namespace wick
