#pragma once

#include <wick/compile/backend.h>

#include "src/compile/graph.h"

namespace wick::compiler {

/// The custom backend that is registered under that name, or an empty function for a built-in name. Throws for any
/// other name.
CompileBackend find_backend(const std::string& name);

/// Passes the graph to a custom backend, and replaces its nodes with those that the backend leaves.
void run_backend(const CompileBackend& backend, Graph& graph);

}  // namespace wick::compiler
