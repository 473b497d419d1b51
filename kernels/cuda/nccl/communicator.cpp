#include "kernels/cuda/nccl/communicator.h"

#if __has_include(<nccl.h>)

#include <nccl.h>

#include "kernels/cuda/nccl/library.h"
#include "kernels/cuda/runtime/status.h"
#include "kernels/cuda/runtime/streams.h"
#include "src/core/deferral.h"

#include <bit>

#define WICK_NCCL(name) reinterpret_cast<decltype(&(name))>(wick_nccl_function(#name))

namespace wick::gpu {
namespace {

/// Any call on a non-blocking communicator may go on in the background, which is no failure.
void require_nccl(ncclResult_t result, const char* task) {
  if (result == ncclSuccess || result == ncclInProgress) return;
  reject("NCCL could not {}: {}; set NCCL_DEBUG=WARN to learn why, or WICK_NCCL=0 to go through the host", task,
         WICK_NCCL(ncclGetErrorString)(result));
}

ncclDataType_t type_of(ScalarType dtype) {
  switch (dtype) {
    case kInt:
      return ncclInt32;
    case kLong:
      return ncclInt64;
    case kFloat:
      return ncclFloat32;
    case kDouble:
      return ncclFloat64;
    default:
      reject("NCCL has no {}; convert the tensor with .to()", dtype);
  }
}

cudaStream_t stream() { return handle_of(current_stream()); }

class NcclCommunicator final : public detail::DeviceCommunicator {
 public:
  NcclCommunicator(const ncclUniqueId& id, int rank, int size) {
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    // A blocking call could neither time out nor be aborted.
    config.blocking = 0;
    ncclComm_t raw = nullptr;
    const ncclResult_t result = WICK_NCCL(ncclCommInitRankConfig)(&raw, size, id, rank, &config);
    // Even a call that fails may leave a communicator to abort.
    communicator_.reset(raw);
    require_nccl(result, "connect the GPUs");
  }

  void all_reduce(const Tensor& data, detail::ReduceKind how) override {
    // In the order of `ReduceKind`.
    constexpr std::array kOperations{ncclSum, ncclProd, ncclMin, ncclMax};
    void* const bytes = elements_to_write(data, "communicating");
    require_nccl(WICK_NCCL(ncclAllReduce)(bytes, bytes, data.numel(), type_of(data.scalar_type()),
                                          kOperations[static_cast<size_t>(how)], communicator_.get(), stream()),
                 "queue a reduction");
  }

  void broadcast(const Tensor& data, int root) override {
    void* const bytes = elements_to_write(data, "communicating");
    require_nccl(WICK_NCCL(ncclBroadcast)(bytes, bytes, data.nbytes(), ncclUint8, root, communicator_.get(), stream()),
                 "queue a broadcast");
  }

  void all_gather(const Tensor& all, const Tensor& own) override {
    require_nccl(
        WICK_NCCL(ncclAllGather)(elements_to_read(own, "communicating"), elements_to_write(all, "communicating"),
                                 own.nbytes(), ncclUint8, communicator_.get(), stream()),
        "queue a gathering");
  }

  bool is_ready() const override {
    ncclResult_t state = ncclSuccess;
    require_nccl(WICK_NCCL(ncclCommGetAsyncError)(communicator_.get(), &state), "report its state");
    require_nccl(state, "communicate");
    return state == ncclSuccess;
  }

 private:
  /// ncclCommDestroy would wait for ranks that may be gone.
  struct Abort {
    void operator()(ncclComm_t communicator) const { WICK_NCCL(ncclCommAbort)(communicator); }
  };

  std::unique_ptr<ncclComm, Abort> communicator_;
};

class NcclLibrary final : public detail::CollectiveLibrary {
 public:
  std::string pci_bus_id(DeviceIndex device) const override {
    std::array<char, 32> address{};
    require_success(cudaDeviceGetPCIBusId(address.data(), address.size(), device), "identify the GPU");
    return address.data();
  }

  UniqueId new_unique_id() const override {
    ncclUniqueId id;
    require_nccl(WICK_NCCL(ncclGetUniqueId)(&id), "start");
    return std::bit_cast<UniqueId>(id);
  }

  std::unique_ptr<detail::DeviceCommunicator> join(const UniqueId& unique_id, int rank, int size) const override {
    return std::make_unique<NcclCommunicator>(std::bit_cast<ncclUniqueId>(unique_id), rank, size);
  }
};

}  // namespace

const detail::CollectiveLibrary* nccl_library() {
  // Of the functions that Wick calls this is the newest, from NCCL 2.14.
  static const NcclLibrary* const library = WICK_NCCL(ncclCommInitRankConfig) == nullptr ? nullptr : new NcclLibrary;
  return library;
}

}  // namespace wick::gpu

#else

const wick::detail::CollectiveLibrary* wick::gpu::nccl_library() { return nullptr; }

#endif
