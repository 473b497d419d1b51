// The tensor methods that deal with memory which a GPU's streams may be using.

#include <wick/ops/copy.h>

#include "src/core/check.h"
#include "src/core/deferral.h"
#include "src/core/new_tensor.h"
#include "src/cuda/accelerator.h"
#include "src/ops/define.h"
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

bool Tensor::is_pinned(optional<Device> device) const {
  const detail::Accelerator* backend = detail::cuda_backend_if_loaded();
  return is_cpu() && (!device || device->is_cuda()) && backend != nullptr && backend->is_pinned(storage().impl().data);
}

WICK_COMPOSITE(pin_memory, (const Tensor& self, optional<Device> device) -> Tensor) {
  require(!device || device->is_cuda(), "memory can be pinned only for a GPU, not for {}; leave the device out",
          device.value_or(kCPU));
  require(self.is_cpu(), "the tensor is on {}, and only host memory can be pinned; call .cpu() first", self.device());
  return self.is_pinned() ? self : pinned_copy(self);
}

WICK_COMPOSITE_METHOD(record_stream, (const Tensor& self, wick::cuda::Stream stream) -> void) {
  require(self.is_cuda() || self.is_pinned(),
          "the tensor is on {} and not pinned, so no stream can use it; move or pin it", self.device());
  deferral::await(self.storage(), Access::Write, {deferral::Cause::Kind::ChangesSetting, "record_stream"});
  // If the memory belongs to a compiled graph, that graph must release it to the allocator and not reuse it.
  if (const auto& backing = self.storage().impl().backing) backing->exposure = detail::StorageImpl::Exposure::Read;
  detail::cuda_backend().note_use(self.storage().impl().data, self.device(), {stream.device_index(), stream.id()});
}

Tensor Tensor::pin_memory(optional<Device> device) const { return wick::pin_memory(*this, device); }

}  // namespace wick
