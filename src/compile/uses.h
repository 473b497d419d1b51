#pragma once

#include "src/compile/graph.h"

#include <span>

namespace wick::compiler {

/// Which nodes read and write each buffer, by their positions when this was made.
class Uses {
 public:
  explicit Uses(const Graph& graph);

  /// In rising order, each once.
  const std::vector<size_t>& readers(BufferId buffer) const { return readers_[buffer]; }
  const std::vector<size_t>& writers(BufferId buffer) const { return writers_[buffer]; }
  /// Whether it is an output of the graph.
  bool escapes(BufferId buffer) const { return escapes_[buffer]; }

  /// The one node that writes the temporary under this view, or `kNone`.
  size_t producer(ViewId view) const;
  /// The one node that reads such a temporary, if nothing else can; or `kNone`.
  size_t consumer(ViewId view) const;
  /// Whether the node writes only temporaries that no other does.
  bool owns_outputs(const Node& node) const;
  /// Whether a node could run just before a later one, were it not for the nodes in `ignored`.
  bool can_delay(size_t node, size_t until, std::span<const size_t> ignored = {}) const;

 private:
  const Graph& graph_;
  std::vector<std::vector<size_t>> readers_;
  std::vector<std::vector<size_t>> writers_;
  std::vector<bool> escapes_;
};

/// Whether the view's elements stay the same from call to call, until an external is written to.
bool is_constant(const Graph& graph, const Uses& uses, ViewId view);

}  // namespace wick::compiler
