#include "src/distributed/transport.h"

#include <wick/ops/create.h>

#include "src/core/visit_dtype.h"
#include "src/cuda/accelerator.h"
#include "src/ops/composite.h"

#include <algorithm>
#include <cstdlib>

namespace wick::distributed {
namespace {

/// A dtype that holds this one's values, and that MPI and NCCL both can reduce.
ScalarType reducible(ScalarType dtype) { return dtype == kBool || dtype == kShort ? kInt : widened(dtype); }

const detail::CollectiveLibrary* wanted_library() {
  const char* choice = std::getenv("WICK_NCCL");
  return choice != nullptr && std::string_view(choice) == "0" ? nullptr : detail::cuda_backend().collective_library();
}

}  // namespace

void Transport::connect_gpus(Device device) {
  stream_.emplace(device.index());
  const cuda::DeviceGuard on_device(device);
  const detail::CollectiveLibrary* library = wanted_library();
  constexpr size_t kAddressLength = 32;
  std::string address = library == nullptr ? "" : library->pci_bus_id(device.index());
  address.resize(kAddressLength);
  const bool has_own_gpu = std::ranges::count(communicator_.gather_on_machine(address), address) == 1;
  const Tensor all_can = full({}, library != nullptr && has_own_gpu, TensorOptions(kInt).device(kCPU));
  communicator_.all_reduce(all_can, ReduceKind::Min);
  if (all_can.item<bool>()) {
    std::string unique_id = library->new_unique_id();
    communicator_.broadcast(from_blob(unique_id.data(), {std::ssize(unique_id)}, kByte), 0);
    gpu_communicator_ = library->join(unique_id, communicator_.rank(), communicator_.size());
  }
  gpu_transport_ = gpu_communicator_ ? "nccl" : "mpi";
}

void Transport::run_collective(const Tensor& data, FunctionRef<void(const Tensor&, detail::DeviceCommunicator*)> send) {
  if (data.numel() == 0) return;
  if (data.is_cuda() && !stream_) connect_gpus(data.device());
  detail::DeviceCommunicator* const gpu_communicator = data.is_cuda() ? gpu_communicator_.get() : nullptr;
  // The collective runs on a side stream, so that it overlaps with backward.
  optional<cuda::StreamGuard> on_side_stream;
  if (data.is_cuda()) on_side_stream.emplace(*stream_);
  const Tensor staged = data.to(gpu_communicator != nullptr ? stream_->device() : Device(kCPU));
  send(staged, gpu_communicator);
  if (gpu_communicator != nullptr) {
    communicator_.wait_until([&] {
      gpu_communicator->throw_if_failed();
      return stream_->query();
    });
  }
  if (staged.is_same(data)) return;
  data.copy_(staged);
  if (data.is_cuda()) cuda::current_stream(data.device().index()).synchronize();
}

void Transport::all_reduce(const Tensor& data, ReduceKind how) {
  // MPI and NCCL sum complex numbers as pairs of reals.
  run_collective(as_reals(data), [&](const Tensor& staged, detail::DeviceCommunicator* gpu_communicator) {
    const Tensor wide = staged.to(reducible(staged.scalar_type()));
    gpu_communicator != nullptr ? gpu_communicator->all_reduce(wide, how) : communicator_.all_reduce(wide, how);
    if (!wide.is_same(staged)) staged.copy_(wide);
  });
}

void Transport::broadcast(const Tensor& data, int root) {
  run_collective(data, [&](const Tensor& staged, detail::DeviceCommunicator* gpu_communicator) {
    gpu_communicator != nullptr ? gpu_communicator->broadcast(staged, root) : communicator_.broadcast(staged, root);
  });
}

void Transport::all_gather(const Tensor& all, const Tensor& own) {
  run_collective(all, [&](const Tensor& staged, detail::DeviceCommunicator* gpu_communicator) {
    const Tensor part = own.to(staged.device());
    gpu_communicator != nullptr ? gpu_communicator->all_gather(staged, part) : communicator_.all_gather(staged, part);
  });
}

}  // namespace wick::distributed
