// Models that were saved with their code, and the Python form of the values that they take and give.

#include <wick/jit.h>

#include "python/binding/gil.h"
#include "python/binding/values.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/unordered_map.h>

#include <sstream>

namespace wick::python {
namespace {

using jit::Module;
using ExtraFiles = std::unordered_map<std::string, nb::bytes>;

/// The depth of containers that a file may have. It also ends the walk of a container that holds itself.
constexpr int kMostLevels = 100;

void check_depth(int level) {
  if (level > kMostLevels)
    throw Error("jit", str("a value is nested more than ", kMostLevels, " deep; flatten it"), Error::Kind::Value);
}

IValue to_value(nb::handle object, int level = 0) {
  check_depth(level);
  if (object.is_none()) return {};
  if (is_tensor(object)) return tensor_of(object);
  if (Scalar number; read(object, number)) return number;
  if (nb::isinstance<nb::str>(object)) return nb::cast<std::string>(object);
  if (const bool is_tuple = nb::isinstance<nb::tuple>(object); is_tuple || nb::isinstance<nb::list>(object)) {
    std::vector<IValue> items;
    for (const nb::handle item : object) items.push_back(to_value(item, level + 1));
    return is_tuple ? IValue(ivalue::Tuple::create(std::move(items))) : IValue(std::move(items));
  }
  if (nb::isinstance<nb::dict>(object)) {
    const GenericDict dict;
    for (const nb::handle key : object) dict.insert(to_value(key, level + 1), to_value(object[key], level + 1));
    return dict;
  }
  if (ScalarType dtype{}; read(object, dtype)) return dtype;
  if (optional<Device> device; read(object, device)) return *device;
  throw Error("jit",
              str("a loaded model cannot take a ", nb::inst_name(object).c_str(),
                  "; pass tensors, numbers, strings, or tuples, lists and dicts of them"),
              Error::Kind::Runtime);
}

nb::object to_python(const IValue& value, int level = 0) {
  check_depth(level);
  const auto list_of = [level](const auto& items) {
    nb::list list;
    for (const IValue& item : items) list.append(to_python(item, level + 1));
    return list;
  };
  if (value.isNone()) return nb::none();
  if (value.isTensor()) return wrap(value.toTensor());
  if (value.isScalar()) return wrap(value.toScalar());
  if (value.isString()) return nb::cast(value.toStringRef());
  if (value.isList()) return list_of(value.toList());
  if (value.isTuple()) return nb::tuple(list_of(value.toTupleRef().elements()));
  if (value.isGenericDict()) {
    nb::dict dict;
    for (const auto& entry : value.toGenericDict()) dict[to_python(entry.key())] = to_python(entry.value(), level + 1);
    return dict;
  }
  if (value.isScalarType()) return wrap(value.toScalarType());
  if (value.isDevice()) return wrap(value.toDevice());
  if (value.isLayout()) return wrap(value.toLayout());
  if (value.isMemoryFormat()) return wrap(value.toMemoryFormat());
  if (value.isObject()) return nb::cast(Module(value.toObject()));
  throw Error("jit", str("a value of type ", value.tagKind(), " has no form in Python; return a tensor"),
              Error::Kind::NotImplemented);
}

template <class T>
std::vector<std::string> names_of(const std::vector<jit::Named<T>>& listing) {
  std::vector<std::string> names;
  names.reserve(listing.size());
  for (const auto& entry : listing) names.push_back(entry.name);
  return names;
}

/// Python may pass a tuple, such as a tensor's shape, for a list.
void turn_tuples_into_lists(const jit::Schema& schema, jit::Stack& inputs, jit::Kwargs& keywords) {
  // The first parameter is `self`.
  for (size_t i = 1; i < schema.arguments().size(); ++i) {
    const jit::Argument& parameter = schema.arguments()[i];
    const auto named = keywords.find(parameter.name());
    IValue* const value = i <= inputs.size() ? &inputs[i - 1] : named != keywords.end() ? &named->second : nullptr;
    if (value == nullptr || !value->isTuple()) continue;
    const std::string type = parameter.type()->str();
    if (type.find("List[") != std::string::npos && type.find("Tuple[") == std::string::npos)
      *value = value->toTupleRef().elements().vec();
  }
}

nb::object run_method(const Module& module, const std::string& name, const nb::tuple& args, const nb::dict& kwargs,
                      bool with_hooks) {
  jit::Stack inputs;
  jit::Kwargs keywords;
  for (const nb::handle argument : args) inputs.push_back(to_value(argument));
  for (const auto [keyword, argument] : kwargs) keywords.emplace(nb::cast<std::string>(keyword), to_value(argument));
  IValue result;
  {
    const WithoutGil released;
    const jit::Method method = module.get_method(name);
    turn_tuples_into_lists(method.getSchema(), inputs, keywords);
    result = with_hooks ? module(std::move(inputs)) : method(std::move(inputs), keywords);
  }
  return to_python(result);
}

/// `source` is a path, or the bytes of a file.
std::pair<Module, ExtraFiles> load(nb::handle source, optional<Device> device, const std::vector<std::string>& names) {
  const bool is_path = nb::isinstance<nb::str>(source);
  const nb::bytes bytes = is_path ? nb::bytes(nb::module_::import_("os").attr("fsencode")(source)) : nb::bytes(source);
  jit::ExtraFilesMap files;
  for (const std::string& name : names) files[name];
  Module module;
  {
    const WithoutGil released;
    std::string text(bytes.c_str(), bytes.size());
    if (is_path) {
      module = jit::load(text, device, files);
    } else {
      std::istringstream stream(std::move(text));
      module = jit::load(stream, device, files);
    }
  }
  ExtraFiles found;
  for (const auto& [name, text] : files) found.emplace(name, nb::bytes(text.data(), text.size()));
  return {module, found};
}

optional<nb::bytes> save(const Module& module, const optional<std::string>& path, const ExtraFiles& extra_files) {
  jit::ExtraFilesMap files;
  for (const auto& [name, bytes] : extra_files) files[name].assign(bytes.c_str(), bytes.size());
  std::ostringstream stream;
  {
    const WithoutGil released;
    path ? module.save(*path, files) : module.save(stream, files);
  }
  return path ? nullopt : optional(nb::bytes(stream.view().data(), stream.view().size()));
}

}  // namespace

void bind_jit(nb::module_& module) {
  nb::class_<Module>(module, "LoadedModule", "A handle to a loaded model, or to one of its submodules.")
      .def(
          "address", [](const Module& self) { return reinterpret_cast<uintptr_t>(self._ivalue().get()); },
          "A number that only the handles to this module share.")
      .def(
          "class_name", [](const Module& self) { return self.type()->name()->name(); }, "The name of its class.")
      .def(
          "parameter_names", [](const Module& self) { return names_of(self.named_parameters(false)); },
          "The names of its own parameters.")
      .def(
          "buffer_names", [](const Module& self) { return names_of(self.named_buffers(false)); },
          "The names of its own buffers.")
      .def(
          "children",
          [](const Module& self) {
            std::vector<std::pair<std::string, Module>> children;
            for (const auto& [name, child] : self.named_children()) children.emplace_back(name, child);
            return children;
          },
          "Its submodules with their names.")
      .def("hasattr", &Module::hasattr, nb::arg("name"), "Whether it has that attribute or constant.")
      .def(
          "getattr", [](const Module& self, const std::string& name) { return to_python(self.attr(name)); },
          nb::arg("name"), "The value of an attribute or a constant.")
      .def(
          "setattr",
          [](Module& self, const std::string& name, nb::handle value) { self.setattr(name, to_value(value)); },
          nb::arg("name"), nb::arg("value").none(), "Gives an attribute another value of its type.")
      .def(
          "schema",
          [](const Module& self, const std::string& name) {
            const optional<jit::Method> method = self.find_method(name);
            return method ? optional(str(method->getSchema())) : nullopt;
          },
          nb::arg("name"), "The signature of a method, or None if there is no such method.")
      .def("run_method", run_method, nb::arg("name"), nb::arg("args"), nb::arg("kwargs"), nb::arg("with_hooks"),
           "Calls a method. With hooks, it is forward, and takes no keywords.")
      .def(
          "deepcopy", [](const Module& self) { return self.deepcopy(); }, nb::call_guard<WithoutGil>(),
          "A copy with tensors and submodules of its own.")
      .def(
          "freeze",
          [](const Module& self, const std::vector<std::string>& preserved) { return jit::freeze(self, preserved); },
          nb::arg("preserved"), "A compiled copy for inference.")
      .def("missing_operators", jit::missing_operators, "The operators that its file names and Wick lacks.")
      .def("save", save, nb::arg("path"), nb::arg("extra_files"), "Writes it to a path, or else returns the bytes.");

  module.def("load_module", load, nb::arg("source"), nb::arg("device"), nb::arg("extra_files"),
             "Reads TorchScript or a .pt2 file, from a path or from bytes, and the extra files of those names.");
}

}  // namespace wick::python
