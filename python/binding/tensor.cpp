// The members of `TensorBase` that are not rows of the function table, or that programs use too often to go through it.

#include "python/binding/errors.h"
#include "python/binding/functions.h"
#include "python/binding/tensor_slots.h"
#include "src/core/check.h"

namespace wick::python {
namespace {

template <auto kGet>
PyObject* get_property(PyObject* self, void* /*closure*/) {
  return guarded([self] { return nb::object(kGet(tensor_of(self))); });
}

template <auto kSet>
int set_property(PyObject* self, PyObject* value, void* /*closure*/) {
  return guarded([=] { kSet(tensor_of(self), value == nullptr ? Py_None : value); });
}

template <auto kGet, auto kSet = nullptr>
PyGetSetDef property(const char* name, const char* doc) {
  if constexpr (std::is_null_pointer_v<decltype(kSet)>) {
    return {name, get_property<kGet>, nullptr, doc, nullptr};
  } else {
    return {name, get_property<kGet>, set_property<kSet>, doc, nullptr};
  }
}

Tensor assigned_tensor(const char* name, nb::handle value) {
  if (!is_tensor(value)) fail_as(Error::Kind::Type, name, "it cannot be a {}; assign a tensor", class_name(value));
  return tensor_of(value);
}

void set_grad(const Tensor& self, nb::handle value) {
  const Tensor grad = value.is_none() ? Tensor() : assigned_tensor("grad", value);
  if (grad.defined()) {
    check(!grad.is_same(self), "grad", "a tensor cannot be its own gradient; assign a clone");
    check(grad.sizes() == self.sizes() && grad.scalar_type() == self.scalar_type() && grad.device() == self.device(),
          "grad", "the gradient is {}{} on {}, and the tensor {}{} on {}; make them alike", grad.scalar_type(),
          grad.sizes(), grad.device(), self.scalar_type(), self.sizes(), self.device());
  }
  self.mutable_grad() = grad;
}

void set_requires_grad(const Tensor& self, nb::handle value) {
  check(PyBool_Check(value.ptr()), "requires_grad", "it cannot be a {}; assign a bool", class_name(value));
  check(self.is_leaf(), "requires_grad", "the tensor is not a leaf; use detach() for one without a history");
  self.requires_grad_(value.ptr() == Py_True);
}

PyObject* get_data(PyObject* self, void* /*closure*/) {
  static const nb::handle function = function_object("data");
  return PyObject_CallOneArg(function.ptr(), self);
}

void set_data(const Tensor& self, nb::handle value) { self.set_data(assigned_tensor("data", value)); }

nb::object shape_of(const Tensor& self) { return wrap_sizes(self.sizes()); }
nb::object rank_of(const Tensor& self) { return nb::int_(self.dim()); }
nb::object count_of(const Tensor& self) { return nb::int_(self.numel()); }

nb::object base_of(const Tensor& self) { return wrap_and_keep(Tensor(self.impl().base)); }

template <auto kGet>
PyObject* call_getter(PyObject* self, PyObject* /*unused*/) {
  return get_property<kGet>(self, nullptr);
}

/// `size(dim=None)`.
PyObject* size_method(PyObject* self, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) {
  return guarded([=] {
    static const nb::handle dim_keyword = PyUnicode_InternFromString("dim");
    const PythonCall call{{arguments, static_cast<size_t>(count)}, keywords};
    const size_t given = count + call.keyword_count();
    if (given == 0 || (given == 1 && (count == 1 ? arguments[0] : call.find(dim_keyword.ptr())) == Py_None))
      return shape_of(tensor_of(self));
    if (int64_t dim = 0; count == 1 && keywords == nullptr && read(arguments[0], dim))
      return nb::object(nb::int_(tensor_of(self).size(dim)));
    const nb::object method = checked(PyMethod_New(function_object("size", /*is_method=*/true).ptr(), self));
    return checked(PyObject_Vectorcall(method.ptr(), arguments, count, keywords));
  });
}

Py_ssize_t length_of(PyObject* self) {
  if (tensor_of(self).dim() > 0) return tensor_of(self).size(0);
  PyErr_SetString(PyExc_TypeError, "len: the tensor has no dimensions; use item() for its value");
  return -1;
}

nb::object alias_as(const nb::type_object& type, Tensor alias) {
  if (PyType_IsSubtype(as_type(type), tensor_types.base) == 0)
    fail_as(Error::Kind::Type, "as_subclass", "{} is no subclass of Tensor; pass one", as_type(type)->tp_name);
  return wrap_as(as_type(type), std::move(alias));
}

}  // namespace

void bind_tensor(nb::module_& module) {
  using nb::arg;
  static std::array properties{
      property<shape_of>("shape", "The size of each dimension."),
      property<rank_of>("ndim", "The number of dimensions."),
      property<[](const Tensor& self) { return wrap(self.scalar_type()); }>("dtype", "The type of the elements."),
      property<[](const Tensor& self) { return wrap(self.device()); }>("device", "Where the elements are."),
      property<[](const Tensor& self) { return nb::bool_(self.requires_grad()); }, set_requires_grad>(
          "requires_grad", "Whether autograd records what is computed from this tensor."),
      property<[](const Tensor& self) { return wrap_and_keep(self.grad()); }, set_grad>(
          "grad", "The gradient that `backward` has accumulated, or None."),
      PyGetSetDef{"data", get_data, set_property<set_data>,
                  "The same elements, where autograd sees neither their use nor their change.", nullptr},
      property<base_of>("_base", "The tensor that this one is a view of, or None."),
      PyGetSetDef{"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict, nullptr, nullptr},
      PyGetSetDef{},
  };
  static std::array methods{
      PyMethodDef{"dim", call_getter<rank_of>, METH_NOARGS, "The number of dimensions."},
      PyMethodDef{"numel", call_getter<count_of>, METH_NOARGS, "The number of elements."},
      PyMethodDef{"size", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(size_method)),
                  METH_FASTCALL | METH_KEYWORDS, "The size of one dimension, or of each."},
      PyMethodDef{},
  };
  std::vector<PyType_Slot> slots = operator_slots();
  slots.insert(slots.end(),
               {slot(Py_mp_length, length_of), {Py_tp_getset, properties.data()}, {Py_tp_methods, methods.data()}});
  module.attr("TensorBase") = make_tensor_type(std::move(slots));

  module.def("set_tensor_type", set_tensor_type, arg("cls"), "Names the class of results.");
  module.def(
      "set_parameter_type", [](nb::type_object type) { tensor_types.parameter = as_type(type.release()); }, arg("cls"),
      "Names a subclass that has no `__torch_function__`, so that no call looks for one.");
  module.def(
      "alias_as",
      [](const nb::type_object& type, const Tensor& tensor, bool detached) {
        return alias_as(type, detached ? tensor.detach() : tensor.alias());
      },
      arg("cls"), arg("tensor"), arg("detached"), "A new object of a subclass, on the same elements.");
  module.def(
      "data_pointer", [](const Tensor& tensor) { return reinterpret_cast<uintptr_t>(tensor.data_ptr()); },
      arg("tensor"), "The address of the first element.");
}

}  // namespace wick::python
