#pragma once

#include <wick/tensor.h>

#include "python/binding/module.h"

// The Python object of a tensor. See Note [Wrappers]. Everything here needs the GIL.

namespace wick::python {

struct TensorObject {
  PyObject head;
  Tensor tensor;
  PyObject* attributes;
  PyObject* weak_references;
  /// Whether it stays for as long as C++ holds the tensor, even if nothing tells it from a new object but its address.
  bool is_kept;
  /// Whether the tensor owns this object, and not the other way round.
  bool is_owned;
};

/// `wick._C.TensorBase`, and its subclasses `wick.Tensor` and `wick.nn.Parameter`.
struct TensorTypes {
  PyTypeObject* base = nullptr;
  PyTypeObject* tensor = nullptr;
  PyTypeObject* parameter = nullptr;
};
inline TensorTypes tensor_types;

inline bool is_tensor(nb::handle object) {
  return Py_TYPE(object.ptr()) == tensor_types.tensor || PyObject_TypeCheck(object.ptr(), tensor_types.base);
}

/// Whether it is a tensor of a class that is known to have no `__torch_function__`.
inline bool is_plain_tensor(nb::handle object) {
  return Py_TYPE(object.ptr()) == tensor_types.tensor || Py_TYPE(object.ptr()) == tensor_types.parameter;
}

/// The tensor in an object for which `is_tensor` holds.
const Tensor& tensor_of(nb::handle object);

/// The tensor's one object, which is made if there is none. An undefined tensor is None.
nb::object wrap(Tensor tensor);
/// `wrap`, for a tensor that C++ hands out again and again, such as a gradient.
nb::object wrap_and_keep(Tensor tensor);
/// A new object of a subclass, for a tensor that has none.
nb::object wrap_as(PyTypeObject* type, Tensor tensor);

/// Shows the garbage collector the Python objects, such as hooks, that only this tensor's history refers to.
/// It is defined with the bindings of autograd.
int traverse_history(const Tensor& tensor, visitproc visit, void* arg);

inline PyTypeObject* as_type(nb::handle type) { return reinterpret_cast<PyTypeObject*>(type.ptr()); }

template <class Function>
PyType_Slot slot(int number, Function* function) {
  return {number, reinterpret_cast<void*>(function)};
}

/// Makes `TensorBase`, with these slots besides those for its lifetime.
nb::object make_tensor_type(std::vector<PyType_Slot> slots);
void set_tensor_type(nb::type_object type);

}  // namespace wick::python
