#include "src/distributed/carrier.h"

#include <wick/ops/create.h>

#include "src/core/visit_dtype.h"
#include "src/cuda/accelerator.h"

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

void Carrier::connect_gpus(Device device) {
  stream_.emplace(device.index());
  const cuda::DeviceGuard on_device(device);
  const detail::CollectiveLibrary* library = wanted_library();
  constexpr size_t kAddressLength = 32;
  std::string address = library == nullptr ? "" : library->pci_bus_id(device.index());
  address.resize(kAddressLength);
  const bool has_own_gpu = std::ranges::count(link_.gather_on_machine(address), address) == 1;
  const Tensor all_can = full({}, library != nullptr && has_own_gpu, kInt);
  link_.all_reduce(all_can, ReduceKind::Min);
  if (all_can.item<bool>()) {
    std::string unique_id = library->new_unique_id();
    link_.broadcast(from_blob(unique_id.data(), {std::ssize(unique_id)}, kByte), 0);
    gpus_ = library->join(unique_id, link_.rank(), link_.size());
  }
  gpu_transport_ = gpus_ ? "nccl" : "mpi";
}

void Carrier::carry(const Tensor& data, FunctionRef<void(const Tensor&, detail::DeviceCommunicator*)> send) {
  if (data.numel() == 0) return;
  if (data.is_cuda() && !stream_) connect_gpus(data.device());
  detail::DeviceCommunicator* const gpus = data.is_cuda() ? gpus_.get() : nullptr;
  // A side stream, so that backward goes on beside it.
  optional<cuda::StreamGuard> on_side_stream;
  if (data.is_cuda()) on_side_stream.emplace(*stream_);
  const Tensor there = data.to(gpus != nullptr ? stream_->device() : Device(kCPU));
  send(there, gpus);
  if (gpus != nullptr) {
    link_.wait_until([&] {
      gpus->throw_if_failed();
      return stream_->query();
    });
  }
  if (there.is_same(data)) return;
  data.copy_(there);
  if (data.is_cuda()) cuda::current_stream(data.device().index()).synchronize();
}

void Carrier::all_reduce(const Tensor& data, ReduceKind how) {
  carry(data, [&](const Tensor& there, detail::DeviceCommunicator* gpus) {
    const Tensor wide = there.to(reducible(there.scalar_type()));
    gpus != nullptr ? gpus->all_reduce(wide, how) : link_.all_reduce(wide, how);
    if (!wide.is_same(there)) there.copy_(wide);
  });
}

void Carrier::broadcast(const Tensor& data, int root) {
  carry(data, [&](const Tensor& there, detail::DeviceCommunicator* gpus) {
    gpus != nullptr ? gpus->broadcast(there, root) : link_.broadcast(there, root);
  });
}

void Carrier::all_gather(const Tensor& all, const Tensor& own) {
  carry(all, [&](const Tensor& there, detail::DeviceCommunicator* gpus) {
    const Tensor part = own.to(there.device());
    gpus != nullptr ? gpus->all_gather(there, part) : link_.all_gather(there, part);
  });
}

}  // namespace wick::distributed
