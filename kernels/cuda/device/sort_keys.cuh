#pragma once

#include "kernels/common/ordering.h"
#include "kernels/cuda/device/operand.cuh"

namespace wick::gpu {

/// The rows of a contiguous tensor of any dtype, as keys of the elements' own width that ascend in the wanted order. It
/// is a source for `merge_sort`.
class SortKeys {
 public:
  SortKeys(const Tensor& rows, bool descending)
      : data_(rows.data_ptr()),
        length_(rows.size(-1)),
        bits_(8 * static_cast<int>(rows.element_size())),
        flip_(descending ? ~uint64_t{0} >> (64 - bits_) : 0),
        dtype_(rows.scalar_type()) {
    if (!Elements::has(dtype_)) reject_dtype(dtype_);
  }

  constexpr int64_t length() const { return length_; }
  constexpr int bits() const { return bits_; }

  /// Calls `visit(key, column)` for every `step`-th column in [first, last).
  template <class Visit>
  __device__ __forceinline__ void for_each(int64_t row, int64_t first, int64_t last, int step,
                                           const Visit& visit) const {
    Elements::with_pointer(data_, dtype_, [&]<class T>(const T* data) {
      data += row * length_;
      // A thread loads several elements before it uses any, so that it waits for memory once for all of them.
#pragma unroll 1
      for (int64_t column = first; column < last; column += int64_t{kLanes} * step) {
        Lanes<T> values;
        for_each_lane(kLanes, [&](int lane) { values[lane] = data[std::min(column + (lane * step), last - 1)]; });
        for_each_lane(kLanes, [&](int lane) {
          if (column + (lane * step) < last) visit(sort_key(values[lane]) ^ flip_, column + (lane * step));
        });
      }
    });
  }

  __device__ uint64_t key(int64_t row, int64_t column) const {
    uint64_t key = 0;
    Elements::with_pointer(data_, dtype_, [&](const auto* data) { key = sort_key(data[(row * length_) + column]); });
    return key ^ flip_;
  }

  static __device__ int64_t index(int64_t /*row*/, int64_t column) { return column; }

  /// Copies an element to an array of its dtype. A key would lose the sign of a zero and the bits of a NaN.
  __device__ void copy(int64_t row, int64_t column, void* out, int64_t offset) const {
    Elements::with_pointer(
        data_, dtype_, [&]<class T>(const T* data) { static_cast<T*>(out)[offset] = data[(row * length_) + column]; });
  }

 private:
  using Elements = AnyDtype<uint64_t>;

  void* data_;
  int64_t length_;
  int bits_;
  uint64_t flip_;
  ScalarType dtype_;
};

}  // namespace wick::gpu
