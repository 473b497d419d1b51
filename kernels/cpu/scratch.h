#pragma once

#include <wick/core/storage.h>

#include "src/core/arithmetic.h"

namespace wick::cpu {

/// A kernel's uninitialised working memory, from the caching allocator. It is aligned to a cache line.
template <class T>
class Scratch {
 public:
  explicit Scratch(int64_t count) : storage_(static_cast<size_t>(checked_mul(count, sizeof(T))), kCPU) {}

  T* data() const { return static_cast<T*>(storage_.impl().data); }
  T& operator[](int64_t position) const { return data()[position]; }

 private:
  Storage storage_;
};

}  // namespace wick::cpu
