#pragma once

#include "src/compile/binding.h"
#include "src/compile/locks.h"
#include "src/compile/trace.h"
#include "src/compile/uses.h"

#include <map>

namespace wick::compiler {

/// The outputs of one node in the stage of constants. Graphs that compute the same from the same bytes share it.
struct Constant {
  /// Its key has their addresses, and so means something only as long as they live.
  std::vector<std::shared_ptr<Constant>> parents;
  /// One for each defined output, if a later stage reads any. Nothing writes to them again.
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
  /// What they are for one state of the externals.
  struct Snapshot {
    /// The stamp and the anchor of each external that they are computed from.
    std::vector<std::pair<uint64_t, int64_t>> sources;
    /// One for each of the graph's first nodes.
    std::vector<std::shared_ptr<Constant>> constants;
    /// The memory of those that the later stage reads.
    std::vector<std::pair<BufferId, Storage>> buffers;
  };

  Constants(const Graph& graph, std::shared_ptr<ConstantCache> cache);

  /// The externals of the trace that are not as the snapshot found them.
  std::vector<BufferId> changes_since(const Snapshot& snapshot, const Trace& trace) const;
  /// Makes a snapshot for the trace, with what is still right of the old one, if any. `outside` gives the externals
  /// and the literals.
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
  /// The number of nodes in the stage.
  size_t count_;
  std::vector<BufferId> externals_;
};

}  // namespace wick::compiler
