#include <wick/dispatch/rules.h>

#include "src/core/check.h"
#include "src/core/dim_order.h"
#include "src/core/new_tensor.h"

#include <algorithm>

namespace wick {

namespace {

ScalarType promote_by_rank(ArrayRef<const Tensor*> operands) {
  enum Rank : int8_t { kDimensioned, kZeroDim, kNumber };
  constexpr ScalarType kNone = ScalarType::Undefined;
  std::array by_rank{kNone, kNone, kNone};
  for (const Tensor* operand : operands) {
    ScalarType type = operand->scalar_type();
    Rank rank = operand->dim() > 0 ? kDimensioned : kZeroDim;
    if (operand->impl().wrapped_number) {
      rank = kNumber;
      if (type == kDouble) type = get_default_dtype();
      if (type == kComplexDouble) type = toComplexType(get_default_dtype());
    }
    by_rank[rank] = by_rank[rank] == kNone ? type : promote_types(by_rank[rank], type);
  }
  ScalarType result = kNone;
  for (const ScalarType type : by_rank) {
    if (type == kNone || (result != kNone && can_cast(type, result))) continue;
    // A complex operand of lower priority makes the result complex, but does not change its precision.
    result = isFloatingType(result) ? toComplexType(result) : type;
  }
  return result;
}

/// Whether `operand` is 0-dim or has the sizes and strides of `first`, so that the result can take the layout of
/// `first`.
bool follows(const TensorSpec& operand, const TensorSpec& first) {
  if (operand.sizes.size() != first.sizes.size()) return operand.sizes.empty();
  for (size_t dim = 0; dim < first.sizes.size(); ++dim) {
    if (operand.sizes[dim] != first.sizes[dim] || operand.strides[dim] != first.strides[dim]) return false;
  }
  return true;
}

[[gnu::noinline]] TensorSpec broadcast_spec(ArrayRef<const Tensor*> operands, ScalarType dtype) {
  Dims sizes;
  for (const Tensor* operand : operands) sizes = broadcast_sizes(sizes, operand->sizes());
  if (std::ranges::all_of(operands, [](const Tensor* operand) { return operand->is_contiguous(); })) {
    return TensorSpec::dense(sizes, dtype);
  }
  std::vector<Dims> strides;
  strides.reserve(operands.size());
  for (const Tensor* operand : operands) strides.push_back(broadcast_strides(operand->spec(), sizes));
  return dense_in_order(sizes, dims_by_stride(sizes, strides), dtype);
}

}  // namespace

ScalarType promoted_type(ArrayRef<const Tensor*> operands) {
  const ScalarType first = operands.front()->scalar_type();
  for (const Tensor* operand : operands) {
    if (operand->scalar_type() != first || operand->impl().wrapped_number) return promote_by_rank(operands);
  }
  return first;
}

Dims broadcast_sizes(IntArrayRef a, IntArrayRef b) {
  const IntArrayRef shorter = a.size() < b.size() ? a : b;
  Dims sizes = a.size() < b.size() ? b : a;
  int64_t* aligned = sizes.end() - shorter.size();
  for (size_t dim = 0; dim < shorter.size(); ++dim) {
    if (aligned[dim] == 1) aligned[dim] = shorter[dim];
    require(shorter[dim] == aligned[dim] || shorter[dim] == 1,
            "sizes {} and {} do not broadcast: {} and {} differ and neither is 1; reshape or expand one", a, b,
            aligned[dim], shorter[dim]);
  }
  return sizes;
}

TensorSpec pointwise_spec(ArrayRef<const Tensor*> operands, ScalarType dtype) {
  const detail::TensorImpl& first = operands.front()->impl();
  if (!first.is_contiguous() || first.numel() == 0) return broadcast_spec(operands, dtype);
  for (size_t i = 1; i < operands.size(); ++i) {
    if (!follows(operands[i]->spec(), first.spec())) return broadcast_spec(operands, dtype);
  }
  return {first.spec().sizes, first.spec().strides, dtype};
}

int64_t wrap_dim(int64_t dim, int64_t rank) {
  const int64_t range = std::max<int64_t>(rank, 1);
  require_as(Error::Kind::Index, dim >= -range && dim < range,
             "dimension {} is out of range for {} dimensions; use {} to {}", dim, rank, -range, range - 1);
  return dim < 0 ? dim + range : dim;
}

Dims wrap_dims(IntArrayRef dims, int64_t rank) {
  Dims wrapped;
  for (const int64_t dim : dims) {
    const int64_t position = wrap_dim(dim, rank);
    require(std::ranges::find(wrapped, position) == wrapped.end(), "dimension {} is repeated in {}; name each once",
            position, dims);
    wrapped.push_back(position);
  }
  return wrapped;
}

Tensor wrap_number(const Scalar& number) {
  Tensor wrapped = allocate_tensor({{}, {}, number.type()}, kCPU);
  wrapped.impl().wrapped_number = true;
  void* const element = wrapped.impl().data();
  if (number.isFloatingPoint()) {
    *static_cast<double*>(element) = number.toDouble();
  } else if (number.isComplex()) {
    *static_cast<std::complex<double>*>(element) = number.toComplexDouble();
  } else if (number.isBoolean()) {
    *static_cast<bool*>(element) = number.toBool();
  } else {
    *static_cast<int64_t*>(element) = number.toLong();
  }
  return wrapped;
}

}  // namespace wick
