#pragma once

#include <wick/tensor.h>

#include "src/core/check.h"

namespace wick::data {

/// `examples[index]`, where a huge index does not wrap around to count from the end.
inline Tensor example_at(const char* dataset, const Tensor& examples, size_t index) {
  check(index < static_cast<size_t>(examples.size(0)), dataset,
        "there is no example {} among {}; use an index below size()", index, examples.size(0));
  return examples[static_cast<int64_t>(index)];
}

}  // namespace wick::data
