#pragma once

#include <cuda_fp16.h>
#include <wick/tensor.h>

#include "kernels/common/cast.h"
#include "src/core/visit_dtype.h"

// Note [Storage types]: a kernel is compiled once for each type that it computes in. It can load and store a few
// dtypes, and chooses among them at run time. Every thread takes the same branch, so that costs little, and far fewer
// kernels are compiled than with one for each combination of dtypes.

namespace wick::gpu {

/// `cast`, with the GPU's own instructions for float16.
template <class To, class From>
__device__ To convert(From value) {
  if constexpr (std::is_same_v<From, Half>) {
    return convert<To>(__half2float(__half_raw{value.x}));
  } else if constexpr (std::is_same_v<To, Half>) {
    return detail::bit_cast<Half>(static_cast<__half_raw>(__float2half_rn(cast<float>(value))).x);
  } else {
    return cast<To>(value);
  }
}

/// The element types that a kernel can load into values of type `T`, and store from them. See Note [Storage types].
template <class T, class Stored, class... Others>
struct StorageTypes {
  using Value = T;

  static bool has(ScalarType dtype) {
    return dtype == kScalarTypeOf<Stored> || ((dtype == kScalarTypeOf<Others>) || ...);
  }

  /// The tensor if it has one of these dtypes or is undefined, and otherwise a copy of dtype `T`.
  static Tensor accept(const Tensor& tensor) {
    return !tensor.defined() || has(tensor.scalar_type()) ? tensor : tensor.to(kScalarTypeOf<T>);
  }

  /// Calls `visit` with `data` as a pointer to the elements of `dtype`.
  template <class Visit>
  static __device__ __forceinline__ void with_pointer(void* data, ScalarType dtype, const Visit& visit) {
    if constexpr (sizeof...(Others) > 0) {
      if (dtype != kScalarTypeOf<Stored>) return StorageTypes<T, Others...>::with_pointer(data, dtype, visit);
    }
    visit(static_cast<Stored*>(data));
  }
};

template <class T>
using Only = StorageTypes<T, T>;
/// The floating dtypes that are computed in `T`.
template <class T>
using Reals = std::conditional_t<std::is_same_v<T, float>, StorageTypes<float, float, Half, BFloat16>, Only<double>>;
using Integers = StorageTypes<int64_t, int64_t, int32_t, int16_t, int8_t, uint8_t, bool>;
template <class T>
using AnyDtype = StorageTypes<T, float, Half, BFloat16, double, int64_t, int32_t, int16_t, int8_t, uint8_t, bool>;

/// Calls `visitor.template operator()<F>()` with whichever of `Reals` and `Integers` holds the dtype exactly.
template <class Visitor>
void visit_storage_types(ScalarType dtype, const Visitor& visitor) {
  if (isIntegralType(dtype, /*include_bool=*/true)) return visitor.template operator()<Integers>();
  visit_widened(dtype, [&]<class T> { visitor.template operator()<Reals<T>>(); });
}

/// A thread handles this many elements at a time: for float32, the 16 bytes of the widest load.
inline constexpr int kLanes = 4;

template <class T>
struct alignas(sizeof(T) < 4 ? kLanes * sizeof(T) : 16) Lanes {
  __device__ T& operator[](int lane) { return values[lane]; }
  __device__ T operator[](int lane) const { return values[lane]; }

  T values[kLanes];
};

/// Calls `visit(lane)` for the first `count` lanes. It is unrolled, so that `Lanes` stay in registers.
template <class Visit>
__device__ __forceinline__ void for_each_lane(int count, const Visit& visit) {
#pragma unroll
  for (int lane = 0; lane < kLanes; ++lane) {
    if (lane < count) visit(lane);
  }
}

/// Up to `kLanes` elements of one tensor.
struct Run {
  int64_t offset;
  int64_t step;
  int count;
};

/// A tensor's elements as a kernel sees them, by their offsets from the first one.
template <class F>
class Operand {
 public:
  using Value = typename F::Value;

  Operand() = default;

  /// Every element of an undefined tensor reads as `otherwise`, and of a 0-dim CPU tensor as its one value.
  explicit Operand(const Tensor& tensor, Value otherwise = 0) : constant_(otherwise) {
    if (!tensor.defined()) return;
    dtype_ = tensor.scalar_type();
    if (tensor.is_cpu()) {
      constant_ = visit_dtype(dtype_, [&tensor]<class T> { return cast<Value>(*tensor.data_ptr<T>()); });
    } else {
      if (!F::has(dtype_)) reject_dtype(dtype_);
      data_ = tensor.data_ptr();
    }
  }

  __device__ bool has_memory() const { return data_ != nullptr; }

  __device__ __forceinline__ Value get(int64_t offset) const {
    Value value = constant_;
    if (has_memory()) F::with_pointer(data_, dtype_, [&](const auto* data) { value = convert<Value>(data[offset]); });
    return value;
  }

  __device__ __forceinline__ void set(int64_t offset, Value value) const {
    F::with_pointer(data_, dtype_, [&]<class T>(T* data) { data[offset] = convert<T>(value); });
  }

  /// The lanes beyond the end of the run hold arbitrary values.
  __device__ __forceinline__ Lanes<Value> load(Run run) const {
    Lanes<Value> lanes{{constant_, constant_, constant_, constant_}};
    if (!has_memory()) return lanes;
    F::with_pointer(data_, dtype_, [&]<class T>(const T* data) {
      data += run.offset;
      if (is_vector(data, run)) {
        const Lanes<T> stored = *reinterpret_cast<const Lanes<T>*>(data);
        for_each_lane(kLanes, [&](int lane) { lanes[lane] = convert<Value>(stored[lane]); });
      } else {
        for_each_lane(run.count, [&](int lane) { lanes[lane] = convert<Value>(data[lane * run.step]); });
      }
    });
    return lanes;
  }

  /// Sets each element of the run to `value_of(lane)`.
  template <class ValueOf>
  __device__ __forceinline__ void store(Run run, const ValueOf& value_of) const {
    Lanes<Value> lanes;
    for_each_lane(kLanes, [&](int lane) { lanes[lane] = value_of(lane); });
    F::with_pointer(data_, dtype_, [&]<class T>(T* data) {
      data += run.offset;
      Lanes<T> stored;
      for_each_lane(kLanes, [&](int lane) { stored[lane] = convert<T>(lanes[lane]); });
      if (is_vector(data, run)) {
        *reinterpret_cast<Lanes<T>*>(data) = stored;
      } else {
        for_each_lane(run.count, [&](int lane) { data[lane * run.step] = stored[lane]; });
      }
    });
  }

 private:
  /// Allocations are aligned, but views and their rows need not be.
  template <class T>
  static __device__ bool is_vector(const T* first, Run run) {
    return run.step == 1 && run.count == kLanes && reinterpret_cast<uintptr_t>(first) % alignof(Lanes<T>) == 0;
  }

  void* data_ = nullptr;
  Value constant_ = 0;
  ScalarType dtype_ = ScalarType::Undefined;
};

/// The same for a tensor of one dimension, by index.
template <class F>
class Vector {
 public:
  using Value = typename F::Value;

  explicit Vector(const Tensor& tensor, Value otherwise = 0)
      : elements_(tensor, otherwise), stride_(tensor.defined() ? tensor.stride(0) : 0) {}

  __device__ bool has_memory() const { return elements_.has_memory(); }
  __device__ Value operator[](int64_t index) const { return elements_.get(index * stride_); }
  __device__ void set(int64_t index, Value value) const { elements_.set(index * stride_, value); }

 private:
  Operand<F> elements_;
  int64_t stride_;
};

}  // namespace wick::gpu
