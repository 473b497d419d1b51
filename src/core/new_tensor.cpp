#include "src/core/new_tensor.h"

#include "src/core/arithmetic.h"
#include "src/core/check.h"
#include "src/core/dim_order.h"

namespace wick {

size_t storage_bytes(const TensorSpec& spec) {
  require(DtypeSet::all().contains(spec.dtype), "the dtype is undefined; name one, such as kFloat");
  require(spec.offset >= 0, "the storage offset {} is negative; use 0 or more", spec.offset);
  const int64_t count = row_major_count(spec);
  const int64_t extent = count > 0 ? count : spec.extent();
  if (extent == 0) return 0;
  return checked_mul(checked_add(spec.offset, extent), static_cast<int64_t>(elementSize(spec.dtype)));
}

Tensor tensor_on(Storage storage, const TensorSpec& spec) {
  return Tensor(detail::Ref(new detail::TensorImpl(std::move(storage), spec)));
}

// Nearly every call of an operator runs one of the next two functions, and g++ inlines little in a unit this large.
// `flatten` stops only at `noinline`, which the slow paths below them therefore have.

[[gnu::flatten]] Tensor allocate_tensor(const TensorSpec& spec, Device device) {
  return tensor_on(Storage(storage_bytes(spec), device), spec);
}

[[gnu::flatten]] Tensor alias_of(const Tensor& tensor, const TensorSpec& spec) {
  Tensor alias = tensor_on(tensor.storage(), spec);
  alias.impl().private_version = tensor.impl().private_version;
  return alias;
}

void resize_tensor(const Tensor& tensor, const TensorSpec& layout) {
  const TensorSpec resized{layout.sizes, layout.strides, tensor.scalar_type(), tensor.storage_offset()};
  tensor.storage().reserve(storage_bytes(resized));
  tensor.impl().rebind(tensor.storage(), resized);
}

}  // namespace wick
