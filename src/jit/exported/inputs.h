#pragma once

#include "src/jit/code.h"
#include "src/jit/exported/serialized.h"

namespace wick::jit {

/// Gives `forward` its parameters, and the check that their arguments are like those which the graph was made for.
/// `inputs` are the graph's own, without the weights. `root` has its weights already.
void read_inputs(const Json& exported, ArrayRef<const Json*> inputs, const Module& root, Function& forward,
                 Program& program);

/// The type of a graph's input or output, such as "float32[s0, 3]".
TypePtr exported_type(const Json& argument, const Json& graph, Program& program);

/// The signature of the whole model, which has `in_spec` and `out_spec`.
const Json& call_signature(const Json& exported);

}  // namespace wick::jit
