#include "kernels/cuda/nccl/communicator.h"

#if __has_include(<nccl.h>)

#include <nccl.h>

#include "kernels/cuda/nccl/library.h"
#include "kernels/cuda/runtime/status.h"
#include "kernels/cuda/runtime/streams.h"
#include "src/core/deferral.h"

#include <cstring>

#define WICK_NCCL(name) reinterpret_cast<decltype(&(name))>(wick_nccl_function(#name))

namespace wick::gpu {
namespace {

void require_nccl(ncclResult_t result, const char* task) {
  if (result == ncclSuccess) return;
  reject("NCCL could not {}: {}; set NCCL_DEBUG=WARN to learn why, or WICK_NCCL=0 to go through the host", task,
         WICK_NCCL(ncclGetErrorString)(result));
}

ncclDataType_t type_of(ScalarType dtype) {
  switch (dtype) {
    case kByte:
      return ncclUint8;
    case kChar:
      return ncclInt8;
    case kInt:
      return ncclInt32;
    case kLong:
      return ncclInt64;
    case kHalf:
      return ncclFloat16;
    case kBFloat16:
      return ncclBfloat16;
    case kFloat:
      return ncclFloat32;
    case kDouble:
      return ncclFloat64;
    default:
      reject("NCCL has no {}; convert the tensor with .to()", dtype);
  }
}

cudaStream_t stream() { return handle_of(current_stream()); }

/// Its communicator lasts as long as the process, since destroying one waits for ranks that may be gone.
class NcclCommunicator final : public detail::DeviceCommunicator {
 public:
  NcclCommunicator(const ncclUniqueId& id, int rank, int size) {
    require_nccl(WICK_NCCL(ncclCommInitRank)(&communicator_, size, id, rank), "connect the GPUs");
  }

  void all_reduce(const Tensor& data, detail::ReduceKind how) override {
    // In the order of `ReduceKind`.
    constexpr std::array kOperations{ncclSum, ncclProd, ncclMin, ncclMax};
    void* const bytes = elements_to_write(data, "communicating");
    require_nccl(WICK_NCCL(ncclAllReduce)(bytes, bytes, data.numel(), type_of(data.scalar_type()),
                                          kOperations[static_cast<size_t>(how)], communicator_, stream()),
                 "queue a reduction");
  }

  void broadcast(const Tensor& data, int root) override {
    void* const bytes = elements_to_write(data, "communicating");
    require_nccl(WICK_NCCL(ncclBroadcast)(bytes, bytes, data.nbytes(), ncclUint8, root, communicator_, stream()),
                 "queue a broadcast");
  }

  void all_gather(const Tensor& all, const Tensor& own) override {
    require_nccl(
        WICK_NCCL(ncclAllGather)(elements_to_read(own, "communicating"), elements_to_write(all, "communicating"),
                                 own.nbytes(), ncclUint8, communicator_, stream()),
        "queue a gathering");
  }

  void throw_if_failed() const override {
    ncclResult_t state = ncclSuccess;
    require_nccl(WICK_NCCL(ncclCommGetAsyncError)(communicator_, &state), "report its state");
    require_nccl(state, "finish a collective");
  }

 private:
  ncclComm_t communicator_ = nullptr;
};

class NcclLibrary final : public detail::CollectiveLibrary {
 public:
  std::string pci_bus_id(DeviceIndex device) const override {
    std::array<char, 32> address{};
    require_success(cudaDeviceGetPCIBusId(address.data(), address.size(), device), "identify the GPU");
    return address.data();
  }

  std::string new_unique_id() const override {
    ncclUniqueId id;
    require_nccl(WICK_NCCL(ncclGetUniqueId)(&id), "start");
    return {id.internal, sizeof(id.internal)};
  }

  std::unique_ptr<detail::DeviceCommunicator> join(const std::string& unique_id, int rank, int size) const override {
    ncclUniqueId id{};
    unique_id.copy(id.internal, sizeof(id.internal));
    return std::make_unique<NcclCommunicator>(id, rank, size);
  }
};

}  // namespace

const detail::CollectiveLibrary* nccl_library() {
  static const NcclLibrary* const library = WICK_NCCL(ncclCommGetAsyncError) == nullptr ? nullptr : new NcclLibrary;
  return library;
}

}  // namespace wick::gpu

#else

const wick::detail::CollectiveLibrary* wick::gpu::nccl_library() { return nullptr; }

#endif
