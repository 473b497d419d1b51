#pragma once

#include <ATen/compat/utilities.h>
#include <wick/jit/schema.h>

// The types that LibTorch asks for when a list, a dict or a module's attribute is made.

namespace wick {

using jit::TypePtr;  // NOLINT(misc-unused-using-decls): part of the API

#define WICK_VALUE_TYPE(Name, annotation)                                               \
  struct Name {                                                                         \
    static TypePtr get() { return std::make_shared<jit::Type>(jit::Type{annotation}); } \
  }
WICK_VALUE_TYPE(AnyType, "Any");
WICK_VALUE_TYPE(NoneType, "NoneType");
WICK_VALUE_TYPE(TensorType, "Tensor");
WICK_VALUE_TYPE(BoolType, "bool");
WICK_VALUE_TYPE(IntType, "int");
WICK_VALUE_TYPE(FloatType, "float");
WICK_VALUE_TYPE(StringType, "str");
WICK_VALUE_TYPE(DeviceObjType, "Device");
#undef WICK_VALUE_TYPE

struct ListType {
  static TypePtr create(const TypePtr& element) { return std::make_shared<jit::Type>(jit::Type{"List", {element}}); }
  static TypePtr ofTensors() { return create(TensorType::get()); }
  static TypePtr ofInts() { return create(IntType::get()); }
  static TypePtr ofFloats() { return create(FloatType::get()); }
  static TypePtr ofStrings() { return create(StringType::get()); }
};

namespace impl {

using wick::GenericDict;  // NOLINT(misc-unused-using-decls): part of the API
using wick::GenericList;  // NOLINT(misc-unused-using-decls): part of the API

template <class Key, class Value>
Dict<Key, Value> toTypedDict(const GenericDict& dict) {
  return dict;
}

template <class T>
List<T> toTypedList(const GenericList& list) {
  return IValue(list).to<List<T>>();
}

}  // namespace impl
}  // namespace wick
