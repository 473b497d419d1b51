#pragma once

#include <wick/tensor.h>

#include "src/core/visit_dtype.h"

namespace wick {

/// The mean over `dims`, which are kept, in the dtype in which `self` is computed.
inline Tensor wide_mean(const Tensor& self, IntArrayRef dims) {
  return self.mean(dims, true, widened(self.scalar_type()));
}

/// The deviations of the elements from that mean. The mean is rounded, which matters when it is much larger than the
/// deviations, so their own mean is subtracted from them as well.
inline Tensor centred(const Tensor& self, IntArrayRef dims) {
  const Tensor deviations = self.sub(wide_mean(self.detach(), dims));
  return deviations.sub_(deviations.mean(dims, true));
}

}  // namespace wick
