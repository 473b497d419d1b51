#include "src/autocast/weight_cache.h"

#include <utility>

namespace wick::autocast {
namespace {

constinit thread_local WeightCache* oldest = nullptr;
/// The cache of an `EmptyScope`. It is kept apart, since the oldest cache may end within that scope.
constinit thread_local WeightCache* stand_in = nullptr;

}  // namespace

WeightCache::WeightCache() {
  if (oldest == nullptr) oldest = this;
}

WeightCache::~WeightCache() {
  if (oldest == this) oldest = nullptr;
}

WeightCache::EmptyScope::EmptyScope() : outer_(stand_in) {
  if (outermost() != nullptr) stand_in = &own_.emplace();
}

WeightCache::EmptyScope::~EmptyScope() { stand_in = outer_; }

WeightCache* WeightCache::outermost() { return stand_in != nullptr ? stand_in : oldest; }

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

bool WeightCache::may_keep(const Tensor& tensor) {
  const bool hides_writes = tensor.storage().impl().exposure == detail::StorageImpl::Exposure::Write;
  return tensor.requires_grad() && tensor.is_leaf() && !hides_writes;
}

bool WeightCache::holds(const Tensor& weight, ScalarType dtype) const {
  const auto found = entries_.find(&weight.impl());
  return found != entries_.end() && found->second.is_current(dtype);
}

Tensor WeightCache::convert(const Tensor& weight, ScalarType dtype, const Tensor& made) {
  if (!entries_.contains(&weight.impl())) drop_abandoned(weight.nbytes());
  Entry& entry = entries_.try_emplace(&weight.impl(), Entry{.weight = weight}).first->second;
  if (!entry.is_current(dtype)) {
    entry = {weight, weight.spec(), weight.storage().impl().stamp(), made.defined() ? made : weight.detach().to(dtype)};
  }
  return entry.copy;
}

}  // namespace wick::autocast
