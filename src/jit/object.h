#pragma once

#include "src/jit/code.h"

namespace wick {

/// An instance of a saved model's class: a module, a plain object, or a member of an enum.
class ivalue::Object {
 public:
  struct Attribute : jit::Field {
    IValue value{};
  };

  /// Its declared attributes start as None.
  explicit Object(const jit::Class& type);

  const jit::Class& type() const { return *type_; }
  bool is_module() const { return type_->kind == jit::Class::Kind::Module; }

  /// An attribute or a constant. Both throw if there is none of that name.
  IValue get(const std::string& name) const;
  Attribute& attribute(const std::string& name);
  const jit::Function& method(const std::string& name) const;

  OrderedDict<std::string, Attribute> attributes{std::string("attribute")};

 private:
  [[noreturn]] void reject_attribute(const std::string& name) const;

  std::shared_ptr<const jit::Class> type_;
};

namespace jit {

using ObjectPtr = std::shared_ptr<ivalue::Object>;

/// The member of an enum, as an object with a `name` and a `value`.
ObjectPtr enum_member(const Class& type, const std::string& name);

/// Copies the objects and the containers in a value, and keeps what they share. `convert` gives each new tensor.
IValue deep_copy(const IValue& value, FunctionRef<Tensor(const Tensor&)> convert);

/// The address that the copies of a tensor, a container or an object have in common. It is null for other values.
const void* identity_of(const IValue& value);

}  // namespace jit
}  // namespace wick
