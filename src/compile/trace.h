#pragma once

#include "src/compile/graph.h"
#include "src/compile/guards.h"

namespace wick::compiler {

/// What one eager call has shown.
struct Trace {
  /// What the call returned.
  detail::Flat results;
  Guards guards;
  Graph graph{};
  /// Why there is no graph, if so.
  std::string refusal{};
};

/// Calls the function, and records its kernels. It also walks the backward pass, without running kernels or using it
/// up.
Trace trace(void* callable, const nn::Module* module, const Request& request);

/// Whether one of the `written` inputs and externals shares memory with another. The passes take them to be apart.
bool writes_to_shared_memory(const Graph& graph, ArrayRef<BufferId> written, TensorList inputs);
inline constexpr std::string_view kSharedWrite = "goes to memory that an argument shares with another tensor";

/// The inputs and externals that the graph writes to.
std::vector<BufferId> written_outsiders(const Graph& graph);

}  // namespace wick::compiler
