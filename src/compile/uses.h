#pragma once

#include "src/compile/graph.h"

#include <span>

namespace wick::compiler {

/// Use-def information: which nodes read and write each buffer. Nodes are identified by their positions at the time
/// when this was built.
class Uses {
 public:
  explicit Uses(const Graph& graph);

  /// The positions are in increasing order, without repeats.
  const std::vector<size_t>& readers(BufferId buffer) const { return readers_[buffer]; }
  const std::vector<size_t>& writers(BufferId buffer) const { return writers_[buffer]; }
  /// Whether it is an output of the graph.
  bool escapes(BufferId buffer) const { return escapes_[buffer]; }

  /// If the view is of a temporary that exactly one node writes, that node. Otherwise `kNone`.
  size_t producer(ViewId view) const;
  /// If the view has a producer, is not an output of the graph, and exactly one later node reads it, that node.
  /// Otherwise `kNone`.
  size_t consumer(ViewId view) const;
  /// Whether the node writes only temporaries, and is their only writer.
  bool owns_outputs(const Node& node) const;
  /// Whether `node` can be moved to just before `until` without changing any result. The nodes in `ignored` do not
  /// count as obstacles.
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
