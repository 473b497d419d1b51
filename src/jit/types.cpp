#include "src/jit/types.h"

#include "src/core/dtype_info.h"
#include "src/jit/object.h"
#include "src/jit/python.h"

#include <algorithm>

namespace wick::jit {
namespace {

/// The types without elements.
const std::map<std::string_view, bool (IValue::*)() const>& simple_types() {
  static const auto* const all = new std::map<std::string_view, bool (IValue::*)() const>{
      {"NoneType", &IValue::isNone},
      {"Tensor", &IValue::isTensor},
      {"int", &IValue::isInt},
      {"float", &IValue::isDouble},
      {"complex", &IValue::isComplexDouble},
      {"bool", &IValue::isBool},
      {"number", &IValue::isScalar},
      {"str", &IValue::isString},
      {"Device", &IValue::isDevice},
  };
  return *all;
}

const Class* class_of(const Type& type, const Program& program) {
  const auto found = program.classes.find(type.name);
  return found == program.classes.end() ? nullptr : &found->second;
}

bool is_tuple_type(const Type& type, const Program& program) {
  const Class* named = class_of(type, program);
  return type.name == "Tuple" || (named != nullptr && named->kind == Class::Kind::NamedTuple);
}

bool has_length(const Type& tuple, size_t length, const Program& program) {
  return type_in_tuple(tuple, length, program) == nullptr &&
         (length == 0 || type_in_tuple(tuple, length - 1, program) != nullptr);
}

optional<IValue> conformed_container(const IValue& value, const Type& type, const Program& program) {
  if (type.name == "Dict" && value.isGenericDict()) {
    GenericDict dict;
    for (const GenericDict::Entry& entry : value.toGenericDict()) {
      const optional<IValue> key = conformed(entry.key(), *type.elements[0], program);
      const optional<IValue> each = conformed(entry.value(), *type.elements[1], program);
      if (!key || !each) return nullopt;
      dict.insert(*key, *each);
    }
    return dict;
  }
  const bool is_list = type.name == "List";
  if (is_list ? !value.isList() : !value.isTuple() || !is_tuple_type(type, program)) return nullopt;
  Stack elements = elements_of(value).vec();
  if (!is_list && !has_length(type, elements.size(), program)) return nullopt;
  for (size_t i = 0; i < elements.size(); ++i) {
    optional<IValue> each =
        conformed(elements[i], is_list ? *type.elements[0] : *type_in_tuple(type, i, program), program);
    if (!each) return nullopt;
    elements[i] = std::move(*each);
  }
  return is_list ? IValue(std::move(elements)) : IValue(ivalue::Tuple::create(std::move(elements)));
}

}  // namespace

std::string Type::str() const {
  std::string text = name;
  for (size_t i = 0; i < elements.size(); ++i) {
    text += i == 0 ? "[" : ", ";
    if (name == "Dict" && i < keys.size()) text += python_repr(keys[i]) + ": ";
    text += elements[i]->str();
  }
  if (elements.empty()) return name == "Tuple" ? "Tuple[()]" : text;
  return text + ']';
}

std::ostream& operator<<(std::ostream& out, const Schema& schema) {
  out << schema.name() << "(self";
  for (size_t i = 1; i < schema.arguments().size(); ++i) {
    const Argument& argument = schema.arguments()[i];
    out << ", " << argument.name() << ": " << argument.type()->str();
    if (argument.default_value()) out << " = " << python_repr(*argument.default_value());
  }
  return out << ") -> " << schema.returns()[0].type()->str();
}

const Type* type_in_tuple(const Type& type, size_t position, const Program& program) {
  if (type.name == "Tuple") return position < type.elements.size() ? type.elements[position].get() : nullptr;
  const Class* named = class_of(type, program);
  return named != nullptr && position < named->fields.size() ? named->fields[position]->type.get() : nullptr;
}

bool is_instance(const IValue& value, const Type& type, const Program& program) {
  if (const auto simple = simple_types().find(type.name); simple != simple_types().end())
    return (value.*simple->second)();
  const auto has_type = [&program](const IValue& each, const TypePtr& wanted) {
    return is_instance(each, *wanted, program);
  };
  if (type.name == "Optional" || type.name == "Union") {
    return (value.isNone() && type.name == "Optional") ||
           std::ranges::any_of(type.elements, [&](const TypePtr& choice) { return has_type(value, choice); });
  }
  if (type.name == "List") {
    const auto* list = std::get_if<GenericList>(&value.variant());
    return list != nullptr &&
           std::ranges::all_of(*list, [&](const IValue& each) { return has_type(each, type.elements[0]); });
  }
  if (type.name == "Dict") {
    return value.isGenericDict() && std::ranges::all_of(value.toGenericDict(), [&](const GenericDict::Entry& entry) {
             return has_type(entry.key(), type.elements[0]) && has_type(entry.value(), type.elements[1]);
           });
  }
  if (is_tuple_type(type, program)) {
    if (!value.isTuple() || !has_length(type, value.toTupleRef().size(), program)) return false;
    size_t position = 0;
    return std::ranges::all_of(value.toTupleRef().elements(), [&](const IValue& each) {
      return is_instance(each, *type_in_tuple(type, position++, program), program);
    });
  }
  // Objects are not told apart, since any class may implement an interface. What remains is `Any` and its kin.
  return !type.name.starts_with("__torch__") || value.isObject();
}

optional<IValue> conformed(const IValue& value, const Type& type, const Program& program) {
  if (is_instance(value, type, program)) return value.isList() ? value.toList() : value;
  if (type.name == "float" && value.isInt()) return value.toDouble();
  if (type.name == "int" && value.isScalarType()) return dtype_info(value.toScalarType()).aten_code;
  if (type.name == "Device" && value.isString()) return Device(value.toStringRef());
  if (type.name != "Optional" && type.name != "Union") return conformed_container(value, type, program);
  for (const TypePtr& choice : type.elements) {
    if (optional<IValue> fitting = conformed(value, *choice, program)) return fitting;
  }
  return nullopt;
}

std::string describe_type(const IValue& value) {
  if (value.isObject()) return value.toObject()->type().name;
  if (value.isGenericDict()) return str("a dict of ", value.toGenericDict().size());
  if (value.isList() || value.isTuple())
    return str(value.isList() ? "a list of " : "a tuple of ", elements_of(value).size());
  for (const auto& [name, has_type] : simple_types()) {
    if (name != "number" && (value.*has_type)()) return std::string(name);
  }
  return value.tagKind();
}

}  // namespace wick::jit
