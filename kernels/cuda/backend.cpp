#include "kernels/cuda/kernels.h"
#include "kernels/cuda/nccl/communicator.h"
#include "kernels/cuda/nvidia_libraries.h"
#include "kernels/cuda/runtime/block_pool.h"
#include "kernels/cuda/runtime/transfer.h"
#include "src/dispatch/cuda_module.h"

namespace wick::gpu {
namespace {

BlockPool& pool_of(Device place) { return place.is_cpu() ? pinned_pool() : device_pool(place.index()); }

class CudaBackend final : public detail::Accelerator {
 public:
  std::string name() const override { return "cuda"; }

  int device_count() const override { return gpu::device_count(); }
  DeviceIndex current_device() const override { return gpu::current_device(); }
  void set_device(DeviceIndex device) override { gpu::set_device(device); }
  void restore_device(DeviceIndex device) noexcept override { gpu::restore_device(device); }
  void synchronize(DeviceIndex device) override { gpu::synchronize(device); }

  StreamId next_side_stream(DeviceIndex device) override { return gpu::next_side_stream(device); }
  StreamId current_stream(DeviceIndex device) const override { return gpu::current_stream(device); }
  void set_current_stream(StreamId stream) override { gpu::set_current_stream(stream); }
  void* native_handle(StreamId stream) const override { return handle_of(stream); }
  bool is_done(StreamId stream) const override { return gpu::is_done(stream); }
  void synchronize_stream(StreamId stream) override { gpu::synchronize(stream); }
  std::unique_ptr<detail::DeviceEvent> record_event(StreamId stream, bool timed) override {
    return std::make_unique<Event>(stream, timed);
  }

  void* allocate(size_t nbytes, DeviceIndex device) override { return device_pool(device).allocate(nbytes); }
  void release(void* data, size_t /*nbytes*/, DeviceIndex device) noexcept override {
    device_pool(device).release(data);
  }
  void* allocate_pinned(size_t nbytes) override { return pinned_pool().allocate(nbytes); }
  void release_pinned(void* data) noexcept override { pinned_pool().release(data); }
  bool is_pinned(const void* data) const override { return pinned_pool().contains(data); }

  Device locate(const void* data, Device named) const override { return device_holding(data, named); }

  void copy(void* to, Device to_device, const void* from, Device from_device, size_t nbytes,
            bool non_blocking) override {
    transfer(to, to_device, from, from_device, nbytes, non_blocking);
  }

  void note_use(const void* data, Device where, StreamId stream) override { pool_of(where).note_use(data, stream); }
  cuda::MemoryStats memory_stats(DeviceIndex device) const override { return device_pool(device).stats(); }
  void reset_peak_memory_stats(DeviceIndex device) override { device_pool(device).reset_peaks(); }
  void empty_cache() override {
    for (int device = 0; device < device_count(); ++device) device_pool(static_cast<DeviceIndex>(device)).empty_cache();
    pinned_pool().empty_cache();
  }

  const detail::CollectiveLibrary* collective_library() const override { return nccl_library(); }
};

}  // namespace

DeviceIndex record_operand_use(ArrayRef<TensorList> arguments) {
  DeviceIndex device = -1;
  for (const TensorList tensors : arguments) {
    for (const Tensor& tensor : tensors) {
      if (!tensor.defined() || tensor.is_cpu()) continue;
      device = tensor.device().index();
      if (!side_streams_exist()) return device;
      device_pool(device).note_use(tensor.storage().impl().data, current_stream(device));
    }
  }
  return device;
}

}  // namespace wick::gpu

int wick_cuda_version() { return wick::kModuleVersion; }

void wick_cuda_register() {
  using namespace wick::gpu;
  device_count();
  load_nvrtc_builtins();
  // The kernels are registered first, since another thread may call them as soon as the backend is registered.
  register_kernels();
  wick::register_backend(wick::kCUDA, std::make_unique<CudaBackend>());
}
