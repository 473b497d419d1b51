#include "src/autocast/weight_cache.h"

#include <wick/core/grad_mode.h>

#include "src/core/new_tensor.h"
#include "src/dispatch/modes.h"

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

WeightCache::EmptyScope::EmptyScope() : outer_(std::exchange(oldest, nullptr)) {
  if (outer_ != nullptr) own_.emplace();
}

WeightCache::EmptyScope::~EmptyScope() { oldest = outer_; }

WeightCache* WeightCache::outermost() { return oldest; }

bool WeightCache::Entry::is_current(ScalarType dtype) const {
  const TensorSpec& now = weight.spec();
  return stamp == weight.storage().impl().stamp() && copy.scalar_type() == dtype && now.dtype == spec.dtype &&
         now.offset == spec.offset && now.same_layout(spec);
}

/// Drops the weights that only the cache still holds. It checks rarely enough to cost less than the conversions do.
void WeightCache::drop_abandoned(size_t new_bytes) {
  bytes_since_drop_ += sizeof(Entry) + new_bytes;
  if (bytes_since_drop_ < entries_.size() * sizeof(Entry) / 2) return;
  std::erase_if(entries_, [](const auto& each) { return each.first->use_count() == 1; });
  bytes_since_drop_ = 0;
}

Tensor WeightCache::convert(const Tensor& tensor, ScalarType dtype) {
  const bool hides_writes = tensor.storage().impl().exposure == detail::StorageImpl::Exposure::Write;
  if (!tensor.requires_grad() || !tensor.is_leaf() || hides_writes) return tensor.to(dtype);

  if (!entries_.contains(&tensor.impl())) drop_abandoned(tensor.nbytes());
  Entry& entry = entries_.try_emplace(&tensor.impl(), Entry{.weight = tensor}).first->second;
  if (!entry.is_current(dtype)) {
    entry = {tensor, tensor.spec(), tensor.storage().impl().stamp(), tensor.detach().to(dtype)};
  }
  // Each use gets its own autograd edge to the weight, so that the uses' gradients are summed in the weight's dtype.
  Tensor use = alias_of(entry.copy, entry.copy.spec());
  if (GradMode::is_enabled()) autograd::forward_gradient(use, tensor);
  return use;
}

}  // namespace wick::autocast
