#pragma once

#include "src/jit/operators.h"

#include <algorithm>
#include <functional>
#include <unordered_map>

// What saved models call besides the function table: Python's own functions, and the private operators of ATen.

namespace wick::jit {

/// The type of a call's first argument. `Number` also needs the others to be no tensors. `Other` is None, a device or
/// an object, and `Any` takes what has no builtin of its own.
enum class Receiver : uint8_t { Tensor, Number, String, Sequence, Dict, Other, Any };

using Builtin = std::function<IValue(Arguments)>;

struct WICK_API BuiltinOverloads {
  std::array<Builtin, static_cast<size_t>(Receiver::Any) + 1> by_receiver;

  /// Null if there is none.
  const Builtin* find(Receiver receiver) const;
};

/// Null if there are none.
WICK_API const BuiltinOverloads* find_builtins(std::string_view name);

/// A dtype, or ATen's integer for one.
ScalarType dtype_from(const IValue& value);

/// The arguments of one call, by the positions of the parameters.
class BoundArguments {
 public:
  /// `parameters` has the names that keywords may use, separated by spaces.
  BoundArguments(Arguments arguments, std::string_view parameters);

  /// An argument that is not given is None. An `ArrayRef<IValue>` takes all that remain.
  template <class T>
  decltype(auto) get(size_t position) const {
    if constexpr (std::is_same_v<T, ArrayRef<IValue>>) {
      return positional_.slice(std::min(position, positional_.size()));
    } else if constexpr (detail::kIsInstanceOf<T, std::optional>) {
      return at(position).isNone() ? T() : T(get<typename T::value_type>(position));
    } else if constexpr (std::is_same_v<T, IValue>) {
      return at(position);
    } else if constexpr (std::is_same_v<T, std::string>) {
      return at(position).toStringRef();
    } else if constexpr (std::is_same_v<T, ScalarType>) {
      return dtype_from(at(position));
    } else {
      return at(position).as<T>();
    }
  }

 private:
  const IValue& at(size_t position) const;

  ArrayRef<IValue> positional_;
  std::vector<std::pair<size_t, const IValue*>> named_;
};

/// Defines the builtins for one type of first argument.
class Builtins {
 public:
  using Table = std::unordered_map<std::string, BuiltinOverloads>;

  Builtins(Table& table, Receiver receiver) : table_(table), receiver_(receiver) {}

  /// `names` are separated by spaces. The arguments are unboxed for the function's parameters, and any more ignored.
  template <class Function>
  void add(std::string_view names, Function function) {
    add(names, "", function);
  }
  /// `parameters` are the names that keywords may use.
  template <class Function>
  void add(std::string_view names, std::string_view parameters, Function function) {
    add_boxed(names, [parameters, function](Arguments arguments) {
      return invoke(function, &Function::operator(), BoundArguments(arguments, parameters));
    });
  }
  void add_boxed(std::string_view names, const Builtin& builtin);

 private:
  template <class Function, class Result, class... Parameters>
  static IValue invoke(const Function& function, Result (Function::* /*call*/)(Parameters...) const,
                       const BoundArguments& arguments) {
    const auto call = [&]<size_t... I>(std::index_sequence<I...> /*positions*/) {
      return function(arguments.get<std::remove_cvref_t<Parameters>>(I)...);
    };
    if constexpr (std::is_void_v<Result>) {
      call(std::index_sequence_for<Parameters...>());
      return {};
    } else {
      return call(std::index_sequence_for<Parameters...>());
    }
  }

  Table& table_;
  Receiver receiver_;
};

// The other files of this folder define these.
void define_number_builtins(Builtins numbers);
void define_string_builtins(Builtins strings);
void define_sequence_builtins(Builtins sequences);
void define_dict_builtins(Builtins dicts);
void define_tensor_builtins(Builtins tensors);
void define_private_operators(Builtins tensors);
void define_linear_algebra(Builtins tensors);
void define_attention_operators(Builtins tensors);
void define_equality(Builtins values);
void define_language_builtins(Builtins any);
void define_higher_order_operators(Builtins any);

/// The operands of a function that takes any value.
using Value = const IValue&;

}  // namespace wick::jit
