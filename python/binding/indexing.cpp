#include <wick/indexing.h>

#include "python/binding/errors.h"
#include "python/binding/functions.h"
#include "python/binding/tensor_slots.h"
#include "src/core/check.h"

#include <algorithm>
#include <limits>

namespace wick::python {
namespace {

using indexing::TensorIndex;

bool is_sequence(PyObject* object) {
  return PySequence_Check(object) != 0 && !PyUnicode_Check(object) && !PyBytes_Check(object);
}

/// As NumPy once did, PyTorch reads a short list that has more than numbers in it as a tuple of indices.
bool stands_for_tuple(PyObject* key) {
  constexpr size_t kShort = 32;
  return PyList_Check(key) && items_of(key).size() < kShort &&
         std::ranges::any_of(
             items_of(key),
             [](PyObject* item) {
               return is_tensor(item) || is_sequence(item) || PySlice_Check(item) || item == Py_Ellipsis ||
                      item == Py_None;
             });
}

/// The indices in a subscript.
class Subscript {
 public:
  explicit Subscript(PyObject* key) {
    if (PyTuple_Check(key) || stands_for_tuple(key)) {
      const nb::tuple items{nb::handle(key)};
      indices.reserve(items.size());
      for (const nb::handle item : items) indices.push_back(index_for(item.ptr()));
    } else {
      indices.push_back(index_for(key));
    }
  }

  std::vector<TensorIndex> indices;
  Workload workload;
  /// Whether it copies elements, and so does not give a view.
  bool has_tensor = false;

 private:
  TensorIndex index_for(PyObject* item) {
    if (PySlice_Check(item)) return slice_for(item);
    if (item == Py_None) return indexing::None;
    if (item == Py_Ellipsis) return indexing::Ellipsis;
    if (is_tensor(item)) return use(tensor_of(item));
    if (Scalar number; read(item, number) && number.isIntegral(/*include_bool=*/true))
      return number.isBoolean() ? TensorIndex(number.toBool()) : TensorIndex(number.toLong());
    if (!is_sequence(item)) {
      fail_as(Error::Kind::Index, "index",
              "a {} is no index; use integers, slices, None, ... or tensors of integers or bools", class_name(item));
    }
    const Tensor listed = is_tuple_or_list(item) ? tensor_from_sequence(item, nullopt, kCPU)
                                                 : nb::cast<Tensor>(tensor_from_data(item, kCPU));
    // PyTorch takes any other sequence for integers. An empty one has floats.
    return use(listed.scalar_type() == kBool || listed.scalar_type() == kByte ? listed : listed.to(kLong));
  }

  static indexing::Slice slice_for(PyObject* item) {
    Py_ssize_t start = 0;
    Py_ssize_t stop = 0;
    Py_ssize_t step = 0;
    if (PySlice_Unpack(item, &start, &stop, &step) != 0) throw nb::python_error();
    if (step < 0) fail_as(Error::Kind::Value, "index", "a slice has the step {}; use a positive one, and flip()", step);
    return {start, stop, step};
  }

  TensorIndex use(const Tensor& index) {
    if (!isIntegralType(index.scalar_type(), /*include_bool=*/true))
      fail_as(Error::Kind::Index, "index", "a tensor of {} is no index; convert it with .long()", index.scalar_type());
    has_tensor = true;
    workload.add(index);
    return index;
  }
};

/// In an assignment, though not in `fill_`, a number that is too large for a floating dtype becomes infinite.
Scalar rounded_to(ScalarType dtype, const Scalar& number) {
  if (!isFloatingType(dtype) || number.isComplex() || number.fits(dtype)) return number;
  return number.toDouble() * std::numeric_limits<double>::infinity();
}

/// The result of a subclass's `__torch_function__`, or null.
nb::object overridden(const char* method, std::initializer_list<PyObject*> arguments) {
  if (is_plain_tensor(*arguments.begin())) return {};
  return call_override(nb::handle(reinterpret_cast<PyObject*>(tensor_types.base)).attr(method), {arguments});
}

}  // namespace

PyObject* get_item(PyObject* self, PyObject* key) {
  return guarded([=] {
    if (nb::object result = overridden("__getitem__", {self, key}); result.is_valid()) return result;
    const Tensor tensor = tensor_of(self);
    if (int64_t index = 0; tensor.dim() > 0 && read(key, index)) return wrap(tensor.select(0, index));
    Subscript subscript(key);
    if (subscript.has_tensor) subscript.workload.add(tensor);
    return wrap(subscript.workload.run([&] { return tensor.index(subscript.indices); }));
  });
}

int set_item(PyObject* self, PyObject* key, PyObject* value) {
  return guarded([=] {
    if (value == nullptr) fail_as(Error::Kind::Type, "del", "a tensor's elements cannot be deleted; index the others");
    if (overridden("__setitem__", {self, key, value}).is_valid()) return;
    const Tensor tensor = tensor_of(self);
    Subscript subscript(key);
    subscript.workload.add(tensor);
    const auto put = [&](const auto& values) {
      subscript.workload.run([&] { tensor.index_put_(subscript.indices, values); });
    };
    if (Tensor values; read(value, values)) return put(values);
    if (Scalar number; read(value, number)) return put(rounded_to(tensor.scalar_type(), number));
    fail_as(Error::Kind::Type, "index_put_", "a {} cannot be assigned to elements; pass a tensor or a number",
            class_name(value));
  });
}

}  // namespace wick::python
