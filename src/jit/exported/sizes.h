#pragma once

#include "src/jit/code.h"
#include "src/jit/exported/serialized.h"

namespace wick::jit {

/// The values of the symbols of dynamic sizes, in one call.
using Symbols = std::map<std::string, int64_t, std::less<>>;

/// One size of an exported graph's input: a number, a symbol such as s0, or an expression such as 2*s0.
class Size {
 public:
  Size(const Json& size, Program& program);

  const std::string& text() const { return text_; }

  /// Whether the size can have this value. That may give a value to one new symbol. An expression with several new
  /// symbols can have any.
  bool admits(int64_t value, Symbols& symbols) const;

 private:
  Expression expression_;
  std::string text_;
};

/// A function of a method's arguments that throws unless they meet the conditions which the export has recorded.
Function read_guards(const Json& guards, const Function& method, Program& program);

}  // namespace wick::jit
