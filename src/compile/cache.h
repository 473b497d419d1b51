#pragma once

#include "src/compile/constant_budget.h"
#include "src/compile/plan.h"

#include <map>

namespace wick::compiler {

/// The plans for a function's forward traces, or for its backward ones.
class PlanCache {
 public:
  struct Entry {
    Entry(const Trace& trace, const Entry* earlier);

    /// Whether the externals from which it makes constants keep changing. It then serves no more traces, and the graph
    /// is compiled again without those constants.
    bool is_stale() const;
    /// Records which externals had changed before a run.
    void note_changes(const std::vector<BufferId>& externals);

    const Pattern pattern;
    std::unique_ptr<Plan> plan;
    ConstantBudget::Grants grants;
    /// One flag for each buffer of the trace. It is changed only under `lock_bookkeeping`.
    std::vector<bool> is_variable;
    std::atomic<int> staleness = 0;
    /// The number of the latest call that used it.
    std::atomic<int64_t> last_call = 0;
    /// Its position among the graphs of the call that compiled it.
    int64_t number = 0;
  };
  using Entries = std::vector<std::shared_ptr<Entry>>;

  /// The capacity counts calls and not graphs, since one call may need several graphs.
  explicit PlanCache(size_t capacity) : capacity_(capacity) {}

  /// The entries with the trace's hash, from the oldest, which has the fewest dynamic values, to the newest.
  Entries candidates_for(const Trace& trace) const;
  /// Those of them that have its structure.
  Entries relatives_of(const Trace& trace) const;
  /// `replaced` may be null.
  void add(size_t hash, std::shared_ptr<Entry> entry, const Entry* replaced);
  /// All the entries, with the most recently used first.
  Entries entries() const;

 private:
  size_t capacity_;
  std::multimap<size_t, std::shared_ptr<Entry>> by_hash_;
};

}  // namespace wick::compiler
