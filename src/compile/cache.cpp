#include "src/compile/cache.h"

#include "src/compile/locks.h"

#include <algorithm>
#include <set>

namespace wick::compiler {
namespace {

// A run that has to recompute constants adds this much staleness, and any other run subtracts one. So an entry becomes
// too stale after eight such runs in a row, or eventually if more than one run in five is like that.
constexpr int kStalenessOfAChange = 4;
constexpr int kMostStaleness = 8 * kStalenessOfAChange;

}  // namespace

PlanCache::Entry::Entry(const Trace& trace, const Entry* earlier)
    : pattern(trace, earlier != nullptr ? &earlier->pattern : nullptr), is_variable(trace.buffer_count()) {
  const auto lock = lock_bookkeeping();
  if (earlier != nullptr) is_variable = earlier->is_variable;
}

bool PlanCache::Entry::is_stale() const { return staleness >= kMostStaleness; }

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

PlanCache::Entries PlanCache::candidates_for(const Trace& trace) const {
  Entries candidates;
  const auto lock = lock_bookkeeping();
  for (auto [each, end] = by_hash_.equal_range(trace.hash()); each != end; ++each) candidates.push_back(each->second);
  return candidates;
}

PlanCache::Entries PlanCache::relatives_of(const Trace& trace) const {
  Entries relatives = candidates_for(trace);
  std::erase_if(relatives, [&trace](const auto& entry) { return entry->pattern.structure != trace.structure(); });
  return relatives;
}

void PlanCache::add(size_t hash, std::shared_ptr<Entry> entry, const Entry* replaced) {
  // Evicted entries are destroyed after the lock is released.
  Entries dropped;
  const auto lock = lock_bookkeeping();
  by_hash_.emplace(hash, std::move(entry));
  std::set<int64_t, std::greater<>> calls;
  for (const auto& each : by_hash_) {
    if (each.second.get() != replaced) calls.insert(each.second->last_call);
  }
  const int64_t oldest_kept = *std::next(calls.begin(), static_cast<ptrdiff_t>(std::min(calls.size(), capacity_)) - 1);
  std::erase_if(by_hash_, [&](const auto& each) {
    if (each.second->last_call >= oldest_kept && each.second.get() != replaced) return false;
    dropped.push_back(each.second);
    return true;
  });
}

PlanCache::Entries PlanCache::entries() const {
  std::vector<std::pair<std::pair<int64_t, int64_t>, std::shared_ptr<Entry>>> ranked;
  {
    const auto lock = lock_bookkeeping();
    for (const auto& [hash, entry] : by_hash_) ranked.push_back({{-entry->last_call, entry->number}, entry});
  }
  std::ranges::sort(ranked);
  Entries sorted(ranked.size());
  std::ranges::transform(ranked, sorted.begin(), [](const auto& each) { return each.second; });
  return sorted;
}

}  // namespace wick::compiler
