#pragma once

#include <wick/compile/backend.h>

#include "src/compile/graph.h"

namespace wick::compiler {

/// The backend that the user gave that name, or an empty one for a built-in name. Throws if there is neither.
CompileBackend find_backend(const std::string& name);

/// Shows the graph to a backend, and takes back its nodes.
void hand_to(const CompileBackend& backend, Graph& graph);

}  // namespace wick::compiler
