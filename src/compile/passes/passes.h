#pragma once

#include <wick/compile/options.h>

#include "src/compile/uses.h"

// Each pass returns the number of its changes. They are declared in the order in which they run.

namespace wick::compiler {

/// Gives a write that replaces all of a temporary a buffer of its own, so that later passes see plain values.
size_t untangle_writes(Graph& graph);
size_t merge_common_subexpressions(Graph& graph);
size_t remove_dead_code(Graph& graph);
/// Moves what depends on literals and unchanging externals alone to the stage of constants.
size_t hoist_constants(Graph& graph);
/// Scales the weight and the bias of a convolution or a linear layer by the batch norm after it.
size_t fold_batch_norms(Graph& graph);
/// Keeps the tensors between convolutions channels last.
size_t keep_channels_last(Graph& graph);
/// Joins a batch norm to its residual and its ReLU, and its gradient to the ReLU's.
size_t fuse_batch_norms(Graph& graph);
/// Joins pointwise operators to each other, and to a sum or a mean.
size_t fuse_pointwise(Graph& graph);
/// Joins pointwise operators to the product or the convolution before them.
size_t fuse_epilogues(Graph& graph);
/// Times each node's methods, and keeps the quickest.
size_t autotune(Graph& graph);
size_t pack_weights(Graph& graph);
/// Copies inputs into, and results out of, buffers whose addresses a recording can rely on.
size_t fix_addresses(Graph& graph);

/// The pass that is not one on the graph: see `MemoryPlan`.
inline constexpr std::string_view kBufferReuse = "buffer-reuse";

/// Throws if the options name a pass that does not exist.
void check_pass_names(const CompileOptions& options);
bool is_enabled(std::string_view pass, const CompileOptions& options);
/// Runs the passes that the options ask for.
void optimise(Graph& graph, const CompileOptions& options);

}  // namespace wick::compiler
