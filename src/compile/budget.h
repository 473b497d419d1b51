#pragma once

#include <cstddef>
#include <unordered_set>

namespace wick::compiler {

/// The costs and gains of one call's traces. Times are the estimates of costs.h.
struct CallCosts {
  /// The time of its kernels.
  double work = 0;
  /// The time that its graphs save, minus the cost of tracing. It is negative if the kernels are tiny.
  double gain = 0;
  /// The time spent on traces that missed the cache.
  double overhead = 0;
  size_t misses = 0;
  /// Whether a trace that missed was left uncompiled, so that the rest of the call ran eagerly.
  bool gave_up = false;
};

/// Limits the time that a function spends on cache misses to a small fraction of its work. Before a call runs, it is
/// known only by its signature, a hash of its arguments' dtypes and sizes. Use it under `lock_bookkeeping`.
class Budget {
 public:
  enum class Action : char {
    RunEagerly,
    /// Trace, and use the graphs that exist.
    Replay,
    /// Also compile a trace that has been seen before.
    CompileRecurring,
    /// Also compile a trace that is seen for the first time, unless that is slow.
    CompileNew,
  };

  Action action_for(size_t signature);
  /// Remembers the hash of a missed trace's structure, and returns whether it has missed before.
  bool recurs(size_t hash);
  /// Updates the budget at the end of a call that was traced.
  void finish_call(size_t signature, Action action, const CallCosts& costs);

 private:
  bool has_allowance() const;

  /// The number of calls that missed during the initial allowance, and their overhead.
  int free_misses_ = 0;
  double free_overhead_ = 0;
  /// The time lost during the allowance to replays that were slower than eager mode.
  double free_loss_ = 0;
  double credit_ = 0;
  /// The work of the latest traced call, which serves as the estimate for an eager call.
  double usual_work_ = 0;
  std::unordered_set<size_t> worthwhile_signatures_;
  std::unordered_set<size_t> missed_traces_;
};

}  // namespace wick::compiler
