#include "src/distributed/transport.h"

#include <wick/ops/create.h>

#include "src/core/visit_dtype.h"
#include "src/cuda/accelerator.h"
#include "src/ops/composite.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace wick::distributed {
namespace {

/// A dtype that holds this one's values, and that MPI and NCCL both reduce rightly. Open MPI 4.1 saturates some sums of
/// 8 and 16 bits and wraps others. Narrowed from int32, they all wrap as they do in one process.
ScalarType reducible(ScalarType dtype) {
  return isIntegralType(dtype, /*include_bool=*/true) && dtype != kLong ? kInt : widened(dtype);
}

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
    // Making an id starts a thread and a socket that wait for the ranks, so only one rank does.
    auto unique_id = communicator_.rank() == 0 ? library->new_unique_id() : detail::CollectiveLibrary::UniqueId();
    const Tensor bytes = from_blob(unique_id.data(), {std::ssize(unique_id)}, kByte).clone();
    communicator_.broadcast(bytes, 0);
    std::memcpy(unique_id.data(), bytes.data_ptr(), unique_id.size());
    run_on_gpus([&] { gpu_communicator_ = library->join(unique_id, communicator_.rank(), communicator_.size()); });
  }
  gpu_transport_ = gpu_communicator_ ? "nccl" : "mpi";
}

void Transport::run_on_gpus(FunctionRef<void()> call) {
  try {
    call();
    communicator_.wait_until([this] { return gpu_communicator_->is_ready() && stream_->query(); });
  } catch (...) {
    // At once, since releasing a tensor may wait for the GPU.
    gpu_communicator_.reset();
    throw;
  }
}

void Transport::run_collective(const Tensor& data, FunctionRef<void(const Tensor&)> send) try {
  if (data.numel() == 0) return;
  if (data.is_cpu()) return send(data);
  if (!stream_) connect_gpus(data.device());
  // The collective runs on a side stream, so that it overlaps with backward.
  const cuda::StreamGuard on_side_stream(*stream_);
  const Tensor staged = data.to(gpu_communicator_ ? stream_->device() : Device(kCPU));
  send(staged);
  if (!staged.is_same(data)) data.copy_(staged);
  cuda::current_stream(data.device().index()).synchronize();
} catch (...) {
  communicator_.give_up();
  throw;
}

void Transport::all_reduce(const Tensor& data, ReduceKind how) {
  // MPI and NCCL sum complex numbers as pairs of reals.
  run_collective(as_reals(data), [&](const Tensor& staged) {
    const Tensor wide = staged.to(reducible(staged.scalar_type()));
    wide.is_cpu() ? communicator_.all_reduce(wide, how)
                  : run_on_gpus([&] { gpu_communicator_->all_reduce(wide, how); });
    if (!wide.is_same(staged)) staged.copy_(wide);
  });
}

void Transport::broadcast(const Tensor& data, int root) {
  run_collective(data, [&](const Tensor& staged) {
    staged.is_cpu() ? communicator_.broadcast(staged, root)
                    : run_on_gpus([&] { gpu_communicator_->broadcast(staged, root); });
  });
}

void Transport::all_gather(const Tensor& all, const Tensor& own) {
  run_collective(all, [&](const Tensor& staged) {
    const Tensor part = own.to(staged.device());
    staged.is_cpu() ? communicator_.all_gather(staged, part)
                    : run_on_gpus([&] { gpu_communicator_->all_gather(staged, part); });
  });
}

}  // namespace wick::distributed
