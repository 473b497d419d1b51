#pragma once

#include <wick/tensor.h>

// Sharing tensors with other libraries, without a copy. To look inside this type, include DLPack's own
// <dlpack/dlpack.h>.

struct DLManagedTensor;

namespace wick {

/// The result keeps the elements alive until its `deleter` is called.
WICK_API DLManagedTensor* toDLPack(const Tensor& tensor);

/// The tensor owns `source`, and calls its `deleter` at the end. If this throws, the caller still owns it.
WICK_API Tensor fromDLPack(DLManagedTensor* source);

}  // namespace wick
