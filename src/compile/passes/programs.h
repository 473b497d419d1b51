#pragma once

#include "src/compile/uses.h"

namespace wick::compiler {

/// The dtype in which the node would compute as an instruction of a fused program, or `Undefined` if it cannot be one.
ScalarType instruction_type(const Graph& graph, const Uses& uses, const Node& node);

/// Makes one fused node from `members`, which are in increasing order and have the same instruction type. It stores
/// only the values that are read by a node other than the members and `absorbed`, or that are outputs of the graph.
Node make_program(Graph& graph, const Uses& uses, std::span<const size_t> members, size_t absorbed = kNone);

}  // namespace wick::compiler
