#include "src/compile/budget.h"

namespace wick::compiler {
namespace {

/// The share of its work that a function may spend on misses.
constexpr double kShare = 0.03;

// The first misses are not charged. A few are always allowed, which covers training and evaluation with a smaller last
// batch in each, or two prompts and the first tokens after them. More are allowed while their total time is too short
// to notice.
constexpr int kFewestFreeMisses = 8;
constexpr int kMostFreeMisses = 32;
constexpr double kFreeOverhead = 4'000'000;
/// The allowance also ends once replays that are slower than eager mode have lost this much.
constexpr double kFreeLoss = 4'000'000;

/// A replay that loses less than this share of its work counts as level with eager mode, since the estimates are
/// rougher than that.
constexpr double kNegligibleLoss = 0.01;
/// A miss may lead to a graph that gains, but a replay that loses will lose again. It is charged this many times over,
/// so that such a function runs eagerly in all but a few calls.
constexpr double kLossPenalty = 30;

/// Returns whether the hash is new. A full set is cleared, which only costs a few more misses.
bool remember(std::unordered_set<size_t>& hashes, size_t hash) {
  constexpr size_t kMostHashes = 4096;
  if (hashes.size() == kMostHashes) hashes.clear();
  return hashes.insert(hash).second;
}

}  // namespace

bool Budget::has_allowance() const {
  return free_loss_ < kFreeLoss &&
         free_misses_ < (free_overhead_ < kFreeOverhead ? kMostFreeMisses : kFewestFreeMisses);
}

Budget::Action Budget::action_for(size_t signature) {
  if (has_allowance()) return Action::CompileNew;
  if (credit_ > 0) return Action::CompileRecurring;
  if (worthwhile_signatures_.contains(signature)) return Action::Replay;
  credit_ += kShare * usual_work_;
  return Action::RunEagerly;
}

bool Budget::recurs(size_t hash) { return !remember(missed_traces_, hash); }

void Budget::finish_call(size_t signature, Action action, const CallCosts& costs) {
  if (costs.work > 0) usual_work_ = costs.work;
  const double loss = -costs.gain > kNegligibleLoss * costs.work ? -costs.gain : 0;
  if (action != Action::CompileNew) {
    credit_ += (kShare * costs.work) - costs.overhead - (kLossPenalty * loss);
  } else if (costs.misses > 0 || costs.gave_up) {
    ++free_misses_;
    free_overhead_ += costs.overhead;
  } else {
    if (loss == 0) credit_ += kShare * costs.work;
    free_loss_ += loss;
  }
  // If a call's first graphs gain enough, it is worth tracing even though a later trace differs every time.
  if (costs.gave_up ? costs.gain > costs.overhead : loss == 0 && costs.work > 0) {
    remember(worthwhile_signatures_, signature);
  } else {
    worthwhile_signatures_.erase(signature);
  }
}

}  // namespace wick::compiler
