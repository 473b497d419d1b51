// Finds the arguments that have a `__torch_function__`. python/wick/overrides.py calls it.

#include "python/binding/errors.h"
#include "python/binding/functions.h"

#include <algorithm>

namespace wick::python {
namespace {

thread_local bool overrides_enabled = true;
nb::handle disabled_override;

bool has_override(nb::handle object) {
  if (is_plain_tensor(object) || PyType_HasFeature(Py_TYPE(object.ptr()), Py_TPFLAGS_IMMUTABLETYPE) != 0) return false;
  static const nb::handle name = PyUnicode_InternFromString("__torch_function__");
  return !nb::getattr(object.type(), name, disabled_override).is(disabled_override);
}

void collect_overriding(nb::handle argument, nb::list& found) {
  if (!is_tuple_or_list(argument.ptr())) {
    if (has_override(argument)) found.append(argument);
    return;
  }
  for (const nb::handle item : argument) {
    if (has_override(item)) found.append(item);
  }
}

}  // namespace

nb::object call_override(nb::handle function, const PythonCall& call) {
  if (!overrides_enabled) return {};
  nb::list overriding;
  for (PyObject* const argument : call.positional) collect_overriding(argument, overriding);
  for (size_t i = 0; i < call.keyword_count(); ++i) collect_overriding(call.keyword_value(i), overriding);
  if (overriding.empty()) return {};
  nb::list positional;
  nb::dict keywords;
  for (PyObject* const argument : call.positional) positional.append(nb::handle(argument));
  for (size_t i = 0; i < call.keyword_count(); ++i)
    keywords[nb::handle(call.keyword(i))] = nb::handle(call.keyword_value(i));
  const nb::object dispatch = nb::module_::import_("wick.overrides").attr("_dispatch");
  return call_back(dispatch, function, overriding, nb::tuple(positional), keywords);
}

void bind_overrides(nb::module_& module) {
  using nb::arg;
  module.def(
      "set_overrides_enabled", [](bool enabled) { return std::exchange(overrides_enabled, enabled); }, arg("enabled"),
      "Sets whether this thread calls `__torch_function__`, and returns whether it did.");
  module.def(
      "has_override", [](nb::handle value) { return overrides_enabled && has_override(value); }, arg("value").none(),
      "Whether the value has a `__torch_function__` that would be called.");
  module.def(
      "_disabled_torch_function_impl",
      [](nb::handle function, nb::handle /*types*/, nb::handle positional, nb::handle keywords) {
        const nb::tuple arguments(positional);
        const bool before = std::exchange(overrides_enabled, false);
        PyObject* const result = sleep_if_python_ends([&] {
          return PyObject_Call(function.ptr(), arguments.ptr(),
                               PyDict_Check(keywords.ptr()) ? keywords.ptr() : nullptr);
        });
        overrides_enabled = before;
        return checked(result);
      },
      arg("func"), arg("types"), arg("args") = nb::tuple(), arg("kwargs") = nb::none(),
      "As the `__torch_function__` of a subclass, it makes results plain tensors.");
  disabled_override = nb::object(module.attr("_disabled_torch_function_impl")).release();
}

}  // namespace wick::python
