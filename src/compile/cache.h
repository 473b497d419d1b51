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
    /// Notes which externals a run has found changed. If that goes on, the entry stops serving.
    void note_changes(const std::vector<BufferId>& externals);
    /// The buffers that a new graph for the trace should not take to be the same in each call.
    std::vector<bool> variables_for(const Trace& trace) const;

    Key key;
    std::unique_ptr<Plan> plan;
    /// For each buffer of the trace. Any change is made under `lock_bookkeeping`.
    std::vector<bool> is_variable;
    std::atomic<int> staleness = 0;
    /// The number of the latest call that used it.
    std::atomic<int64_t> last_call = 0;
    /// Its place among the graphs of the call that made it.
    int64_t number = 0;
  };

  /// It keeps the graphs of that many calls, since one call may need several.
  explicit PlanCache(size_t capacity) : capacity_(capacity) {}

  /// Null if no entry has the trace's key.
  std::shared_ptr<Entry> find(const Trace& trace, size_t hash) const;
  void add(size_t hash, std::shared_ptr<Entry> entry);
  /// The one that was used last comes first.
  std::vector<std::shared_ptr<Entry>> entries() const;

 private:
  size_t capacity_;
  std::unordered_map<size_t, std::shared_ptr<Entry>> by_hash_;
};

}  // namespace wick::compiler
