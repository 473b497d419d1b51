// The tensor methods that deal with memory which a GPU's streams may be using.

#include <wick/ops/copy.h>

#include "src/core/check.h"
#include "src/core/deferral.h"
#include "src/core/new_tensor.h"
#include "src/cuda/accelerator.h"
#include "src/ops/factory.h"

#include <algorithm>

namespace wick {

Tensor pinned_copy(const Tensor& source, bool non_blocking) {
  detail::Accelerator& backend = detail::cuda_backend();
  const TensorSpec layout = source.spec().dense_like(source.scalar_type());
  const size_t nbytes = storage_bytes(layout);
  const Storage pinned(backend.allocate_pinned(std::max<size_t>(nbytes, 1)), nbytes, kCPU,
                       [&backend](void* data) { backend.release_pinned(data); });
  return tensor_on(pinned, layout).copy_(source, non_blocking);
}

bool Tensor::is_pinned() const {
  const detail::Accelerator* backend = detail::cuda_backend_if_loaded();
  return is_cpu() && backend != nullptr && backend->is_pinned(storage().impl().data);
}

Tensor Tensor::pin_memory() const {
  return in_name_of("pin_memory", [&] {
    require(is_cpu(), "the tensor is on {}, and only host memory can be pinned; call .cpu() first", device());
    return is_pinned() ? *this : pinned_copy(*this);
  });
}

void Tensor::record_stream(wick::cuda::Stream stream) const {
  in_name_of("record_stream", [&] {
    require(is_cuda() || is_pinned(), "the tensor is on {} and not pinned, so no stream can use it; move or pin it",
            device());
    deferral::await(storage(), Access::Write, {deferral::Cause::Kind::ChangesSetting, "record_stream"});
    // A compiled graph that has lent the memory must give it back to the allocator, and not write to it again.
    if (const auto& backing = storage().impl().backing) backing->exposure = detail::StorageImpl::Exposure::Read;
    detail::cuda_backend().note_use(storage().impl().data, device(), {stream.device_index(), stream.id()});
  });
}

Tensor pin_memory(const Tensor& self) { return self.pin_memory(); }

}  // namespace wick
