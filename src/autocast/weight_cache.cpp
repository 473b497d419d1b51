#include "src/autocast/weight_cache.h"

#include <wick/core/grad_mode.h>

#include <utility>

namespace wick::autocast {
namespace {

constinit thread_local WeightCache* oldest = nullptr;

}  // namespace

WeightCache::WeightCache() {
  if (oldest == nullptr) oldest = this;
}

WeightCache::~WeightCache() {
  if (oldest == this) oldest = nullptr;
}

WeightCache::Fresh::Fresh() : outer_(std::exchange(oldest, nullptr)) {
  if (outer_ != nullptr) own_.emplace();
}

WeightCache::Fresh::~Fresh() { oldest = outer_; }

WeightCache* WeightCache::outermost() { return oldest; }

WeightCache::Stamp WeightCache::Entry::stamp_for(ScalarType dtype) const {
  return {weight.impl().changes, weight.storage().impl().writes, copy.storage().impl().writes, dtype,
          GradMode::is_enabled()};
}

Tensor WeightCache::convert(const Tensor& tensor, ScalarType dtype) {
  // Writes to borrowed memory are not counted.
  const bool is_weight = tensor.requires_grad() && tensor.is_leaf() && !tensor.storage().is_borrowed();
  if (!is_weight) return tensor.to(dtype);

  const auto found = entries_.find(&tensor.impl());
  if (found == entries_.end()) {
    std::erase_if(entries_, [](const auto& each) { return each.first->use_count() == 1; });
  } else if (found->second.stamp == found->second.stamp_for(dtype)) {
    return found->second.copy;
  }
  entries_.erase(&tensor.impl());
  Entry& entry = entries_.emplace(&tensor.impl(), Entry{tensor, tensor.to(dtype), {}}).first->second;
  entry.stamp = entry.stamp_for(dtype);
  return entry.copy;
}

}  // namespace wick::autocast
