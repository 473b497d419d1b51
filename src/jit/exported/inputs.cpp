#include "src/jit/exported/inputs.h"

#include "src/io/errors.h"
#include "src/jit/exported/sizes.h"
#include "src/jit/exported/tree.h"
#include "src/jit/exported/weights.h"
#include "src/jit/interpreter.h"
#include "src/jit/object.h"
#include "src/jit/python.h"
#include "src/jit/types.h"

#include <algorithm>

namespace wick::jit {
namespace {

constexpr const char* kRemedy = "pass inputs like the export's, or export the model again with dynamic_shapes";

/// What one of a graph's flat inputs or outputs is.
struct Leaf {
  Leaf(const Json& argument, const Json& graph, Program& program) {
    const Alternative given(argument);
    if (given.tag == "as_tensor") {
      const Json& facts = graph.at("tensor_values").at(string_in(given.value.at("name")));
      dtype = exported_dtype(facts.at("dtype"));
      for (const Json& size : array_in(facts.at("sizes"))) sizes.emplace_back(size, program);
    } else if (!given.tag.starts_with("as_sym_")) {
      fixed = literal_from(given);
    } else {
      number = given.tag.substr(given.tag.rfind('_') + 1);
      if (number == "int" && given.value.contains("as_name"))
        sizes.emplace_back(graph.at("sym_int_values").at(string_in(given.value.at("as_name"))), program);
    }
  }

  std::string type() const {
    if (!dtype) return fixed ? describe_type(*fixed) : number;
    std::string list;
    for (const Size& size : sizes) list += (list.empty() ? "" : ", ") + size.text();
    return fmt::format("{}[{}]", describe(*dtype), list);
  }

  /// It is a tensor of this dtype, or a value that the export has fixed, or else a number of this type.
  optional<ScalarType> dtype;
  optional<IValue> fixed;
  std::string number;
  /// Those of a tensor, or the value of an integer.
  std::vector<Size> sizes;
};

struct Range {
  int64_t least;
  int64_t most;
};

/// What the graph takes.
struct Signature {
  std::vector<Tree> trees;
  std::vector<Leaf> leaves;
  std::map<std::string, Range> ranges;
  Function guards;
  /// A floating parameter and its dtype at the export. Inputs that had that dtype follow it when `to` converts it.
  optional<std::pair<std::string, ScalarType>> weight;
};

/// The check of one call's arguments.
class InputCheck {
 public:
  InputCheck(const Signature& signature, const Stack& arguments) : flat(1, arguments[0]), signature_(signature) {
    for (size_t i = 0; i < signature.trees.size(); ++i)
      take(signature.trees[i], arguments[i + 1], signature.guards.parameters[i + 1].name);
    if (!signature.guards.body.empty()) in_name_of("forward", [&] { run(signature.guards, arguments); });
  }

  /// `self`, and then the leaves.
  Stack flat;

 private:
  void take(const Tree& tree, const IValue& value, const std::string& path) {
    if (tree.kind == Tree::Kind::Leaf) return take_leaf(signature_.leaves[flat.size() - 1], value, path);
    const size_t count = tree.children.size();
    const bool is_dict = tree.kind == Tree::Kind::Dict;
    if (is_dict ? !value.isGenericDict() || value.toGenericDict().size() != count
                : (!value.isList() && !value.isTuple()) || elements_of(value).size() != count) {
      fail("forward", "the input {} must be a {} of {}, not {}; {}", path, is_dict ? "dict" : "tuple or a list", count,
           describe_type(value), kRemedy);
    }
    const GenericList elements = is_dict ? GenericList() : elements_of(value);
    for (size_t i = 0; i < count; ++i) {
      const std::string inner = fmt::format("{}[{}]", path, is_dict ? python_repr(tree.keys[i]) : std::to_string(i));
      check(!is_dict || value.toGenericDict().contains(tree.keys[i]), "forward", "the input {} is missing; add it",
            inner);
      take(tree.children[i], is_dict ? value.toGenericDict().at(tree.keys[i]) : elements[i], inner);
    }
  }

  void take_leaf(const Leaf& leaf, const IValue& value, const std::string& path) {
    flat.push_back(value);
    if (leaf.fixed) {
      if (python_equal(*leaf.fixed, value)) return;
      fail("forward", "the input {} was fixed as {} by the export, and is {}; pass that, or export the model again",
           path, python_repr(*leaf.fixed), python_repr(value));
    }
    const bool is_tensor = value.isTensor() && value.toTensor().defined();
    const auto refuse = [&](const std::string& reason) {
      fail("forward", "the input {} must be {}{}, not {}; {}", path, leaf.type(), reason,
           is_tensor ? describe(value.toTensor().scalar_type()) + describe(value.toTensor().sizes())
                     : python_repr(value),
           kRemedy);
    };
    if (leaf.dtype ? !is_tensor || value.toTensor().scalar_type() != expected(*leaf.dtype)
                   : !value.isScalar() || (leaf.number == "int" && !value.isInt()))
      refuse(leaf.dtype && expected(*leaf.dtype) != leaf.dtype ? " converted as the module is" : "");
    if (!leaf.dtype && leaf.sizes.empty()) return;
    const Dims sizes = leaf.dtype ? Dims(value.toTensor().sizes()) : Dims(1, value.toInt());
    if (sizes.size() != leaf.sizes.size()) refuse("");
    for (size_t dim = 0; dim < sizes.size(); ++dim) {
      const Symbols earlier = symbols_;
      if (!leaf.sizes[dim].admits(sizes[dim], symbols_)) refuse(describe_symbols(earlier, leaf.sizes[dim].text()));
      if (const std::string limit = broken_limit(); !limit.empty()) refuse(limit);
    }
  }

  ScalarType expected(ScalarType saved) const {
    if (!signature_.weight || signature_.weight->second != saved) return saved;
    return tensor_at(flat[0].toModule(), signature_.weight->first).scalar_type();
  }

  static std::string describe_symbols(const Symbols& symbols, const std::string& size) {
    std::string text;
    for (const auto& [name, value] : symbols) {
      if (size.find(name) != std::string::npos)
        text += fmt::format("{} {} = {}", text.empty() ? " with" : ",", name, value);
    }
    return text;
  }

  std::string broken_limit() const {
    for (const auto& [name, value] : symbols_) {
      const auto range = signature_.ranges.find(name);
      if (range == signature_.ranges.end()) continue;
      // The export assumes that every dynamic size is at least 2, and yet its graph serves for 0 and 1.
      if (value < range->second.least && range->second.least > 2)
        return fmt::format(" with {} >= {}", name, range->second.least);
      if (value > range->second.most) return fmt::format(" with {} <= {}", name, range->second.most);
    }
    return {};
  }

  const Signature& signature_;
  Symbols symbols_;
};

TypePtr type_of(const Tree& tree, const std::vector<Leaf>& leaves, size_t& next) {
  if (tree.kind == Tree::Kind::Leaf) return type_named(ArrayRef<Leaf>(leaves).at(next++).type());
  std::vector<TypePtr> elements;
  elements.reserve(tree.children.size());
  for (const Tree& child : tree.children) elements.push_back(type_of(child, leaves, next));
  return container_type(tree, std::move(elements));
}

std::map<std::string, Range> ranges_in(const Json& constraints) {
  std::map<std::string, Range> ranges;
  for (const auto& [name, range] : constraints.get_ref<const Json::object_t&>()) {
    const auto bound = [&bounds = range](const char* key, int64_t otherwise) {
      return bounds.at(key).is_number_integer() ? bounds.at(key).get<int64_t>() : otherwise;
    };
    ranges[name] = {bound("min_val", 0), bound("max_val", INT64_MAX)};
  }
  return ranges;
}

}  // namespace

void read_inputs(const Json& exported, ArrayRef<const Json*> inputs, const Module& root, Function& forward,
                 Program& program) {
  const auto signature = std::make_shared<Signature>();
  signature->ranges = ranges_in(exported.at("range_constraints"));
  for (const Json* input : inputs)
    signature->leaves.emplace_back(*input, exported.at("graph_module").at("graph"), program);

  Tree both = read_tree(call_signature(exported).at("in_spec"));
  io::require_well_formed(both.children.size() == 2, "its inputs are not positional ones and keywords");
  const Json::array_t& names = array_in(optional_member(call_signature(exported), "forward_arg_names"));
  size_t next = 0;
  forward.parameters.push_back({"self", type_named("Module")});
  for (Tree& group : both.children) {
    for (size_t i = 0; i < group.children.size(); ++i) {
      const std::string name = !group.keys.empty() ? str(group.keys[i])
                               : i < names.size()  ? string_in(names[i])
                                                   : fmt::format("args_{}", i);
      Parameter& parameter =
          forward.parameters.emplace_back(Parameter{name, type_of(group.children[i], signature->leaves, next)});
      if (group.children[i].kind == Tree::Kind::Leaf && signature->leaves[next - 1].fixed)
        parameter.default_value = constant(*signature->leaves[next - 1].fixed);
      signature->trees.push_back(std::move(group.children[i]));
    }
  }
  io::require_well_formed(next == inputs.size(), "its graph has {} inputs where its signature has {}", inputs.size(),
                          next);

  signature->guards = read_guards(optional_member(exported, "guards_code"), forward, program);
  for (const auto& [name, tensor] : root.named_parameters()) {
    if (!signature->weight && tensor.is_floating_point()) signature->weight = {name, tensor.scalar_type()};
  }
  forward.flatten_inputs = [signature](Stack& arguments) { arguments = InputCheck(*signature, arguments).flat; };
}

TypePtr exported_type(const Json& argument, const Json& graph, Program& program) {
  return type_named(Leaf(argument, graph, program).type());
}

const Json& call_signature(const Json& exported) {
  return exported.at("graph_module").at("module_call_graph").at(0).at("signature");
}

}  // namespace wick::jit
