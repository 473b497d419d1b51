#include <wick/dispatch/rules.h>

#include "src/io/limits.h"
#include "src/io/pickle/values.h"
#include "src/io/torch_file.h"
#include "src/jit/interpreter.h"
#include "src/jit/limits.h"
#include "src/jit/object.h"
#include "src/jit/python.h"
#include "src/jit/script/expression_parser.h"
#include "src/jit/script/parser.h"
#include "src/jit/script/script_file.h"

#include <charconv>

namespace wick::jit {
namespace {

namespace pickle = io::pickle;

/// Builds the instances of the program's classes.
class ScriptBoxer : public pickle::Boxer {
 public:
  ScriptBoxer(const Program& program, pickle::Heap& heap, optional<Device> device)
      : Boxer(heap, device), program_(program) {}

 private:
  IValue value_of_other(pickle::Object& object) override {
    if (const auto* skipped = object.get_if<pickle::Skipped>()) {
      if (const auto* device = std::get_if<std::string_view>(&skipped->value)) return Device(std::string(*device));
      if (const auto* number = std::get_if<std::complex<double>>(&skipped->value)) return *number;
    }
    auto* const* instance = object.get_if<pickle::Instance*>();
    if (instance == nullptr) return Boxer::value_of_other(object);
    const Class& type = class_named((*instance)->type);
    if (type.kind == Class::Kind::Enum) return member_with(type, value_of(pickle::nth((*instance)->arguments, 0)));
    if ((*instance)->state == nullptr) io::reject_as_damaged("an object of {} has no state", io::excerpt(type.name));
    return restored(type, value_of(*(*instance)->state));
  }

  const Class& class_named(const pickle::Global& global) const {
    const std::string name = fmt::format("{}.{}", global.module, global.name);
    const auto found = program_.classes.find(name);
    if (found != program_.classes.end()) return found->second;
    reject("it has an object of the class {}, which it does not define; {}", io::excerpt(name),
           name.find("quantized") == std::string::npos ? "export the model without custom C++ classes"
                                                       : "export the model before it is quantized");
  }

  static IValue member_with(const Class& type, const IValue& value) {
    for (const auto& member : type.constants) {
      if (python_equal(member->constant, value)) return enum_member(type, member.key());
    }
    io::reject_as_damaged("the enum {} lacks a member that it uses", io::excerpt(type.name));
  }

  IValue restored(const Class& type, const IValue& state) {
    io::require_within("number of attributes", attributes_ += type.fields.size(), io::kMaxPickledObjects);
    const auto object = std::make_shared<ivalue::Object>(type);
    if (const Function* restore = type.methods.find("__setstate__")) {
      run(*restore, {IValue(object), state});
      return object;
    }
    const GenericDict values = state.toGenericDict();
    for (auto& attribute : object->attributes) {
      if (!values.contains(attribute.key()))
        io::reject_as_damaged("an object of {} lacks its attribute {}", io::excerpt(type.name),
                              io::excerpt(attribute.key()));
      attribute->value = values.at(attribute.key());
    }
    return object;
  }

  const Program& program_;
  uint64_t attributes_ = 0;
};

int64_t script_version(const Program& program) {
  int64_t version = 0;
  for (const char* name : {"version", ".data/version"}) {
    const auto found = program.kept_members.find(name);
    if (found != program.kept_members.end())
      std::from_chars(found->second.data(), found->second.data() + found->second.size(), version);
  }
  require(version <= kLatestScriptVersion,
          "its TorchScript has version {}, and Wick reads up to {}; use a later Wick, or torch.export", version,
          kLatestScriptVersion);
  return version;
}

/// A trace saves each Python number as a tensor, which must still be promoted as a number is.
IValue as_number_if_traced(const IValue& constant) {
  if (!constant.isTensor()) return constant;
  const Tensor& tensor = constant.toTensor();
  const bool is_number = tensor.dim() == 0 && (tensor.scalar_type() == kDouble || tensor.scalar_type() == kLong);
  return is_number && !tensor.requires_grad() && !tensor.is_meta() ? wrap_number(tensor.item()) : constant;
}

}  // namespace

Module read_script(const io::Zip& zip, const std::string& folder, optional<Device> device) {
  const auto program = std::make_shared<Program>();
  program->write = write_script;
  program->device = device;
  uint64_t code_bytes = 0;
  for (const auto& member : zip) {
    if (!member.key().starts_with(folder)) continue;
    const std::string name = member.key().substr(folder.size());
    if (!(name.starts_with("code/") && name.ends_with(".py")) && name != "version" && name != ".data/version") continue;
    io::require_within("code's size in bytes", code_bytes += (*member)->size, kMaxCodeBytes);
    program->kept_members[name] = (*member)->bytes();
  }
  const int64_t version = script_version(*program);

  const auto read_pickle = [&](std::string_view name) {
    IValue value;
    io::with_torch_pickle(zip, folder, name, [&](pickle::Object& root, pickle::Heap& heap) {
      value = ScriptBoxer(*program, heap, device).value_of(root);
    });
    return value;
  };
  for (const auto& [path, source] : program->kept_members) {
    if (path.ends_with(".py")) parse_script(path, source, version, *program);
  }
  for (const IValue& each : elements_of(read_pickle("constants")))
    program->constants.push_back(as_number_if_traced(each));

  const IValue root = read_pickle("data");
  io::require_well_formed(root.isModule(), "its pickle holds no module");
  return root.toModule();
}

}  // namespace wick::jit
