// Gives each name in the function table an object in `wick._C.aten`, and each method one in `TensorBase`.

#include "python/binding/errors.h"
#include "python/binding/functions.h"

#include <structmember.h>

#include <algorithm>
#include <map>

namespace wick::python {
namespace {

struct FunctionObject {
  PyObject head;
  vectorcallfunc call;
  Function* function;
};

/// By name, and by whether it is a method.
std::map<std::pair<std::string_view, bool>, nb::handle> function_objects;

/// Whether the function is at the package's top level as it is. Others are only in `nn.functional`, in `linalg` and so
/// on, or are wrapped in python/wick/functional.py.
bool is_top_level(std::string_view name) {
  constexpr std::array kElsewhere{"__",
                                  "_upsample",
                                  "adaptive_avg_pool2",
                                  "adaptive_avg_pool3",
                                  "adaptive_max_pool2",
                                  "adaptive_max_pool3",
                                  "alias",
                                  "avg_pool2",
                                  "avg_pool3",
                                  "col2im",
                                  "cross_entropy",
                                  "elu",
                                  "fft_",
                                  "fractional_",
                                  "gelu",
                                  "glu",
                                  "hardsigmoid",
                                  "hardswish",
                                  "hardtanh",
                                  "im2col",
                                  "leaky_relu",
                                  "linalg_",
                                  "linear",
                                  "log_sigmoid",
                                  "max_unpool",
                                  "mish",
                                  "one_hot",
                                  "pad",
                                  "reflection_",
                                  "relu6",
                                  "replication_",
                                  "scaled_dot",
                                  "silu",
                                  "softplus",
                                  "softshrink",
                                  "special_",
                                  "stride",
                                  "sym_",
                                  "upsample_"};
  constexpr std::array kOnlyMethods{"copy", "index", "pin_memory", "repeat", "size", "slice", "to", "view"};
  constexpr std::array kInFunctional{
      "atleast_1d", "atleast_2d",   "atleast_3d", "block_diag",        "broadcast_tensors", "cartesian_prod",
      "cdist",      "chain_matmul", "einsum",     "meshgrid",          "nonzero",           "norm",
      "split",      "stft",         "tensordot",  "unique_consecutive"};
  return std::ranges::none_of(kElsewhere, [name](const char* prefix) { return name.starts_with(prefix); }) &&
         std::ranges::count(kOnlyMethods, name) == 0 && std::ranges::count(kInFunctional, name) == 0;
}

/// Where `pickle` finds the function. PyTorch has it under the same name.
const char* module_of(std::string_view name) {
  if (is_top_level(name)) return "wick";
  if (name.starts_with("linalg_")) return "wick._C._linalg";
  if (name.starts_with("fft_")) return "wick._C._fft";
  return name.starts_with("special_") ? "wick._C._special" : "wick._C._nn";
}

PyObject* call_function(PyObject* self, PyObject* const* arguments, size_t count, PyObject* keywords) {
  return guarded([=] {
    const PythonCall call{{arguments, static_cast<size_t>(PyVectorcall_NARGS(count))}, keywords};
    nb::object result = function_of(self).try_call(self, call);
    if (!result.is_valid()) function_of(self).explain(call);
    return result;
  });
}

std::string qualified_name(const Function& function) {
  return str(function.is_method() ? "TensorBase." : "", function.name());
}

template <auto kText>
PyObject* get_text(PyObject* self, void* /*closure*/ = nullptr) {
  return guarded([self] { return nb::cast(kText(function_of(self))); });
}

PyObject* function_repr(PyObject* self) {
  return get_text<[](Function& each) { return str("<built-in function ", qualified_name(each), '>'); }>(self);
}

/// The type's own `__module__` is in its dict, and would hide a descriptor of that name.
PyObject* function_attribute(PyObject* self, PyObject* name) {
  if (PyUnicode_CompareWithASCIIString(name, "__module__") != 0) return PyObject_GenericGetAttr(self, name);
  return get_text<[](Function& each) { return each.is_method() ? "wick._C" : module_of(each.name()); }>(self);
}

PyObject* bind_method(PyObject* self, PyObject* instance, PyObject* /*type*/) {
  return instance == nullptr ? Py_NewRef(self) : PyMethod_New(self, instance);
}

/// Only a method binds to an instance. A function that a class keeps as an attribute stays a function.
nb::object make_function_type(bool is_method) {
  static std::array<PyMemberDef, 2> members{
      {{"__vectorcalloffset__", T_PYSSIZET, offsetof(FunctionObject, call), READONLY, nullptr}, {}}};
  static std::array<PyGetSetDef, 4> properties{
      {{"__name__", get_text<[](Function& each) { return each.name(); }>, nullptr, nullptr, nullptr},
       {"__qualname__", get_text<qualified_name>, nullptr, nullptr, nullptr},
       {"__doc__", get_text<[](Function& each) { return each.documentation(); }>, nullptr, nullptr, nullptr},
       {}}};
  static std::array<PyMethodDef, 2> methods{
      {{"__reduce__", [](PyObject* self, PyObject*) { return get_text<qualified_name>(self); }, METH_NOARGS, nullptr},
       {}}};
  std::vector<PyType_Slot> slots{slot(Py_tp_call, PyVectorcall_Call),      slot(Py_tp_repr, function_repr),
                                 slot(Py_tp_getattro, function_attribute), {Py_tp_members, members.data()},
                                 {Py_tp_getset, properties.data()},        {Py_tp_methods, methods.data()}};
  if (is_method) slots.push_back(slot(Py_tp_descr_get, bind_method));
  slots.emplace_back();
  constexpr unsigned kFlags =
      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION;
  PyType_Spec spec{is_method ? "wick._C.Method" : "wick._C.Function", sizeof(FunctionObject), 0,
                   is_method ? kFlags | static_cast<unsigned>(Py_TPFLAGS_METHOD_DESCRIPTOR) : kFlags, slots.data()};
  return checked(PyType_FromSpec(&spec));
}

/// Makes the object for a name, unless `owner` has that attribute already.
void add_function(nb::handle owner, const nb::dict& attributes, nb::handle type, std::string_view name,
                  bool is_method) {
  const auto [entry, is_new] = function_objects.try_emplace({name, is_method});
  if (!is_new) return;
  entry->second = checked(PyType_GenericAlloc(as_type(type), 0)).release();
  auto* const object = reinterpret_cast<FunctionObject*>(entry->second.ptr());
  object->call = call_function;
  object->function = new Function(name, is_method);
  const nb::str key(name.data(), name.size());
  if (!attributes.contains(key)) nb::setattr(owner, key, entry->second);
}

/// The rows as Python calls them, for the generator of the stubs.
nb::list describe_table() {
  nb::list rows;
  for (const FunctionSchema& row : function_table()) {
    const Overload overload(row);
    nb::dict fields;
    fields["name"] = row.name;
    fields["signature"] = overload.signature(/*as_method=*/false);
    fields["variadic"] = overload.variadic;
    fields["result"] = row.result;
    fields["is_function"] = row.is_function;
    fields["is_method"] = row.is_method || row.name == "stride";  // C++ calls it `strides` when it has no argument.
    fields["doc"] = row.doc;
    rows.append(fields);
  }
  return rows;
}

}  // namespace

nb::handle function_object(const char* name, bool is_method) { return function_objects.at({name, is_method}); }

Function& function_of(nb::handle object) { return *reinterpret_cast<FunctionObject*>(object.ptr())->function; }

void bind_functions(nb::module_& module) {
  const nb::module_ aten = module.def_submodule("aten", "Every function of the table, under its name in ATen.");
  const nb::handle tensor_type(reinterpret_cast<PyObject*>(tensor_types.base));
  const nb::dict functions = nb::borrow<nb::dict>(PyModule_GetDict(aten.ptr()));
  const nb::dict methods = nb::borrow<nb::dict>(tensor_types.base->tp_dict);
  const nb::object function_type = make_function_type(/*is_method=*/false);
  const nb::object method_type = make_function_type(/*is_method=*/true);
  nb::set top_level;
  for (const FunctionSchema& row : function_table()) {
    add_function(aten, functions, function_type, row.name, /*is_method=*/false);
    if (row.is_method) add_function(tensor_type, methods, method_type, row.name, /*is_method=*/true);
    if (row.is_function && is_top_level(row.name)) top_level.add(row.name);
  }
  aten.attr("__all__") = nb::list(top_level);
  for (const char* name : {"_nn", "_linalg", "_fft", "_special", "_VariableFunctions", "_VariableFunctionsClass"}) {
    module.attr(name) = aten;
    nb::borrow<nb::dict>(PyImport_GetModuleDict())[str("wick._C.", name).c_str()] = aten;
  }
  module.def("function_table", describe_table, "A dict for each overload of each function.");
  module.def(
      "named_result_type",
      [](std::string_view name) {
        const nb::handle type = named_result_type(name);
        return type.is_valid() ? nb::borrow(type) : nb::none();
      },
      nb::arg("function"), "The class of a function's results, or None if they have no names.");
}

}  // namespace wick::python
