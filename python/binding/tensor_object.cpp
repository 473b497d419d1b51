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

/// While C++ holds the tensor too, whatever the object refers to must seem to the collector to be held from outside.
bool is_sole_owner(const TensorObject* object) { return !object->is_owned && object->tensor.use_count() == 1; }

int traverse(PyObject* self, visitproc visit, void* arg);

/// Calls `visit` with each value in the `__slots__` of the adopted classes, until it returns other than 0.
template <class Visit>
int visit_slots(PyObject* self, const Visit& visit) {
  for (const PyTypeObject* type = Py_TYPE(self); type != tensor_types.base; type = type->tp_base) {
    if (type->tp_traverse != traverse) continue;
    for (const PyMemberDef* member = type->tp_members; member != nullptr && member->name != nullptr; ++member) {
      if (member->type != T_OBJECT_EX) continue;
      if (const int status = visit(*reinterpret_cast<PyObject**>(reinterpret_cast<char*>(self) + member->offset)))
        return status;
    }
  }
  return 0;
}

int traverse(PyObject* self, visitproc visit, void* arg) {
  const TensorObject* const object = as_tensor_object(self);
  if (!is_sole_owner(object)) return 0;
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(object->attributes);
  const int status = visit_slots(self, [=](PyObject* value) { return value == nullptr ? 0 : visit(value, arg); });
  return status != 0 ? status : traverse_history(object->tensor, visit, arg);
}

void clear_attributes(PyObject* self) {
  Py_CLEAR(as_tensor_object(self)->attributes);
  visit_slots(self, [](PyObject*& value) {
    Py_CLEAR(value);
    return 0;
  });
}

int break_cycles(PyObject* self) {
  if (is_sole_owner(as_tensor_object(self))) clear_attributes(self);
  return 0;
}

void destroy(PyObject* self) {
  TensorObject* const object = as_tensor_object(self);
  PyTypeObject* const type = Py_TYPE(self);
  if (object->weak_references != nullptr) PyObject_ClearWeakRefs(self);
  clear_attributes(self);
  std::destroy_at(&object->tensor);
  type->tp_free(self);
  Py_DECREF(type);
}

/// Python has no more use for the object. Returns whether it stays, for C++ or because its `__del__` has stored it.
bool survives(PyObject* self) {
  TensorObject* const object = as_tensor_object(self);
  if (has_state(object) && object->tensor.impl().weaken()) {
    object->is_owned = true;
    Py_SET_REFCNT(self, 1);
    return true;
  }
  return Py_TYPE(self)->tp_finalize != nullptr && PyObject_CallFinalizerFromDealloc(self) != 0;
}

void deallocate(PyObject* self) {
  sleep_if_python_ends([self] {
    if (void*& wrapper = as_tensor_object(self)->tensor.impl().wrapper; wrapper == self) {
      if (survives(self)) return;
      wrapper = nullptr;
    }
    PyObject_GC_UnTrack(self);
    const bool has_slots = Py_TYPE(self)->tp_basicsize != sizeof(TensorObject);
    if (!has_slots && as_tensor_object(self)->attributes == nullptr) return destroy(self);
    run_shallowly([self] { destroy(self); });
  });
}

/// Python's own way to free the object of a subclass calls `__del__` and empties `__slots__` before it asks the base,
/// which may then keep the object. It is slower too. So the classes of tensors do without it.
void adopt(PyTypeObject* type) {
  for (; type->tp_dealloc != deallocate; type = type->tp_base) {
    type->tp_dealloc = deallocate;
    type->tp_traverse = traverse;
    type->tp_clear = break_cycles;
  }
}

}  // namespace

const Tensor& tensor_of(nb::handle object) {
  TensorObject* const self = as_tensor_object(object.ptr());
  // Only a weak reference can have led to such an object.
  if (self->is_owned) reclaim(self);
  return self->tensor;
}

nb::object wrap_as(PyTypeObject* type, Tensor tensor) {
  adopt(type);
  nb::object result = checked(type->tp_alloc(type, 0));
  const Tensor& held = *std::construct_at(&as_tensor_object(result.ptr())->tensor, std::move(tensor));
  // Allocating may have run the collector, and so a finalizer or another thread that has wrapped the tensor.
  if (held.impl().wrapper != nullptr) return wrap(held);
  held.impl().wrapper = result.ptr();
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
                             slot(Py_tp_clear, break_cycles),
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
}

}  // namespace wick::python
