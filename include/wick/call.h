#pragma once

#include <wick/core/ivalue.h>

// Calling functions by ATen's names, for code that learns at run time what to call. See Note [Function table].

namespace wick {
namespace detail {
struct Declaration;
}

/// Arguments that are given by the names of their parameters.
using KeywordArguments = std::vector<std::pair<std::string, IValue>>;

/// Calls a function by name, as in `call("aten::add.Tensor", {a, b}, {{"alpha", 2}})`. Several results come as a tuple.
///
/// The prefix "aten::" may be left out. Without an overload, the first one that the arguments fit is called; ".default"
/// names the overload that has no name. If no function fits, the error shows the signatures that exist.
WICK_API IValue call(std::string_view name, const std::vector<IValue>& arguments = {},
                     const KeywordArguments& keywords = {});

/// One row of the function table: a function as ATen's schema describes it.
struct FunctionSchema {
  enum class Type : uint8_t {
    Tensor,
    TensorList,
    OptionalTensorList,
    Scalar,
    Int,
    IntList,
    Float,
    FloatList,
    Bool,
    String,
    ScalarType,
    Layout,
    Device,
    MemoryFormat,
    Generator,
    ScalarList,
    BoolList,
  };

  struct Parameter {
    std::string_view name;
    Type type = Type::Tensor;
    /// Whether it may be None.
    bool is_optional = false;
    /// Whether the function writes a result to it. These parameters come last, where C++ has them first.
    bool is_out = false;
    optional<IValue> default_value{};
  };

  /// Such as "add", "add_" and, for the C++ function `add_out`, "add" again.
  std::string_view name;
  /// Such as "Tensor" or "out". It is empty for the default overload.
  std::string_view overload;
  /// A `TensorOptions` in C++ is four parameters here: dtype, layout, device and pin_memory.
  std::vector<Parameter> parameters;
  /// Such as "Tensor" or "(Tensor, Tensor)".
  std::string_view result;

  /// The C++ declaration, such as "add(const Tensor& self, ...) -> Tensor".
  std::string signature;
  /// Whether C++ has it as a function, and whether as a method of `Tensor`.
  bool is_function = false;
  bool is_method = false;
  std::string_view doc;
  /// The title of its section of the reference, and what holds for all the functions there.
  std::string_view family;
  std::string_view family_note;

  const detail::Declaration* declaration = nullptr;
};

/// Every row, in the order of the declarations in the headers.
WICK_API ArrayRef<FunctionSchema> function_table();

/// Calls one row.
WICK_API IValue call(const FunctionSchema& function, const std::vector<IValue>& arguments = {},
                     const KeywordArguments& keywords = {});

/// Prints a row as "aten::add.Tensor(Tensor self, Tensor other, Scalar alpha=1) -> Tensor".
WICK_API std::ostream& operator<<(std::ostream& out, const FunctionSchema& function);

}  // namespace wick
