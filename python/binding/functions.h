#pragma once

#include "python/binding/arguments.h"

// The functions of the table, as Python objects.

namespace wick::python {

/// All the overloads of one name.
class Function {
 public:
  Function(std::string_view name, bool is_method) : name_(name), is_method_(is_method) {}

  /// `self` is this function's object, which a `__torch_function__` is told of. The result is null if no overload fits.
  nb::object try_call(nb::handle self, const PythonCall& call);
  /// Raises the TypeError for such a call.
  [[noreturn]] void explain(const PythonCall& call);
  std::string documentation();

  std::string_view name() const { return name_; }
  bool is_method() const { return is_method_; }

 private:
  const std::vector<Overload>& overloads();
  /// Tries only the overloads that take `out`, if that is not null, and otherwise only the others.
  nb::object call_first_that_fits(nb::handle self, const PythonCall& call, PyObject* out);
  nb::object call_with_factors_first(nb::handle self, const PythonCall& call);
  nb::object wrap_result(IValue result);

  std::string_view name_;
  bool is_method_;
  /// These two are made on first use, which keeps the import short.
  std::vector<Overload> overloads_;
  nb::handle result_type_;
};

/// The function of that name in `wick._C.aten`, or the method of `TensorBase`. It is never freed.
nb::handle function_object(const char* name, bool is_method = false);
Function& function_of(nb::handle object);

/// Lets the arguments' `__torch_function__` handle a call. The result is null if none has one, or they are disabled.
nb::object call_override(nb::handle function, const PythonCall& call);

/// The class of a function's results, such as `return_types.max`. It is null if they have no names.
nb::handle named_result_type(std::string_view function);

}  // namespace wick::python
