#pragma once

#include <wick/core/arg.h>
#include <wick/core/tensor_options.h>

#include <string>
#include <vector>

namespace wick {

struct CompileOptions {
  /// "default"; "reduce-overhead", which keeps its buffers between calls and uses CUDA graphs; or "max-autotune", which
  /// times the candidate algorithms.
  WICK_ARG(std::string, mode) = "default";
  /// Whether a size becomes an input of the graph as soon as it changes. In the default mode it always does, and the
  /// other modes otherwise make graphs of their own for the first few sizes.
  WICK_ARG(bool, dynamic) = false;
  /// Whether a call throws, once it has run, if it broke its graph by reading elements.
  WICK_ARG(bool, fullgraph) = false;
  /// "default"; "eager", which replays with no passes; or a name given to `register_compile_backend`.
  WICK_ARG(std::string, backend) = "default";
  /// Whether each replay is compared with the same kernels run one by one, gradients included. A difference throws.
  WICK_ARG(bool, check) = false;
  /// The number of distinct calls whose graphs are cached.
  WICK_ARG(int64_t, cache_size) = 32;
  /// The most memory for packed weights and other constants. By default a large model grows by an eighth.
  WICK_ARG(optional<int64_t>, max_constant_bytes);
  /// If given, only these passes run. `explain` prints their names.
  WICK_ARG(optional<std::vector<std::string>>, passes);
};

/// Backward passes are not counted. Each call that returns is a replay, a fallback or a trace.
struct CompileStats {
  /// The graphs that were optimised.
  int64_t compilations = 0;
  /// The calls that ran from cached graphs.
  int64_t replays = 0;
  /// The calls that ran eagerly, wholly or from some point on, because the cache keeps missing.
  int64_t fallbacks = 0;
  /// The calls that made a graph.
  int64_t traces = 0;
  /// How often a weight was packed.
  int64_t packings = 0;
  /// How often a graph had to end before its call did.
  int64_t breaks = 0;
};

}  // namespace wick
