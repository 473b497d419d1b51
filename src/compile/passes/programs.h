#pragma once

#include "src/compile/uses.h"

namespace wick::compiler {

/// What the node would compute in as an instruction, or `Undefined` if it cannot be one.
ScalarType instruction_type(const Graph& graph, const Uses& uses, const Node& node);

/// One node that does the work of these, which have one instruction type and are in rising order. It stores the values
/// that something other than they and `absorbed` needs.
Node make_program(Graph& graph, const Uses& uses, std::span<const size_t> members, size_t absorbed = kNone);

}  // namespace wick::compiler
