// Stand-ins for NCCL. The ranks are processes of one machine, which pass their data through files. They fault where
// NCCL would hang or corrupt data: on calls that differ between ranks, and on two ranks with one GPU.

#include <nccl.h>

#include "src/core/visit_dtype.h"
#include "tests/cuda_sim/fault.h"
#include "tests/cuda_sim/machine.h"
#include "tests/cuda_sim/memory.h"
#include "tests/cuda_sim/queues.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <thread>

using namespace wick;
using namespace wick::sim;
namespace fs = std::filesystem;

struct ncclComm {
  /// The last rank to end removes the folder.
  ~ncclComm() {
    std::ofstream(file_of("end", rank)).close();
    std::error_code error;
    for (int each = 0; each < size; ++each) {
      if (!fs::exists(file_of("end", each), error)) return;
    }
    fs::remove_all(folder, error);
  }

  std::string file_of(const std::string& turn, int owner) const { return fmt::format("{}/{}.{}", folder, turn, owner); }

  /// Each rank's bytes.
  std::vector<std::string> exchange(const std::string& call, std::string_view bytes) {
    const std::string turn = std::to_string(++turns);
    std::ofstream(file_of("new", rank)) << call << '\n' << bytes;
    fs::rename(file_of("new", rank), file_of(turn, rank));
    std::vector<std::string> all;
    for (int each = 0; each < size; ++each) {
      while (!fs::exists(file_of(turn, each))) std::this_thread::sleep_for(std::chrono::microseconds(200));
      std::ifstream file(file_of(turn, each));
      std::string theirs;
      std::getline(file, theirs);
      if (theirs != call) fault("rank {} calls {} and rank {} calls {}", rank, call, each, theirs);
      all.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
    }
    // Every rank has reached this exchange, so all of them have read the previous one's files.
    fs::remove(file_of(std::to_string(turns - 1), rank));
    return all;
  }

  std::string folder;
  int rank;
  int size;
  int device = current_device;
  int turns = 0;
};

namespace {

ScalarType dtype_of(ncclDataType_t type) {
  return std::map<ncclDataType_t, ScalarType>{{ncclInt8, kChar},     {ncclUint8, kByte},    {ncclInt32, kInt},
                                              {ncclInt64, kLong},    {ncclFloat16, kHalf},  {ncclBfloat16, kBFloat16},
                                              {ncclFloat32, kFloat}, {ncclFloat64, kDouble}}
      .at(type);
}

template <class T>
T combined(T a, T b, ncclRedOp_t how) {
  if (how == ncclSum) return static_cast<T>(a + b);
  if constexpr (!std::is_same_v<T, bool>) {
    if (how == ncclProd) return static_cast<T>(a * b);
  }
  return (b < a) == (how == ncclMin) ? b : a;
}

/// Queues an exchange of the bytes at `from`, after which `finish` makes those at `to` of all ranks' bytes.
template <class Finish>
ncclResult_t queue_exchange(const std::string& call, ncclComm_t comm, cudaStream_t stream, const void* from,
                            size_t sent, void* to, size_t received, Finish finish) {
  const auto lock = lock_machine();
  Queue& queue = queue_of(stream);
  if (queue.device() != comm->device) fault("{} has a stream of another GPU than its communicator's", call);
  const std::string_view bytes(static_cast<char*>(resolve(from, sent, comm->device, "NCCL")), sent);
  auto* const result = static_cast<char*>(resolve(to, received, comm->device, "NCCL"));
  queue.submit([=] { finish(comm->exchange(call, bytes)).copy(result, received); });
  return ncclSuccess;
}

const char* get_error_string(ncclResult_t /*result*/) { return "the simulation refused the call"; }

ncclResult_t get_unique_id(ncclUniqueId* id) {
  *id = {};
  (fs::temp_directory_path() / "wick-nccl-XXXXXX").string().copy(id->internal, sizeof(id->internal) - 1);
  return mkdtemp(id->internal) == nullptr ? ncclSystemError : ncclSuccess;
}

ncclResult_t init_rank(ncclComm_t* comm, int size, ncclUniqueId id, int rank) {
  static ncclComm only{id.internal, rank, size};
  if (only.turns > 0 || rank < 0 || rank >= size) return ncclInvalidUsage;
  const std::string own = std::to_string(only.device);
  if (std::ranges::count(only.exchange("ncclCommInitRank", own), own) > 1) fault("two ranks have GPU {}", own);
  *comm = &only;
  return ncclSuccess;
}

ncclResult_t get_async_error(ncclComm_t /*comm*/, ncclResult_t* state) { return *state = ncclSuccess; }

ncclResult_t all_reduce(const void* from, void* to, size_t count, ncclDataType_t type, ncclRedOp_t how, ncclComm_t comm,
                        cudaStream_t stream) {
  const size_t nbytes = count * elementSize(dtype_of(type));
  const auto reduce = [=](std::vector<std::string> all) {
    visit_dtype(dtype_of(type), [&]<class T> {
      auto* const totals = reinterpret_cast<T*>(all[0].data());
      for (size_t rank = 1; rank < all.size(); ++rank) {
        for (size_t i = 0; i < count; ++i)
          totals[i] = combined(totals[i], reinterpret_cast<T*>(all[rank].data())[i], how);
      }
    });
    return all[0];
  };
  return queue_exchange(fmt::format("ncclAllReduce({}, {}, {})", count, int{type}, int{how}), comm, stream, from,
                        nbytes, to, nbytes, reduce);
}

ncclResult_t broadcast(const void* from, void* to, size_t count, ncclDataType_t type, int root, ncclComm_t comm,
                       cudaStream_t stream) {
  const size_t nbytes = count * elementSize(dtype_of(type));
  return queue_exchange(fmt::format("ncclBroadcast({}, {}, {})", count, int{type}, root), comm, stream, from, nbytes,
                        to, nbytes, [root](const std::vector<std::string>& all) { return all.at(root); });
}

ncclResult_t all_gather(const void* from, void* to, size_t count, ncclDataType_t type, ncclComm_t comm,
                        cudaStream_t stream) {
  const size_t nbytes = count * elementSize(dtype_of(type));
  const auto join = [](const std::vector<std::string>& all) {
    std::string joined;
    for (const std::string& part : all) joined += part;
    return joined;
  };
  return queue_exchange(fmt::format("ncclAllGather({}, {})", count, int{type}), comm, stream, from, nbytes, to,
                        nbytes * comm->size, join);
}

/// It compiles only if the stand-in has the signature that NCCL's header declares.
template <class Declared>
void* address_of(std::type_identity_t<Declared*> stand_in) {
  return reinterpret_cast<void*>(stand_in);
}

}  // namespace

extern "C" void* __wrap_wick_nccl_function(const char* name) {
  return std::map<std::string_view, void*>{
      {"ncclGetErrorString", address_of<decltype(ncclGetErrorString)>(get_error_string)},
      {"ncclGetUniqueId", address_of<decltype(ncclGetUniqueId)>(get_unique_id)},
      {"ncclCommInitRank", address_of<decltype(ncclCommInitRank)>(init_rank)},
      {"ncclCommGetAsyncError", address_of<decltype(ncclCommGetAsyncError)>(get_async_error)},
      {"ncclAllReduce", address_of<decltype(ncclAllReduce)>(all_reduce)},
      {"ncclBroadcast", address_of<decltype(ncclBroadcast)>(broadcast)},
      {"ncclAllGather", address_of<decltype(ncclAllGather)>(all_gather)}}
      .at(name);
}
