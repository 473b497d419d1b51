#pragma once

#include "src/compile/key.h"
#include "src/compile/uses.h"

#include <map>
#include <mutex>

namespace wick::compiler {

/// The outputs of one node in the stage of constants. Graphs that compute the same from the same externals share it.
struct Constant {
  /// These make its key mean something for as long as it lives, as the key has their addresses.
  std::vector<std::shared_ptr<Constant>> parents;
  std::vector<Storage> externals;

  /// Changes whenever what it is computed from does.
  uint64_t stamp = 0;
  /// One for each defined output, if a later stage reads any.
  std::vector<Storage> values;
};

/// The constants of all the graphs of one function.
struct ConstantCache {
  std::mutex mutex;
  std::map<Key, std::weak_ptr<Constant>> by_key;
  std::atomic<int64_t> packings = 0;
};

/// One graph's constants.
class Constants {
 public:
  /// The memory of those that later stages read. Nothing writes to it again, so a running call may keep an old one.
  struct Snapshot {
    uint64_t writes;
    std::vector<std::pair<BufferId, Storage>> buffers;
  };

  Constants(const Graph& graph, std::shared_ptr<ConstantCache> cache);

  bool is_current(const Snapshot& snapshot) const { return snapshot.writes == count_writes(); }
  /// Computes those that are missing or stale.
  std::shared_ptr<const Snapshot> snapshot();

 private:
  uint64_t count_writes() const;
  std::shared_ptr<Constant> find(const Node& node);
  std::vector<uint64_t> current_stamps() const;
  bool is_read_later(const Node& node) const;
  std::vector<Storage> compute(const Node& node, const std::vector<std::vector<Storage>>& values) const;

  const Graph& graph_;
  Uses uses_;
  std::shared_ptr<ConstantCache> cache_;
  /// One for each of the graph's first nodes.
  std::vector<std::shared_ptr<Constant>> constants_;
  std::vector<const detail::StorageImpl*> externals_;
  std::shared_ptr<const Snapshot> latest_;
};

}  // namespace wick::compiler
