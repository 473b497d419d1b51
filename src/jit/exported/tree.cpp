#include "src/jit/exported/tree.h"

#include "src/io/limits.h"
#include "src/jit/nesting.h"

namespace wick::jit {
namespace {

/// The keys in a node's context, where the class of the node decides: they are the context itself, as for a dict and
/// the outputs of transformers; its first element, as for a dataclass; or a member, as for a defaultdict.
optional<std::vector<IValue>> keys_in(const Json& context, size_t count) {
  const Json* keys = context.is_object() ? &optional_member(context, "dict_context") : &context;
  if (keys->is_array() && !keys->empty() && keys->front().is_array()) keys = &keys->front();
  if (!keys->is_array() || keys->size() != count) return nullopt;
  std::vector<IValue> all;
  for (const Json& key : *keys) {
    if (!key.is_string() && !key.is_number_integer()) return nullopt;
    all.push_back(key.is_string() ? IValue(string_in(key)) : IValue(key.get<int64_t>()));
  }
  return all;
}

Tree tree_from(const Json& node, uint64_t& depth) {
  const Nesting nesting(depth, io::kMaxNesting, "its inputs or outputs");
  if (node.at("type").is_null()) return {};
  Tree tree{string_in(node.at("type")) == "builtins.list" ? Tree::Kind::List : Tree::Kind::Tuple};
  for (const Json& child : array_in(node.at("children_spec"))) tree.children.push_back(tree_from(child, depth));
  const Json& context = node.at("context");
  const Json parsed = context.is_string() ? Json::parse(string_in(context), nullptr, false) : Json();
  if (optional<std::vector<IValue>> keys = keys_in(context.is_string() ? parsed : context, tree.children.size())) {
    tree.kind = Tree::Kind::Dict;
    tree.keys = std::move(*keys);
  }
  return tree;
}

}  // namespace

Tree read_tree(const Json& spec) {
  uint64_t depth = 0;
  return tree_from(parse_json(string_in(spec)).at(1), depth);
}

TypePtr container_type(const Tree& tree, std::vector<TypePtr> children) {
  std::vector<IValue> keys = tree.keys;
  while (tree.kind == Tree::Kind::List && keys.size() < children.size()) keys.emplace_back(keys.size());
  const char* name = tree.kind == Tree::Kind::Dict ? "Dict" : tree.kind == Tree::Kind::List ? "List" : "Tuple";
  return std::make_shared<const Type>(Type{name, std::move(children), std::move(keys)});
}

}  // namespace wick::jit
