#include "src/compile/cache.h"

#include "src/compile/locks.h"

#include <algorithm>
#include <cstring>
#include <set>

namespace wick::compiler {
namespace {

// A run that has to recompute constants adds this much staleness, and any other run subtracts one. So an entry becomes
// too stale after eight such runs in a row, or eventually if more than one run in five is like that.
constexpr int kStalenessOfAChange = 4;
constexpr int kMostStaleness = 8 * kStalenessOfAChange;

bool has_same_number(const Plan& plan, const Trace& trace, BufferId buffer) {
  const Storage& literal = plan.graph.buffers[buffer].literal;
  return std::memcmp(literal.impl().data, trace.storages()[buffer].impl().data, literal.nbytes()) == 0;
}

}  // namespace

bool PlanCache::Entry::serves(const Trace& trace) const {
  return staleness < kMostStaleness &&
         std::ranges::all_of(plan->literals, [&](BufferId buffer) { return has_same_number(*plan, trace, buffer); });
}

void PlanCache::Entry::note_changes(const std::vector<BufferId>& externals) {
  if (externals.empty()) {
    if (const int now = staleness; now > 0 && now < kMostStaleness) staleness = now - 1;
    return;
  }
  staleness += kStalenessOfAChange;
  if (staleness < kMostStaleness) return;
  const auto lock = lock_bookkeeping();
  for (const BufferId buffer : externals) is_variable[buffer] = true;
}

std::vector<bool> PlanCache::Entry::variables_for(const Trace& trace) const {
  const auto lock = lock_bookkeeping();
  std::vector<bool> variables = is_variable;
  for (const BufferId buffer : plan->literals) variables[buffer] = !has_same_number(*plan, trace, buffer);
  return variables;
}

std::shared_ptr<PlanCache::Entry> PlanCache::find(const Trace& trace, size_t hash) const {
  std::shared_ptr<Entry> entry;
  {
    const auto lock = lock_bookkeeping();
    if (const auto found = by_hash_.find(hash); found != by_hash_.end()) entry = found->second;
  }
  return entry && entry->key == trace.key() ? entry : nullptr;
}

void PlanCache::add(size_t hash, std::shared_ptr<Entry> entry) {
  // Evicted entries are destroyed after the lock is released.
  std::vector<std::shared_ptr<Entry>> dropped;
  const auto lock = lock_bookkeeping();
  dropped.push_back(std::exchange(by_hash_[hash], std::move(entry)));
  std::set<int64_t, std::greater<>> calls;
  for (const auto& each : by_hash_) calls.insert(each.second->last_call);
  if (calls.size() <= capacity_) return;
  const int64_t oldest_kept = *std::next(calls.begin(), static_cast<ptrdiff_t>(capacity_) - 1);
  std::erase_if(by_hash_, [&](const auto& each) {
    if (each.second->last_call >= oldest_kept) return false;
    dropped.push_back(each.second);
    return true;
  });
}

std::vector<std::shared_ptr<PlanCache::Entry>> PlanCache::entries() const {
  std::vector<std::pair<std::pair<int64_t, int64_t>, std::shared_ptr<Entry>>> ranked;
  {
    const auto lock = lock_bookkeeping();
    for (const auto& [hash, entry] : by_hash_) ranked.push_back({{-entry->last_call, entry->number}, entry});
  }
  std::ranges::sort(ranked);
  std::vector<std::shared_ptr<Entry>> sorted(ranked.size());
  std::ranges::transform(ranked, sorted.begin(), [](const auto& each) { return each.second; });
  return sorted;
}

}  // namespace wick::compiler
