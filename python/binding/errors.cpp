#include "python/binding/errors.h"

#include <wick/core/error.h>
#include <wick/core/warning.h>

#include <array>

namespace wick::python {
namespace {

PyObject* linalg_error = nullptr;
PyObject* out_of_memory_error = nullptr;

PyObject* exception_for(Error::Kind kind) {
  using enum Error::Kind;
  switch (kind) {
    case Index:
      return PyExc_IndexError;
    case Value:
      return PyExc_ValueError;
    case Type:
      return PyExc_TypeError;
    case NotImplemented:
      return PyExc_NotImplementedError;
    case LinAlg:
      return linalg_error;
    case OutOfMemory:
      return out_of_memory_error;
    case Runtime:
      break;
  }
  return PyExc_RuntimeError;
}

/// The message, with the remedies that name something in C++ as Python spells them.
nb::object in_python(std::string message) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kSpellings{{{"a NoGradGuard", "no_grad()"},
                                                                                     {"NoGradGuard", "no_grad()"},
                                                                                     {"=true", "=True"},
                                                                                     {"=false", "=False"},
                                                                                     {"use linalg_", "use linalg."}}};
  for (const auto& [cpp, python] : kSpellings) {
    if (const size_t found = message.find(cpp); found != std::string::npos) message.replace(found, cpp.size(), python);
  }
  // A message may quote a file's name or contents, which need not be UTF-8.
  return nb::steal(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "replace"));
}

class PythonWarnings final : public WarningHandler {
  void process(const Warning& warning) override {
    optional<nb::gil_scoped_acquire> gil;
    sleep_if_python_ends([&gil] { gil.emplace(); });
    const nb::object message = in_python(warning.msg());
    const auto warn = [&message] { return PyErr_WarnFormat(PyExc_UserWarning, 1, "%U", message.ptr()); };
    if (sleep_if_python_ends(warn) != 0) throw nb::python_error();
  }
};

}  // namespace

void set_python_error() noexcept {
  try {
    throw;
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const Error& error) {
    PyErr_SetObject(exception_for(error.kind()), in_python(error.msg()).ptr());
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
}

void route_warnings() noexcept {
  static PythonWarnings handler;
  thread_local bool is_routed = false;
  if (!std::exchange(is_routed, true)) WarningUtils::set_warning_handler(&handler);
}

void bind_errors(nb::module_& module) {
  linalg_error = PyErr_NewExceptionWithDoc("wick._C.LinAlgError", "A matrix is singular, or cannot be factorised.",
                                           PyExc_RuntimeError, nullptr);
  out_of_memory_error = PyErr_NewExceptionWithDoc("wick._C.OutOfMemoryError", "A tensor could not be allocated.",
                                                  PyExc_RuntimeError, nullptr);
  module.attr("LinAlgError") = nb::handle(linalg_error);
  module.attr("OutOfMemoryError") = nb::handle(out_of_memory_error);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error&) {
      set_python_error();
    }
  });
  route_warnings();
}

}  // namespace wick::python
