#pragma once

#include "python/binding/gil.h"

#include <exception>

// Wick's errors and warnings as Python's.

namespace wick::python {

/// Sets Python's error from the exception that is being handled.
void set_python_error() noexcept;

/// Makes this thread's warnings Python's.
void route_warnings() noexcept;

/// Runs the body of a function that Python's C API calls. It returns an `nb::object`, or else nothing for a slot that
/// returns a status.
template <class Body>
auto guarded(const Body& body) noexcept {
  constexpr bool kIsStatus = std::is_void_v<decltype(body())>;
  route_warnings();
  try {
    if constexpr (kIsStatus) {
      sleep_if_python_ends(body);
      return 0;
    } else {
      return sleep_if_python_ends(body).release().ptr();
    }
  } catch (const std::exception&) {
    set_python_error();
  }
  if constexpr (kIsStatus) {
    return -1;
  } else {
    return static_cast<PyObject*>(nullptr);
  }
}

/// Takes a new reference from Python's C API, or throws its error.
inline nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

/// Calls a function of Python's C API that may run Python code and returns a new reference, or throws its error.
template <class Function, class... Arguments>
nb::object call_python(Function* function, Arguments... arguments) {
  return checked(sleep_if_python_ends([=] { return function(arguments...); }));
}

/// `function(arguments...)`.
template <class... Arguments>
nb::object call_back(nb::handle function, Arguments&&... arguments) {
  return call_python(PyObject_CallObject, function.ptr(), nb::make_tuple(std::forward<Arguments>(arguments)...).ptr());
}

/// The name of an object's class, for messages.
inline const char* class_name(nb::handle object) { return Py_TYPE(object.ptr())->tp_name; }

}  // namespace wick::python
