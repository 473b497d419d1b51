#pragma once

#include "src/compile/plan.h"

#include <unordered_map>

namespace wick::compiler {

/// The plans for a function's forward traces, or for its backward ones.
class PlanCache {
 public:
  struct Entry {
    /// Whether the plan may run a trace that has its key.
    bool serves(const Trace& trace) const;
    /// Records which externals had changed before a run. If they keep changing, `serves` becomes false, and the graph
    /// is compiled again without constants made from them.
    void note_changes(const std::vector<BufferId>& externals);
    /// The buffers that a new graph for the trace should expect to change between calls.
    std::vector<bool> variables_for(const Trace& trace) const;

    Key key;
    std::unique_ptr<Plan> plan;
    /// One flag for each buffer of the trace. It is changed only under `lock_bookkeeping`.
    std::vector<bool> is_variable;
    std::atomic<int> staleness = 0;
    /// The number of the latest call that used it.
    std::atomic<int64_t> last_call = 0;
    /// Its position among the graphs of the call that compiled it.
    int64_t number = 0;
  };

  /// The capacity counts calls and not graphs, since one call may need several graphs.
  explicit PlanCache(size_t capacity) : capacity_(capacity) {}

  /// Null if no entry has the trace's key.
  std::shared_ptr<Entry> find(const Trace& trace, size_t hash) const;
  void add(size_t hash, std::shared_ptr<Entry> entry);
  /// All the entries, with the most recently used first.
  std::vector<std::shared_ptr<Entry>> entries() const;

 private:
  size_t capacity_;
  std::unordered_map<size_t, std::shared_ptr<Entry>> by_hash_;
};

}  // namespace wick::compiler
