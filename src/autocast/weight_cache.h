#pragma once

#include <wick/tensor.h>

#include <unordered_map>

namespace wick::autocast {

/// Converts each weight once, however often it is used. If caches are nested on a thread, the outermost one is used.
class WeightCache {
 public:
  WeightCache();
  WeightCache(const WeightCache&) = delete;
  WeightCache& operator=(const WeightCache&) = delete;
  ~WeightCache();

  class EmptyScope;

  /// Null if the thread has none.
  static WeightCache* outermost();

  /// Whether the tensor is a weight whose changes the cache would notice.
  static bool may_keep(const Tensor& tensor);
  bool holds(const Tensor& weight, ScalarType dtype) const;

  /// `weight.detach().to(dtype)`, which the caller may pass as `made` if it has it. The result may be an earlier one,
  /// so nothing may write to it.
  Tensor convert(const Tensor& weight, ScalarType dtype, const Tensor& made);
  void clear() { entries_.clear(); }

 private:
  struct Entry {
    /// Whether the copy is still what converting the weight would give.
    bool is_current(ScalarType dtype) const;

    Tensor weight;
    TensorSpec spec{};
    uint64_t stamp = 0;
    Tensor copy{};
  };

  void drop_abandoned(size_t new_bytes);

  std::unordered_map<const detail::TensorImpl*, Entry> entries_;
  size_t bytes_since_drop_ = 0;
};

/// Puts an empty cache in the place of the thread's for a scope, so that each call of a compiled function makes the
/// same conversions, and keeps none of them.
class WeightCache::EmptyScope {
 public:
  EmptyScope();
  EmptyScope(const EmptyScope&) = delete;
  EmptyScope& operator=(const EmptyScope&) = delete;
  ~EmptyScope();

 private:
  WeightCache* outer_;
  optional<WeightCache> own_;
};

}  // namespace wick::autocast
