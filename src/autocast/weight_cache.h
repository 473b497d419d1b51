#pragma once

#include <wick/tensor.h>

#include <unordered_map>

namespace wick::autocast {

/// Converts each weight once, however often it is used. Of the caches that a thread has, the oldest serves it.
class WeightCache {
 public:
  WeightCache();
  WeightCache(const WeightCache&) = delete;
  WeightCache& operator=(const WeightCache&) = delete;
  ~WeightCache();

  class Fresh;

  /// Null if the thread has none.
  static WeightCache* outermost();

  /// `tensor.to(dtype)`, or an earlier result of that which is still right.
  Tensor convert(const Tensor& tensor, ScalarType dtype);
  void clear() { entries_.clear(); }

 private:
  /// Whatever could make a copy wrong changes one of these.
  struct Stamp {
    friend bool operator==(const Stamp&, const Stamp&) = default;

    uint32_t changes;
    uint32_t writes;
    uint32_t writes_to_copy;
    ScalarType dtype;
    bool grad_mode;
  };

  struct Entry {
    Stamp stamp_for(ScalarType dtype) const;

    Tensor weight;
    Tensor copy;
    Stamp stamp;
  };

  std::unordered_map<const detail::TensorImpl*, Entry> entries_;
};

/// Puts an empty cache in the place of the thread's for a scope, as a trace must see each conversion that it depends
/// on.
class WeightCache::Fresh {
 public:
  Fresh();
  Fresh(const Fresh&) = delete;
  Fresh& operator=(const Fresh&) = delete;
  ~Fresh();

 private:
  WeightCache* outer_;
  optional<WeightCache> own_;
};

}  // namespace wick::autocast
