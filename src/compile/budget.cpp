#include "src/compile/budget.h"

#include <algorithm>

namespace wick::compiler {
namespace {

/// The share of its work that a function may spend on misses.
constexpr double kShare = 0.03;

// The first misses are free: a few in any case, for training and evaluating with a last smaller batch, and more while
// they take too little time to notice.
constexpr int kFewestFreeMisses = 4;
constexpr int kMostFreeMisses = 32;
constexpr double kFreeOverhead = 4'000'000;
/// The allowance also ends once replays that are slower than eager mode have lost this much.
constexpr double kFreeLoss = 4'000'000;

/// Returns whether the hash is new. A full set starts again, which only costs some misses.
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

Budget::Permit Budget::permit(size_t signature) {
  if (has_allowance()) return Permit::CompileNew;
  if (credit_ > 0) return Permit::CompileRecurring;
  if (worthwhile_signatures_.contains(signature)) return Permit::Replay;
  credit_ += kShare * usual_work_;
  return Permit::RunEagerly;
}

bool Budget::recurs(size_t hash) { return !remember(missed_traces_, hash); }

void Budget::settle(size_t signature, Permit permit, const Account& account) {
  if (account.work > 0) usual_work_ = account.work;
  const double loss = std::max(-account.gain, 0.0);
  if (permit != Permit::CompileNew) {
    credit_ += (kShare * account.work) - account.overhead - loss;
  } else if (account.misses > 0 || account.gave_up) {
    ++free_misses_;
    free_overhead_ += account.overhead;
  } else {
    credit_ += kShare * account.work;
    free_loss_ += loss;
  }
  // A call whose first graphs serve it well is worth tracing even if a later trace differs each time.
  if (account.gain > (account.gave_up ? account.overhead : 0)) {
    remember(worthwhile_signatures_, signature);
  } else {
    worthwhile_signatures_.erase(signature);
  }
}

}  // namespace wick::compiler
