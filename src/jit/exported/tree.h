#pragma once

#include <wick/jit/schema.h>

#include "src/jit/exported/serialized.h"

namespace wick::jit {

/// How a graph's flat inputs or outputs nest in Python. A dataclass is a dict here, and a named tuple a tuple.
struct Tree {
  enum class Kind : uint8_t { Leaf, Tuple, List, Dict };

  Kind kind = Kind::Leaf;
  std::vector<Tree> children{};
  /// A dict's key for each child.
  std::vector<IValue> keys{};
};

/// From the text of an `in_spec` or an `out_spec`.
Tree read_tree(const Json& spec);

/// The type of a tree that is no leaf, from those of its children.
TypePtr container_type(const Tree& tree, std::vector<TypePtr> children);

}  // namespace wick::jit
