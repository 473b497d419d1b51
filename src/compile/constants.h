#pragma once

#include "src/compile/binding.h"
#include "src/compile/locks.h"
#include "src/compile/trace.h"
#include "src/compile/uses.h"

#include <map>

namespace wick::compiler {

/// The outputs of one node of `Stage::Constants`. Graphs that compute the same function of the same data share it.
struct Constant {
  /// The constants that it was computed from. Its cache key contains their addresses, so it keeps them alive.
  std::vector<std::shared_ptr<Constant>> parents;
  /// One storage for each defined output. It is empty unless the main stage reads one of them. They are never written
  /// again.
  std::vector<Storage> values;
};

/// The constants of all the graphs of one function.
struct ConstantCache {
  using Index = std::map<Key, std::weak_ptr<Constant>>;

  PerProcess<Index> index;
  std::atomic<int64_t> packings = 0;
};

/// One graph's constants.
class Constants {
 public:
  /// The values of the constants for one version of the externals.
  struct Snapshot {
    /// The write stamp and the offset of each external that the constants are computed from.
    std::vector<std::pair<uint64_t, int64_t>> sources;
    /// One for each node of `Stage::Constants`.
    std::vector<std::shared_ptr<Constant>> constants;
    /// The memory of the constants that the main stage reads.
    std::vector<std::pair<BufferId, Storage>> buffers;
  };

  Constants(const Graph& graph, std::shared_ptr<ConstantCache> cache);

  /// The externals that have changed since the snapshot was taken.
  std::vector<BufferId> changes_since(const Snapshot& snapshot, const Trace& trace) const;
  /// Makes a snapshot for the trace, reusing the constants of `old` that are still valid. `outside` supplies the
  /// tensors of externals and literals.
  Snapshot snapshot(optional<Snapshot> old, const Trace& trace, TensorSource outside) const;

 private:
  std::shared_ptr<Constant> find(const Node& node, const Snapshot& snapshot, const Trace& trace,
                                 ConstantCache::Index& index) const;
  bool is_read_later(const Node& node) const;
  std::vector<Storage> compute(const Node& node, const std::vector<std::vector<Storage>>& values,
                               TensorSource outside) const;
  void compute_missing(Snapshot& snapshot, TensorSource outside) const;

  const Graph& graph_;
  Uses uses_;
  std::shared_ptr<ConstantCache> cache_;
  /// The number of nodes in `Stage::Constants`.
  size_t count_;
  std::vector<BufferId> externals_;
};

}  // namespace wick::compiler
