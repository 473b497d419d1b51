#include "src/io/errors.h"
#include "src/io/limits.h"
#include "src/io/pickle/pickler.h"
#include "src/jit/interpreter.h"
#include "src/jit/nesting.h"
#include "src/jit/object.h"
#include "src/jit/script/script_file.h"
#include "src/jit/types.h"

namespace wick::jit {
namespace {

using io::pickle::Pickler;

/// Pickles values with their declared types, which PyTorch needs for each list and dict.
class ScriptPickler {
 public:
  explicit ScriptPickler(const Program& program) : program_(program) {}

  void add(const IValue& value, const Type& declared) {
    const Nesting nesting(depth_, io::kMaxNesting, "its values");
    if (value.isDevice()) return pickler.add_call("torch.device", [&] { pickler.add(value.toDevice().str()); });
    if (value.isComplexDouble()) {
      return pickler.add_call("builtins.complex", [&] {
        pickler.add(value.toComplexDouble().real());
        pickler.add(value.toComplexDouble().imag());
      });
    }
    if (identity_of(value) == nullptr || value.isTensor()) return pickler.add(value);
    // A state that `__getstate__` has made must outlive the pickler's record of its address.
    kept_.push_back(value);
    pickler.add_shared(identity_of(value), [&] {
      if (value.isObject()) return add_object(value.toObject());
      add_container(value, *chosen_type(value, declared));
    });
  }

  Pickler pickler{Pickler::Devices::Kept};
  /// The declarations of the classes that no file has the code of.
  std::string new_classes;

 private:
  static const Type& any_type() {
    static const auto* const any = new Type{"Any"};
    return *any;
  }

  const Type* chosen_type(const IValue& value, const Type& declared) const {
    if (declared.name != "Optional" && declared.name != "Union") return &declared;
    for (const TypePtr& choice : declared.elements) {
      if (is_instance(value, *choice, program_)) return chosen_type(value, *choice);
    }
    return &any_type();
  }

  void add_container(const IValue& value, const Type& type) {
    if (value.isTuple()) {
      return pickler.add_tuple([&] {
        size_t position = 0;
        for (const IValue& each : value.toTupleRef().elements()) {
          const Type* declared = type_in_tuple(type, position++, program_);
          add(each, declared == nullptr ? any_type() : *declared);
        }
      });
    }
    const bool is_typed = type.name == (value.isList() ? "List" : "Dict");
    const auto add_elements = [&] {
      const Type& element = is_typed ? *type.elements.back() : any_type();
      if (value.isList()) {
        return pickler.add_list([&] {
          for (const IValue& each : value.toList()) add(each, element);
        });
      }
      pickler.add_dict([&] {
        for (const GenericDict::Entry& entry : value.toGenericDict()) {
          pickler.add(entry.key());
          add(entry.value(), element);
        }
      });
    };
    if (!is_typed) return add_elements();
    pickler.add_call("torch.jit._pickle.restore_type_tag", [&] {
      add_elements();
      pickler.add(type.str());
    });
  }

  void add_object(const ObjectPtr& object) {
    const Class& type = object->type();
    if (type.kind == Class::Kind::Enum) return pickler.add_enum_member(type.name, object->get("value"));
    pickler.add_object(class_name_of(*object), [&] {
      if (const Function* state = type.methods.find("__getstate__"))
        return add(run(*state, Stack(1, object)), *state->result);
      pickler.add_dict([&] {
        for (const auto& attribute : object->attributes) {
          pickler.add(attribute.key());
          add(attribute->value, *attribute->type);
        }
      });
    });
  }

  /// A module that C++ has made gets a class of its own.
  std::string class_name_of(const ivalue::Object& object) {
    const Class& type = object.type();
    if (!type.program->kept_members.empty()) {
      require(
          type.program == &program_ && object.attributes.size() == type.fields.size(),
          "a module of the class {} comes from another file or has been given new attributes; save it apart from those",
          type.name);
      return type.name;
    }
    const auto [known, is_new] = new_names_.emplace(&object, fmt::format("Module{}", new_names_.size()));
    const std::string name = known->second;
    if (is_new) new_classes += declaration_of(object, name);
    return "__torch__.wick." + name;
  }

  std::string declaration_of(const ivalue::Object& object, const std::string& name) {
    std::string parameters;
    std::string buffers;
    std::string types;
    for (const auto& attribute : object.attributes) {
      const std::string quoted = '"' + attribute.key() + '"';
      require(attribute.key().find_first_of("\"\\\n") == std::string::npos,
              "the name {} has a quote, a backslash or a new line; choose another", io::excerpt(attribute.key()));
      if (attribute->role != Role::Other) (attribute->role == Role::Parameter ? parameters : buffers) += quoted + ", ";
      const IValue& value = attribute->value;
      types += fmt::format("  __annotations__[{}] = {}\n", quoted,
                           value.isModule() ? class_name_of(*value.toObject()) : attribute->type->str());
    }
    return fmt::format("class {}(Module):\n  __parameters__ = [{}]\n  __buffers__ = [{}]\n{}", name, parameters,
                       buffers, types);
  }

  const Program& program_;
  Stack kept_;
  std::map<const ivalue::Object*, std::string> new_names_;
  uint64_t depth_ = 0;
};

}  // namespace

void write_script(const Module& root, io::ZipWriter& zip) {
  const Program& program = *root._ivalue()->type().program;
  ScriptPickler data(program);
  data.add(root._ivalue(), {"Any"});
  data.pickler.write(zip, "data");
  ScriptPickler constants(program);
  constants.add(ivalue::Tuple::create(program.constants), {"Any"});
  constants.pickler.write(zip, "constants");
  if (!data.new_classes.empty()) zip.add("code/__torch__/wick.py", data.new_classes);
  if (program.kept_members.empty()) zip.add("version", "3\n");
}

}  // namespace wick::jit
