#pragma once

#include "src/core/check.h"

namespace wick::jit {

/// Counts one level of a recursion for a scope, and throws past the limit.
class Nesting {
 public:
  Nesting(uint64_t& depth, uint64_t limit, const char* what) : depth_(depth) {
    require(depth < limit, "{} nest more than {} deep, which is the limit; flatten the model", what, limit);
    ++depth;
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  uint64_t& depth_;
};

}  // namespace wick::jit
