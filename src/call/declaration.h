#pragma once

#include <wick/core/array_ref.h>

#include <cstdint>

// What the macros of Note [Function table] record. This header includes none that uses them.

namespace wick::detail {

struct Binding;
using ErasedFunction = void (*)();

/// One use of a macro, with its arguments as they were written.
struct Declaration {
  enum class Kind : uint8_t { Family, Doc, Function, Method };

  Kind kind;
  /// A function's name in C++, or a family's title.
  const char* name = "";
  const char* overload = "";
  /// A function's signature, a doc line, or a family's note.
  const char* text = "";
  ErasedFunction function = nullptr;
  const Binding* binding = nullptr;
  /// For a `Function`, whether `Tensor` has a method of the same name for the same arguments.
  bool has_method = false;
};

/// In the order of the headers.
ArrayRef<Declaration> declarations();

}  // namespace wick::detail
