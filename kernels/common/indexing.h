#pragma once

#include <wick/dispatch/op.h>
#include <wick/ops/index.h>

#include "src/core/visit_dtype.h"

// The indexing primitives, written once for every device. Each call is reduced to two tensors. `places` is a view of
// the elements that would be selected if every index were 0. `offsets` is int64 and broadcasts to it, and says how many
// elements beyond its place each selected element lies.

namespace wick {

/// A dimension that is being indexed.
struct IndexedAxis {
  int64_t dim;
  int64_t size;
  int64_t stride;
  /// Whether a negative index counts from the end.
  bool wraps;
};

/// The three loops that a device provides, and the primitives that are built on them.
struct IndexingLoops {
  /// Adds index * stride to each offset, to which `index` broadcasts. It reports an index that is out of range.
  void (*add_offsets)(const Tensor& offsets, const Tensor& index, const IndexedAxis& axis);
  void (*take)(const Tensor& out, const Tensor& places, const Tensor& offsets);
  /// Writes `values`, which has the sizes of `places`, to the selected elements and touches no others. Two values can
  /// go to the same element only along a dimension in which the stride of `places` is 0. `offsets` is contiguous. Where
  /// many floats go to one element, they are accumulated in a wider type, so that small ones are not lost.
  void (*put)(const Tensor& places, const Tensor& offsets, const Tensor& values, ops::Put how);
  /// Whether all of a contiguous int64 index lie in [0, size). It is null if asking would make the host wait.
  bool (*is_within)(const Tensor& index, int64_t size) = nullptr;
  /// `add_offsets` for offsets that are still unwritten, which saves a pass to zero them. It may be null.
  void (*set_offsets)(const Tensor& offsets, const Tensor& index, const IndexedAxis& axis) = nullptr;

  void gather(const Tensor& out, const Tensor& self, int64_t dim, const Tensor& index) const;
  void scatter(const Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, const Tensor& values,
               ops::Put how) const;
  void index(const Tensor& out, const Tensor& self, int64_t dim, TensorList indices, bool wraps) const;
  void index_put(const Tensor& out, const Tensor& self, int64_t dim, TensorList indices, bool wraps,
                 const Tensor& values, ops::Put how) const;
};

template <const IndexingLoops& kDevice>
struct IndexingKernels {
  static void gather(const Tensor& out, const Tensor& self, int64_t dim, const Tensor& index) {
    kDevice.gather(out, self, dim, index);
  }

  static void scatter(const Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, const Tensor& values,
                      ops::Put how) {
    kDevice.scatter(out, self, dim, index, values, how);
  }

  static void index(const Tensor& out, const Tensor& self, int64_t dim, TensorList indices, bool wraps) {
    kDevice.index(out, self, dim, indices, wraps);
  }

  static void index_put(const Tensor& out, const Tensor& self, int64_t dim, TensorList indices, bool wraps,
                        const Tensor& values, ops::Put how) {
    kDevice.index_put(out, self, dim, indices, wraps, values, how);
  }

  static void embedding(const Tensor& out, const Tensor& weight, const Tensor& indices, int64_t /*padding_idx*/,
                        bool /*scale_grad_by_freq*/) {
    kDevice.index(out, weight, 0, indices, false);
  }
};

/// Calls `visitor.template operator()<T>()` with the unsigned integer that is as large as an element.
template <class Visitor>
void visit_element_size(const Tensor& tensor, const Visitor& visitor) {
  switch (tensor.element_size()) {
    case 1:
      return visitor.template operator()<uint8_t>();
    case 2:
      return visitor.template operator()<uint16_t>();
    case 4:
      return visitor.template operator()<uint32_t>();
    case 8:
      return visitor.template operator()<uint64_t>();
    default:
      reject_dtype(tensor.scalar_type());
  }
}

}  // namespace wick
