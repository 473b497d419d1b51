#pragma once

#include "src/compile/constant_budget.h"
#include "src/compile/uses.h"

namespace wick::compiler {

/// The ways in which the node's device could run it, the best guess first. Packed ones need a constant weight.
std::vector<fusion::Method> methods_for(Graph& graph, const Uses& uses, const Node& node);

/// Whether the method packs nothing, or the budget admits what it packs.
bool can_afford(const Graph& graph, const Uses& uses, const Node& node, const fusion::Method& method,
                ConstantBudget& budget);

/// Gives the node that method. If it is packed, returns the node that does the packing.
optional<Node> apply_method(Graph& graph, Node& node, const fusion::Method& method);

}  // namespace wick::compiler
