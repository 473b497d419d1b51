#pragma once

/// Declares an option in a struct: `name(value)` sets it and chains, and `name()` reads it. A default may follow, as in
/// `WICK_ARG(bool, bias) = true;`. The members after it are private.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a name
#define WICK_ARG(Type, name)                            \
 public:                                                \
  auto& name(Type new_##name) {                         \
    name##_ = static_cast<Type&&>(new_##name);          \
    return *this;                                       \
  }                                                     \
  const Type& name() const noexcept { return name##_; } \
  Type& name() noexcept { return name##_; }             \
                                                        \
 private:                                               \
  Type name##_
// NOLINTEND(bugprone-macro-parentheses)
