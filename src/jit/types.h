#pragma once

#include "src/jit/code.h"

namespace wick::jit {

template <std::same_as<TypePtr>... Elements>
TypePtr type_named(std::string name, Elements... elements) {
  return std::make_shared<const Type>(Type{std::move(name), {std::move(elements)...}});
}

/// Whether a value has the type, in the form in which the interpreter holds it. `program` has the classes.
bool is_instance(const IValue& value, const Type& type, const Program& program);

/// A value from C++ in that form, or nothing if it has another type. Lists become generic, integers become real
/// numbers where those are wanted, and a dtype becomes its integer.
optional<IValue> conformed(const IValue& value, const Type& type, const Program& program);

/// The type of one of a tuple's elements, or null if the type is no tuple that has so many.
const Type* type_in_tuple(const Type& type, size_t position, const Program& program);

/// The value's type, for messages: "Tensor", "int", "a list of 3".
std::string describe_type(const IValue& value);

}  // namespace wick::jit
