#pragma once

#include <wick/core/ivalue.h>

namespace wick::jit {

struct Type;
using TypePtr = std::shared_ptr<const Type>;

/// The type of an argument or an attribute, such as `List[Tensor]`.
struct WICK_API Type {
  /// Without its elements: "Tensor", "List" or the name of a class. In a .pt2 file a tensor's type is its dtype and
  /// sizes, such as "float32[s0, 3]".
  std::string name;
  std::vector<TypePtr> elements{};
  /// A list or a dict of a .pt2 file has a fixed set of positions or keys, and an element for each.
  std::vector<IValue> keys{};

  /// As Python writes it.
  std::string str() const;
  std::string annotation_str() const { return str(); }
  std::string repr_str() const { return str(); }
};

/// A dotted name, such as "__torch__.torch.nn.modules.conv.Conv2d".
class QualifiedName {
 public:
  explicit QualifiedName(std::string whole) : whole_(std::move(whole)) {}

  const std::string& qualifiedName() const { return whole_; }
  /// The last part.
  std::string name() const { return whole_.substr(whole_.rfind('.') + 1); }

 private:
  std::string whole_;
};

/// The class of a module.
class ClassType {
 public:
  explicit ClassType(std::string name) : name_(std::move(name)) {}

  optional<QualifiedName> name() const { return name_; }
  std::string str() const { return name_.qualifiedName(); }

 private:
  QualifiedName name_;
};

/// A parameter or the result of a method.
class Argument {
 public:
  Argument(std::string name, TypePtr type, optional<IValue> default_value = nullopt)
      : name_(std::move(name)), type_(std::move(type)), default_value_(std::move(default_value)) {}

  const std::string& name() const { return name_; }
  const TypePtr& type() const { return type_; }
  const optional<IValue>& default_value() const { return default_value_; }

 private:
  std::string name_;
  TypePtr type_;
  optional<IValue> default_value_;
};

/// The signature of a method. Its first argument is `self`.
class Schema {
 public:
  Schema(std::string name, std::vector<Argument> arguments, Argument result)
      : name_(std::move(name)), arguments_(std::move(arguments)), returns_{std::move(result)} {}

  const std::string& name() const { return name_; }
  const std::vector<Argument>& arguments() const { return arguments_; }
  /// There is one. Several results are a tuple.
  const std::vector<Argument>& returns() const { return returns_; }

 private:
  std::string name_;
  std::vector<Argument> arguments_;
  std::vector<Argument> returns_;
};

/// Prints "forward(self, x: Tensor, scale: float = 1) -> Tensor".
WICK_API std::ostream& operator<<(std::ostream& out, const Schema& schema);

}  // namespace wick::jit
