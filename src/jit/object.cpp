#include "src/jit/object.h"

#include "src/io/errors.h"
#include "src/io/limits.h"
#include "src/jit/interpreter.h"
#include "src/jit/nesting.h"

namespace wick {

bool IValue::isObject() const {
  const auto* boxed = std::get_if<detail::BoxedObject>(&variant());
  return boxed != nullptr && *boxed->type == typeid(ivalue::Object);
}

bool IValue::isModule() const { return isObject() && toObject()->is_module(); }
jit::ObjectPtr IValue::toObject() const { return toCustomClass<ivalue::Object>(); }
jit::Module IValue::toModule() const { return toObject(); }

ivalue::Object::Object(const jit::Class& type) : type_(type.program->shared_from_this(), &type) {
  for (const auto& field : type.fields) attributes.insert(field.key(), {*field});
}

IValue ivalue::Object::get(const std::string& name) const {
  if (const Attribute* found = attributes.find(name)) return found->value;
  const jit::Expression* constant = type_->constants.find(name);
  if (constant == nullptr) reject_attribute(name);
  return jit::evaluate(*constant, *type_->program);
}

ivalue::Object::Attribute& ivalue::Object::attribute(const std::string& name) {
  Attribute* found = attributes.find(name);
  if (found == nullptr) reject_attribute(name);
  return *found;
}

const jit::Function& ivalue::Object::method(const std::string& name) const {
  if (const jit::Function* found = type_->methods.find(name)) return *found;
  reject("{} has no method {}, but {}; in Python, script it with @torch.jit.export to have it saved", type_->name,
         io::excerpt(name), io::sample_of(type_->methods.keys()));
}

void ivalue::Object::reject_attribute(const std::string& name) const {
  reject("{} has no attribute {}; choose one of {}", type_->name, io::excerpt(name), io::sample_of(attributes.keys()));
}

namespace jit {
namespace {

class Copier {
 public:
  explicit Copier(FunctionRef<Tensor(const Tensor&)> convert) : convert_(convert) {}

  IValue copy(const IValue& value) {
    const void* identity = identity_of(value);
    if (identity == nullptr) return value;
    if (const auto found = done_.find(identity); found != done_.end()) return found->second;
    const Nesting nesting(depth_, io::kMaxNesting, "its values");
    return done_[identity] = copy_new(value);
  }

 private:
  IValue copy_new(const IValue& value) {
    if (value.isTensor()) return convert_(value.toTensor());
    if (value.isTuple()) return ivalue::Tuple::create(copy_all(value.toTupleRef().elements()));
    if (value.isList()) return copy_all(value.toList().elements());
    if (value.isGenericDict()) {
      const GenericDict dict;
      for (const GenericDict::Entry& entry : value.toGenericDict()) dict.insert(entry.key(), copy(entry.value()));
      return dict;
    }
    auto object = std::make_shared<ivalue::Object>(*value.toObject());
    for (auto& attribute : object->attributes) attribute->value = copy(attribute->value);
    return object;
  }

  Stack copy_all(Stack values) {
    for (IValue& each : values) each = copy(each);
    return values;
  }

  FunctionRef<Tensor(const Tensor&)> convert_;
  std::unordered_map<const void*, IValue> done_;
  uint64_t depth_ = 0;
};

}  // namespace

ObjectPtr enum_member(const Class& type, const std::string& name) {
  auto member = std::make_shared<ivalue::Object>(type);
  member->attributes.insert("name", {{}, name});
  member->attributes.insert("value", {{}, type.constants[name].constant});
  return member;
}

IValue deep_copy(const IValue& value, FunctionRef<Tensor(const Tensor&)> convert) {
  return Copier(convert).copy(value);
}

const void* identity_of(const IValue& value) {
  if (value.isTensor()) return value.toTensor().defined() ? &value.toTensor().impl() : nullptr;
  if (const auto* list = std::get_if<GenericList>(&value.variant())) return &list->elements();
  if (value.isTuple()) return &value.toTupleRef();
  if (value.isGenericDict()) return value.toGenericDict().identity();
  return value.isObject() ? value.toObject().get() : nullptr;
}

}  // namespace jit
}  // namespace wick
