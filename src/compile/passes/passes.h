#pragma once

#include <wick/compile/options.h>

#include "src/compile/constant_budget.h"
#include "src/compile/uses.h"

// Each pass returns the number of its changes. They are declared in the order in which they run. Those that make
// constants make only what the budget admits.

namespace wick::compiler {

/// Gives a new buffer to each in-place write that covers a whole temporary, so that later passes see each value written
/// once.
size_t functionalize_writes(Graph& graph);
size_t merge_common_subexpressions(Graph& graph);
size_t remove_dead_code(Graph& graph);
/// Moves the nodes that depend only on literals and unchanging externals to `Stage::Constants`.
size_t hoist_constants(Graph& graph, ConstantBudget& budget);
/// Scales the weight and the bias of a convolution or a linear layer by the batch norm after it.
size_t fold_batch_norms(Graph& graph, ConstantBudget& budget);
/// Keeps the tensors between convolutions channels last.
size_t keep_channels_last(Graph& graph);
/// Fuses a batch norm with the residual add and the ReLU after it, and its gradient with the ReLU's.
size_t fuse_batch_norms(Graph& graph);
/// Fuses pointwise operators with each other, and with a sum or a mean that follows them.
size_t fuse_pointwise(Graph& graph);
/// Fuses pointwise operators into the matrix product or the convolution before them.
size_t fuse_epilogues(Graph& graph);
/// Times each node's methods, and keeps the quickest.
size_t autotune(Graph& graph, ConstantBudget& budget);
size_t pack_weights(Graph& graph, ConstantBudget& budget);
/// Copies inputs into, and results out of, buffers whose addresses a recording can rely on.
size_t fix_addresses(Graph& graph);

/// Buffer reuse is switched on and off like a pass, but `MemoryPlan` does it, and the graph does not change.
inline constexpr std::string_view kBufferReuse = "buffer-reuse";

/// Throws if the options name a pass that does not exist.
void check_pass_names(const CompileOptions& options);
bool is_enabled(std::string_view pass, const CompileOptions& options);
/// Runs the passes that the options ask for.
void optimise(Graph& graph, ConstantBudget& budget, const CompileOptions& options);

}  // namespace wick::compiler
