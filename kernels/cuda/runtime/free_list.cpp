#include "kernels/cuda/runtime/free_list.h"

namespace wick::gpu {

void FreeList::give(Extent extent) {
  auto next = by_end_.lower_bound(extent.data);
  if (next != by_end_.end() && next->first == extent.data) {
    const auto previous = next++;
    if (const Extent before = *previous->second; before.region == extent.region) {
      extent = {before.data, before.size + extent.size, extent.region};
      erase(previous);
    }
  }
  if (next != by_end_.end() && next->second->data == extent.end() && next->second->region == extent.region)
    return move_start(next, extent.data);
  by_end_.emplace_hint(next, extent.end(), by_size_.insert(extent).first);
}

std::optional<Extent> FreeList::take(size_t size) {
  const auto found = by_size_.lower_bound(size);
  if (found == by_size_.end()) return std::nullopt;
  const Extent taken{found->data, size, found->region};
  move_start(by_end_.find(found->end()), taken.end());
  return taken;
}

bool FreeList::take_exactly(Extent wanted) {
  const auto entry = by_end_.lower_bound(wanted.end());
  if (entry == by_end_.end()) return false;
  const Extent around = *entry->second;
  if (around.region != wanted.region || around.data > wanted.data) return false;
  move_start(entry, wanted.end());
  if (around.data < wanted.data) give({around.data, static_cast<size_t>(wanted.data - around.data), around.region});
  return true;
}

size_t FreeList::size_before(char* address, const char* region) const {
  const auto entry = by_end_.find(address);
  return entry != by_end_.end() && entry->second->region == region ? entry->second->size : 0;
}

void FreeList::move_start(Index::iterator entry, char* data) {
  if (data == entry->first) return erase(entry);
  auto node = by_size_.extract(entry->second);
  node.value().data = data;
  node.value().size = entry->first - data;
  entry->second = by_size_.insert(std::move(node)).position;
}

void FreeList::erase(Index::iterator entry) {
  by_size_.erase(entry->second);
  by_end_.erase(entry);
}

}  // namespace wick::gpu
