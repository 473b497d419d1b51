#pragma once

#include <wick/call.h>

#include "src/call/declaration.h"

// From a C++ signature to the types of its schema, and to code that calls it with boxed arguments.

namespace wick::detail {

/// How a schema spells each `FunctionSchema::Type`.
inline constexpr std::array kTypeNames{"Tensor", "Tensor[]",     "Tensor?[]", "Scalar",   "int",        "int[]",
                                       "float",  "float[]",      "bool",      "str",      "ScalarType", "Layout",
                                       "Device", "MemoryFormat", "Generator", "Scalar[]", "bool[]"};

inline std::string type_name_of(const FunctionSchema::Parameter& parameter) {
  return std::string(kTypeNames[static_cast<size_t>(parameter.type)]) + (parameter.is_optional ? "?" : "");
}

/// What the schema makes of one C++ parameter.
struct ParameterType {
  FunctionSchema::Type type;
  bool is_optional = false;
  bool is_out = false;
  /// A `TensorOptions`, which takes `kOptionCount` arguments.
  bool is_options = false;
};
inline constexpr size_t kOptionCount = 4;

/// All functions with one C++ signature share one of these.
struct Binding {
  ArrayRef<ParameterType> parameters;
  const char* result;
  /// `arguments` have the parameters' types exactly, and are in C++'s order. Lists of integers are unboxed.
  IValue (*invoke)(ErasedFunction function, const IValue* arguments);
};

/// The parameter type `T`: its type in a schema, and how to unbox an argument for it. A function with a parameter that
/// has no specialisation here does not compile.
template <class T>
struct Unboxer;

/// `Held` owns what a `T` only views.
template <FunctionSchema::Type kSchemaType, class Held>
struct UnboxAs {
  static constexpr ParameterType kType{kSchemaType};
  [[gnu::noinline]] static Held unbox(const IValue* argument) { return argument->to<Held>(); }
};

// clang-format off
using SchemaType = FunctionSchema::Type;
template <> struct Unboxer<TensorList> : UnboxAs<SchemaType::TensorList, std::vector<Tensor>> {};
template <> struct Unboxer<List<optional<Tensor>>> : UnboxAs<SchemaType::OptionalTensorList, List<optional<Tensor>>> {};
template <> struct Unboxer<Scalar> : UnboxAs<SchemaType::Scalar, Scalar> {};
template <> struct Unboxer<int64_t> : UnboxAs<SchemaType::Int, int64_t> {};
template <> struct Unboxer<IntArrayRef> : UnboxAs<SchemaType::IntList, IntArrayRef> {};
template <> struct Unboxer<double> : UnboxAs<SchemaType::Float, double> {};
template <> struct Unboxer<ArrayRef<double>> : UnboxAs<SchemaType::FloatList, std::vector<double>> {};
template <> struct Unboxer<bool> : UnboxAs<SchemaType::Bool, bool> {};
template <> struct Unboxer<std::string_view> : UnboxAs<SchemaType::String, std::string_view> {};
template <> struct Unboxer<ScalarType> : UnboxAs<SchemaType::ScalarType, ScalarType> {};
template <> struct Unboxer<Device> : UnboxAs<SchemaType::Device, Device> {};
template <> struct Unboxer<MemoryFormat> : UnboxAs<SchemaType::MemoryFormat, MemoryFormat> {};
template <> struct Unboxer<Generator> : UnboxAs<SchemaType::Generator, Generator> {};
// clang-format on

template <>
struct Unboxer<Tensor> {
  static constexpr ParameterType kType{SchemaType::Tensor};
  static const Tensor& unbox(const IValue* argument) { return argument->toTensor(); }
};

template <>
struct Unboxer<ArrayRef<Scalar>> {
  static constexpr ParameterType kType{SchemaType::ScalarList};
  static std::vector<Scalar> unbox(const IValue* argument) {
    std::vector<Scalar> numbers;
    for (const IValue& each : argument->toList()) numbers.push_back(each.toScalar());
    return numbers;
  }
};

/// Says which of three gradients are wanted.
template <>
struct Unboxer<std::array<bool, 3>> {
  static constexpr ParameterType kType{SchemaType::BoolList};
  static std::array<bool, 3> unbox(const IValue* argument) {
    const GenericList flags = argument->toList();
    return {flags.get(0).toBool(), flags.get(1).toBool(), flags.get(2).toBool()};
  }
};

template <class T>
struct Unboxer<const T&> : Unboxer<T> {};

template <class T>
struct Unboxer<optional<T>> {
  static constexpr ParameterType kType{.type = Unboxer<T>::kType.type, .is_optional = true};
  [[gnu::noinline]] static auto unbox(const IValue* argument) {
    return argument->isNone() ? nullopt : optional(Unboxer<T>::unbox(argument));
  }
};

template <>
struct Unboxer<OptionalIntArrayRef> {
  static constexpr ParameterType kType{.type = SchemaType::IntList, .is_optional = true};
  static OptionalIntArrayRef unbox(const IValue* argument) { return argument->toOptional<IntArrayRef>(); }
};

template <>
struct Unboxer<Tensor&> {
  static constexpr ParameterType kType{.type = SchemaType::Tensor, .is_out = true};
  /// An _out form changes the tensor, and never the handle.
  static Tensor& unbox(const IValue* argument) { return const_cast<Tensor&>(argument->toTensor()); }
};

template <>
struct Unboxer<TensorOptions> {
  static constexpr ParameterType kType{.type = SchemaType::ScalarType, .is_options = true};
  [[gnu::noinline]] static TensorOptions unbox(const IValue* arguments) {
    return TensorOptions()
        .dtype(arguments[0].toOptional<ScalarType>())
        .device(arguments[2].toOptional<Device>())
        .pinned_memory(arguments[3].toOptional<bool>());
  }
};

template <class Result>
consteval const char* result_in_schema() {
  if constexpr (std::is_void_v<Result>) {
    return "()";
  } else if constexpr (kIsInstanceOf<Result, std::tuple>) {
    constexpr std::array kTuples{"(Tensor, Tensor)", "(Tensor, Tensor, Tensor)", "(Tensor, Tensor, Tensor, Tensor)"};
    return kTuples.at(std::tuple_size_v<Result> - 2);
  } else if constexpr (std::is_same_v<Result, std::vector<Tensor>>) {
    return "Tensor[]";
  } else {
    return kTypeNames[static_cast<size_t>(Unboxer<std::remove_cvref_t<Result>>::kType.type)];
  }
}

template <class Result, class... Parameters>
struct BindingFor {
  static constexpr std::array<ParameterType, sizeof...(Parameters)> kTypes{Unboxer<Parameters>::kType...};

  static consteval size_t first_argument_of(size_t parameter) {
    size_t position = 0;
    for (size_t i = 0; i < parameter; ++i) position += kTypes[i].is_options ? kOptionCount : 1;
    return position;
  }

  template <size_t... I>
  static IValue invoke(ErasedFunction erased, const IValue* arguments) {
    const auto function = reinterpret_cast<Result (*)(Parameters...)>(erased);
    if constexpr (std::is_void_v<Result>) {
      function(Unboxer<Parameters>::unbox(arguments + first_argument_of(I))...);
      return {};
    } else {
      return function(Unboxer<Parameters>::unbox(arguments + first_argument_of(I))...);
    }
  }

  template <size_t... I>
  static consteval Binding make(std::index_sequence<I...> /*positions*/) {
    return {kTypes, result_in_schema<Result>(), invoke<I...>};
  }

  static constexpr Binding kBinding = make(std::index_sequence_for<Parameters...>());
};

}  // namespace wick::detail
