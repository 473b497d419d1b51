#pragma once

#include <wick/dispatch/rules.h>

namespace wick {

/// A contiguous tensor as [outer, length, inner], of which the middle dimension is scanned.
struct ScanShape {
  ScanShape(const Tensor& tensor, int64_t dim) {
    const int64_t axis = wrap_dim(dim, tensor.dim());
    for (int64_t other = 0; other < tensor.dim(); ++other)
      (other < axis ? outer : other == axis ? length : inner) *= tensor.size(other);
  }

  int64_t outer = 1;
  int64_t length = 1;
  int64_t inner = 1;
};

/// The input of a scan, contiguous and of the output's dtype. If that takes a copy, the copy is made in the output,
/// which is then scanned in place.
inline Tensor scan_input(const Tensor& out, const Tensor& self) {
  // The dispatcher has already bumped the version counter, and writing through data() does not bump it again.
  return self.scalar_type() == out.scalar_type() && self.is_contiguous() ? self : out.data().copy_(self);
}

}  // namespace wick
