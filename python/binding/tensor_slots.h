#pragma once

#include "python/binding/errors.h"
#include "python/binding/values.h"

namespace wick::python {

/// The slots of `TensorBase` for Python's operators.
std::vector<PyType_Slot> operator_slots();

/// `tensor[key]`, and `tensor[key] = value`.
PyObject* get_item(PyObject* self, PyObject* key);
int set_item(PyObject* self, PyObject* key, PyObject* value);

/// `wick.tensor(data, device=device)`.
inline nb::object tensor_from_data(nb::handle data, Device device) {
  const nb::object function = nb::module_::import_("wick").attr("tensor");
  nb::dict options;
  options["device"] = wrap(device);
  return call_python(PyObject_Call, function.ptr(), nb::make_tuple(data).ptr(), options.ptr());
}

/// A tensor of the numbers in nested sequences.
Tensor tensor_from_sequence(nb::handle data, optional<ScalarType> dtype, optional<Device> device);

}  // namespace wick::python
