#pragma once

#include <cstddef>
#include <unordered_set>

namespace wick::compiler {

/// What one call did with its traces. Times are rough figures in nanoseconds, which come from sizes and not from a
/// clock, so that a program compiles the same graphs in each run.
struct Account {
  /// The time of its kernels.
  double work = 0;
  /// What its graphs save, less what it costs to trace for them. It is negative if the kernels are tiny.
  double gain = 0;
  /// The time that went on traces for which there was no graph.
  double overhead = 0;
  size_t misses = 0;
  /// One of those was not compiled, so the rest of the call ran eagerly.
  bool gave_up = false;
};

/// Keeps the time that a function spends on missing its cache to a small share of its work. A call is known beforehand
/// only by its signature, a hash of its arguments' kinds. Use it under `lock_bookkeeping`.
class Budget {
 public:
  enum class Permit : char {
    RunEagerly,
    /// Trace, and use the graphs that exist.
    Replay,
    /// Also compile a trace that has been met before.
    CompileRecurring,
    /// Also compile a new one, unless that takes long.
    CompileNew,
  };

  Permit permit(size_t signature);
  /// Whether a trace with that hash has been asked about before.
  bool recurs(size_t hash);
  /// Ends a call that was traced.
  void settle(size_t signature, Permit permit, const Account& account);

 private:
  bool has_allowance() const;

  /// The calls that missed while the allowance lasted, and what that cost.
  int free_misses_ = 0;
  double free_overhead_ = 0;
  /// What replays of tiny kernels have lost meanwhile.
  double free_loss_ = 0;
  double credit_ = 0;
  /// That of the latest traced call, which stands in for an eager one's.
  double usual_work_ = 0;
  std::unordered_set<size_t> worthwhile_signatures_;
  std::unordered_set<size_t> missed_traces_;
};

}  // namespace wick::compiler
