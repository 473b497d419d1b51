#include "python/binding/tensor_object.h"

#include "python/binding/errors.h"
#include "python/binding/gil.h"
#include "src/core/check.h"

#include <structmember.h>

namespace wick::python {
namespace {

TensorObject* as_tensor_object(void* object) { return static_cast<TensorObject*>(object); }

/// Makes an object that its tensor owns the owner again.
void reclaim(TensorObject* object) {
  object->is_owned = false;
  // If C++ has just let go of the tensor, `release_wrapper` is on its way, and will drop the tensor's reference.
  if (object->tensor.impl().strengthen()) Py_DECREF(object);
}

void release_wrapper(void* wrapper) noexcept {
  run_with_gil([object = as_tensor_object(wrapper)] {
    if (object->is_owned) reclaim(object);
    Py_DECREF(object);
  });
}

/// Whether a program could tell this object from a new one for the same tensor.
bool has_state(const TensorObject* object) {
  return object->is_kept || Py_TYPE(object) != tensor_types.tensor || object->weak_references != nullptr ||
         (object->attributes != nullptr && PyDict_GET_SIZE(object->attributes) > 0);
}

void deallocate(PyObject* self) {
  TensorObject* const object = as_tensor_object(self);
  if (has_state(object) && object->tensor.impl().weaken()) {
    object->is_owned = true;
    return Py_SET_REFCNT(self, 1);
  }
  PyTypeObject* const type = Py_TYPE(self);
  PyObject_GC_UnTrack(self);
  object->tensor.impl().wrapper = nullptr;
  if (object->weak_references != nullptr) PyObject_ClearWeakRefs(self);
  Py_CLEAR(object->attributes);
  std::destroy_at(&object->tensor);
  type->tp_free(self);
  Py_DECREF(type);
}

/// While C++ holds the tensor too, whatever the object refers to must seem to the collector to be held from outside.
bool is_sole_owner(const TensorObject* object) { return !object->is_owned && object->tensor.use_count() == 1; }

int traverse(PyObject* self, visitproc visit, void* arg) {
  const TensorObject* const object = as_tensor_object(self);
  if (!is_sole_owner(object)) return 0;
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(object->attributes);
  return traverse_history(object->tensor, visit, arg);
}

int clear_attributes(PyObject* self) {
  if (is_sole_owner(as_tensor_object(self))) Py_CLEAR(as_tensor_object(self)->attributes);
  return 0;
}

}  // namespace

const Tensor& tensor_of(nb::handle object) {
  TensorObject* const self = as_tensor_object(object.ptr());
  // Only a weak reference can have led to such an object.
  if (self->is_owned) reclaim(self);
  return self->tensor;
}

nb::object wrap_as(PyTypeObject* type, Tensor tensor) {
  nb::object result = checked(type->tp_alloc(type, 0));
  tensor.impl().wrapper = result.ptr();
  std::construct_at(&as_tensor_object(result.ptr())->tensor, std::move(tensor));
  return result;
}

nb::object wrap(Tensor tensor) {
  if (!tensor.defined()) return nb::none();
  TensorObject* const object = as_tensor_object(tensor.impl().wrapper);
  if (object == nullptr) return wrap_as(tensor_types.tensor, std::move(tensor));
  nb::object result = nb::borrow(&object->head);
  if (object->is_owned) reclaim(object);
  return result;
}

nb::object wrap_and_keep(Tensor tensor) {
  nb::object result = wrap(std::move(tensor));
  if (!result.is_none()) as_tensor_object(result.ptr())->is_kept = true;
  return result;
}

nb::object make_tensor_type(std::vector<PyType_Slot> slots) {
  static std::array<PyMemberDef, 3> members{
      {{"__dictoffset__", T_PYSSIZET, offsetof(TensorObject, attributes), READONLY, nullptr},
       {"__weaklistoffset__", T_PYSSIZET, offsetof(TensorObject, weak_references), READONLY, nullptr},
       {}}};
  slots.insert(slots.end(), {slot(Py_tp_dealloc, deallocate),
                             slot(Py_tp_traverse, traverse),
                             slot(Py_tp_clear, clear_attributes),
                             {Py_tp_members, members.data()},
                             {}});
  PyType_Spec spec{"wick._C.TensorBase", sizeof(TensorObject), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                   slots.data()};
  nb::object type = checked(PyType_FromSpec(&spec));
  tensor_types.base = as_type(type);
  detail::TensorImpl::release_wrapper = release_wrapper;
  return type;
}

void set_tensor_type(nb::type_object type) {
  check(tensor_types.tensor == nullptr, "import",
        "Wick cannot be imported twice in one process; keep the first module");
  tensor_types.tensor = as_type(type.release());
  // The class adds nothing to its instances, so they can skip the slower way in which Python frees those of a subclass.
  tensor_types.tensor->tp_dealloc = deallocate;
}

}  // namespace wick::python
