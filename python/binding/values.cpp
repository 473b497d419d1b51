#include "python/binding/values.h"

#include "python/binding/errors.h"
#include "src/core/dtype_info.h"

#include <algorithm>
#include <cstring>

namespace wick::python {
namespace {

/// The classes and the constants of python/wick/_types.py. They are never freed.
struct ValueTypes {
  nb::handle dtype;
  nb::handle device;
  nb::handle layout;
  nb::handle size;
  std::array<nb::handle, kDtypeInfos.size()> dtypes;
  std::array<nb::handle, 4> memory_formats;
  nb::handle strided;
  /// Each device has one object.
  std::vector<std::pair<nb::handle, Device>> devices;
};
ValueTypes value_types;

void set_value_types(const nb::dict& names) {
  const auto take = [&names](const char* name) { return nb::object(names[name]).release(); };
  value_types.dtype = take("dtype");
  value_types.device = take("device");
  value_types.layout = take("layout");
  value_types.size = take("Size");
  value_types.strided = take("strided");
  value_types.memory_formats = {take("contiguous_format"), take("preserve_format"), take("channels_last"),
                                take("channels_last_3d")};
  std::ranges::transform(kDtypeInfos, value_types.dtypes.begin(), take, &DtypeInfo::name);
}

template <class Enum, size_t kCount>
bool find_constant(const std::array<nb::handle, kCount>& constants, nb::handle object, Enum& value) {
  const auto found = std::ranges::find(constants, object.ptr(), &nb::handle::ptr);
  if (found != constants.end()) value = static_cast<Enum>(found - constants.begin());
  return found != constants.end();
}

/// Whether the name of the object's class, or of one of its bases, starts so. This way NumPy need not be imported.
bool derives_from(nb::handle object, std::string_view name) {
  for (const PyTypeObject* type = Py_TYPE(object.ptr()); type != nullptr; type = type->tp_base) {
    if (std::string_view(type->tp_name).starts_with(name)) return true;
  }
  return false;
}

/// `Size.__getitem__`, whose slices are sizes too.
PyObject* size_item(PyObject* self, PyObject* key) {
  const nb::object item = nb::steal(PyTuple_Type.tp_as_mapping->mp_subscript(self, key));
  return item.is_valid() && PySlice_Check(key) ? PyObject_CallOneArg(value_types.size.ptr(), item.ptr())
                                               : item.inc_ref().ptr();
}

nb::object make_size_base() {
  std::array<PyType_Slot, 2> slots{{slot(Py_mp_subscript, size_item), {}}};
  PyType_Spec spec{"wick._C.SizeBase", 0, 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots.data()};
  return checked(PyType_FromSpecWithBases(&spec, reinterpret_cast<PyObject*>(&PyTuple_Type)));
}

}  // namespace

bool read(nb::handle object, Tensor& tensor) {
  if (!is_tensor(object)) return false;
  tensor = tensor_of(object);
  return true;
}

bool read(nb::handle object, int64_t& integer) {
  PyObject* const given = object.ptr();
  if (!PyLong_CheckExact(given) && (PyIndex_Check(given) == 0 || PyBool_Check(given) || is_tensor(object) ||
                                    derives_from(object, "numpy.bool") || derives_from(object, "numpy.ndarray")))
    return false;
  int overflow = 0;
  integer = sleep_if_python_ends([&] { return PyLong_AsLongLongAndOverflow(given, &overflow); });
  if (overflow != 0) reject("{} does not fit in 64 bits; pass a smaller integer, or a float", nb::repr(object).c_str());
  if (integer == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return true;
}

bool read(nb::handle object, Scalar& number) {
  PyObject* const given = object.ptr();
  if (PyFloat_Check(given)) {
    number = PyFloat_AS_DOUBLE(given);
  } else if (int64_t integer = 0; read(object, integer)) {
    number = integer;
  } else if (PyNumber_Check(given) == 0 || is_tensor(object)) {  // NOLINT(bugprone-branch-clone): a shortcut.
    return false;
  } else if (PyBool_Check(given) || derives_from(object, "numpy.bool")) {
    number = PyObject_IsTrue(given) == 1;
  } else if (derives_from(object, "numpy.floating")) {
    number = PyFloat_AsDouble(given);
  } else if (PyComplex_Check(given) || derives_from(object, "numpy.complexfloating")) {
    const Py_complex parts = PyComplex_AsCComplex(given);
    number = std::complex(parts.real, parts.imag);
  } else {
    return false;
  }
  return true;
}

bool read(nb::handle object, ScalarType& dtype) {
  if (find_constant(value_types.dtypes, object, dtype)) return true;
  if (object.type().is(value_types.dtype)) {
    reject_as(Error::Kind::NotImplemented, "Wick lacks tensors of {}; use a wider dtype", nb::repr(object).c_str());
  }
  const std::array<std::pair<const void*, ScalarType>, 4> numbers{
      {{&PyFloat_Type, kDouble}, {&PyLong_Type, kLong}, {&PyBool_Type, kBool}, {&PyComplex_Type, kComplexDouble}}};
  for (const auto& [type, meaning] : numbers) {
    if (object.ptr() != type) continue;
    dtype = meaning;
    return true;
  }
  return false;
}

bool read(nb::handle object, optional<Device>& device) {
  if (PyUnicode_Check(object.ptr())) {
    device = Device(nb::cast<std::string>(object));
  } else if (int64_t index = 0; read(object, index)) {
    device = Device(fmt::format("cuda:{}", index));
  } else {
    const auto found =
        std::ranges::find(value_types.devices, object.ptr(), [](auto& each) { return each.first.ptr(); });
    if (found == value_types.devices.end()) return false;
    device = found->second;
  }
  return true;
}

bool read(nb::handle object, MemoryFormat& format) { return find_constant(value_types.memory_formats, object, format); }

bool read(nb::handle object, Layout& layout) {
  if (!object.type().is(value_types.layout)) return false;
  require_as(Error::Kind::NotImplemented, object.is(value_types.strided),
             "Wick lacks sparse layouts; use a dense tensor");
  layout = kStrided;
  return true;
}

Device device_of(nb::handle name) {
  optional<Device> device;
  if (!read(name, device))
    fail_as(Error::Kind::Type, "device", "a {} names no device; pass a string such as 'cuda:0'", class_name(name));
  return *device;
}

nb::object wrap(const Scalar& number) {
  if (number.isFloatingPoint()) return nb::float_(number.toDouble());
  if (number.isBoolean()) return nb::bool_(number.toBool());
  if (!number.isComplex()) return nb::int_(number.toLong());
  return checked(PyComplex_FromDoubles(number.toComplexDouble().real(), number.toComplexDouble().imag()));
}

nb::object wrap(ScalarType dtype) { return nb::borrow(value_types.dtypes.at(static_cast<size_t>(dtype))); }
nb::object wrap(MemoryFormat format) { return nb::borrow(value_types.memory_formats.at(static_cast<size_t>(format))); }
nb::object wrap(Layout /*layout*/) { return nb::borrow(value_types.strided); }

nb::object wrap(Device device) {
  for (const auto& [object, known] : value_types.devices) {
    if (known == device) return nb::borrow(object);
  }
  nb::object made = checked(PyType_GenericAlloc(as_type(value_types.device), 0));
  made.attr("_type") = str(device.type());
  made.attr("_index") = device.has_index() ? optional<int>(device.index()) : nullopt;
  value_types.devices.emplace_back(made.inc_ref(), device);
  return made;
}

nb::object wrap(const IValue& value) {
  if (value.isTensor()) return wrap(value.toTensor());
  if (value.isScalar()) return wrap(value.toScalar());
  if (value.isNone()) return nb::none();
  if (value.isString()) return nb::cast(value.toStringRef());
  if (value.isScalarType()) return wrap(value.toScalarType());
  if (value.isMemoryFormat()) return wrap(value.toMemoryFormat());
  const auto tuple_of = [](const auto& elements) {
    nb::object tuple = checked(PyTuple_New(std::ssize(elements)));
    for (size_t i = 0; const auto& each : elements) PyTuple_SET_ITEM(tuple.ptr(), i++, wrap(each).release().ptr());
    return tuple;
  };
  if (value.isTuple()) return tuple_of(value.toTupleRef().elements());
  return value.isTensorList() ? tuple_of(value.toTensorVector()) : tuple_of(value.toList());
}

nb::object wrap_sizes(IntArrayRef sizes) {
  nb::object result = checked(PyType_GenericAlloc(as_type(value_types.size), std::ssize(sizes)));
  for (size_t i = 0; i < sizes.size(); ++i) PyTuple_SET_ITEM(result.ptr(), i, nb::int_(sizes[i]).release().ptr());
  return result;
}

void bind_values(nb::module_& module) {
  using nb::arg;
  module.attr("SizeBase") = make_size_base();
  module.def("set_value_types", set_value_types, arg("names"), "Looks up the classes and constants of `wick._types`.");
  module.def("device_of", device_of, arg("name"), "The device that a string or the index of a GPU names.");

  nb::class_<Generator>(module, "Generator", "A stream of random numbers. It serves every device.")
      .def(
          "__init__",
          [](Generator* self, bool is_default) {
            new (self) Generator(is_default ? default_generator() : Generator(Generator::kDefaultSeed));
          },
          arg("is_default"), "A new stream, or a handle to the one that functions use when they are given none.")
      .def("_restart", &Generator::set_current_seed, arg("seed"), "Restarts the stream from a seed.")
      .def("initial_seed", &Generator::current_seed, "The seed from which the stream started.")
      .def("seed", &Generator::seed, "Restarts the stream from a seed that the system picks, and returns that.")
      .def("get_state", &Generator::get_state, "The seed and the position, as a tensor of bytes.")
      .def("_restore", &Generator::set_state, arg("state"), "Goes back to what `get_state` returned.");
}

}  // namespace wick::python
