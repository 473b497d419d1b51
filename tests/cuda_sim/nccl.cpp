// Stand-ins for NCCL. The ranks are processes of one machine, which pass their data through files. They fault where
// NCCL would hang or corrupt data: on calls that differ between ranks, on two ranks with one GPU, on a blocking
// communicator, on a call before the last has finished, and on a failure that is never aborted.
//
// WICK_SIM_NCCL_MISHAP plants a failure in a rank's next call: it is "refused" at once, "fails" in the background,
// "never-returns" from there, or queues a kernel that "hangs", or that hangs and "reports" an error.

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
#include <memory>
#include <thread>

using namespace wick;
using namespace wick::sim;
namespace fs = std::filesystem;

struct ncclComm {
  ncclComm(const ncclUniqueId& id, int own_rank, int ranks) : folder(id.internal), rank(own_rank), size(ranks) {}

  /// The last rank to end removes the folder.
  ~ncclComm() {
    if (state != ncclSuccess && !is_aborted) fault("an NCCL communicator that failed or hung was never aborted");
    std::ofstream(file_of("end", rank)).close();
    std::error_code error;
    for (int each = 0; each < size; ++each) {
      if (!fs::exists(file_of("end", each), error)) return;
    }
    fs::remove_all(folder, error);
  }

  std::string file_of(const std::string& turn, int owner) const { return fmt::format("{}/{}.{}", folder, turn, owner); }

  void post(const std::string& call, std::string_view bytes) {
    std::ofstream(file_of("new", rank)) << call << '\n' << bytes;
    fs::rename(file_of("new", rank), file_of(std::to_string(++turns), rank));
  }

  bool have_all_posted() const {
    for (int each = 0; each < size; ++each) {
      if (!fs::exists(file_of(std::to_string(turns), each))) return false;
    }
    return true;
  }

  /// Each rank's bytes.
  std::vector<std::string> collect(const std::string& call) const {
    while (!have_all_posted()) std::this_thread::sleep_for(std::chrono::microseconds(200));
    std::vector<std::string> all;
    for (int each = 0; each < size; ++each) {
      std::ifstream file(file_of(std::to_string(turns), each));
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
  ncclResult_t state = ncclSuccess;
  /// While the state is ncclInProgress, each query of it calls this for the next one.
  std::function<ncclResult_t()> advance;
  Queue* stalled_queue = nullptr;
  bool is_aborted = false;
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

std::string planted_mishap() {
  const char* mishap = std::getenv("WICK_SIM_NCCL_MISHAP");
  return mishap == nullptr ? "" : mishap;
}

void check_not_aborted(ncclComm_t comm) {
  if (comm->is_aborted) fault("an NCCL communicator is used after ncclCommAbort has freed it");
}

/// Starts a call of a non-blocking communicator. It gets nowhere until the state has been queried a few times, so a
/// caller that does not wait for it finds its work missing.
ncclResult_t start_call(ncclComm_t comm, std::function<ncclResult_t()> advance) {
  constexpr int kIdleQueries = 3;
  const std::string mishap = planted_mishap();
  if (mishap == "refused") return comm->state = ncclSystemError;
  comm->advance = [mishap, advance = std::move(advance), queries = 0]() mutable {
    if (mishap == "never-returns" || ++queries <= kIdleQueries) return ncclInProgress;
    return mishap == "fails" ? ncclSystemError : advance();
  };
  return comm->state = ncclInProgress;
}

/// Queues an exchange of the bytes at `from`, after which `finish` makes those at `to` of all ranks' bytes.
template <class Finish>
ncclResult_t queue_exchange(const std::string& call, ncclComm_t comm, cudaStream_t stream, const void* from,
                            size_t sent, void* to, size_t received, Finish finish) {
  const auto lock = lock_machine();
  check_not_aborted(comm);
  if (comm->state != ncclSuccess) fault("{} follows a call that has failed or is still in progress", call);
  Queue* const queue = &queue_of(stream);
  if (queue->device() != comm->device) fault("{} has a stream of another GPU than its communicator's", call);
  const std::string_view bytes(static_cast<char*>(resolve(from, sent, comm->device, "NCCL")), sent);
  auto* const result = static_cast<char*>(resolve(to, received, comm->device, "NCCL"));
  return start_call(comm, [=, position = queue->end(), mishap = planted_mishap()] {
    if (queue->end() != position) fault("work was queued on the stream while {} was still in progress", call);
    queue->submit([=] {
      if (comm->is_aborted) return;
      comm->post(call, bytes);
      finish(comm->collect(call)).copy(result, received);
    });
    if (mishap == "hangs" || mishap == "reports") {
      comm->stalled_queue = queue;
      queue->is_stalled = true;
    }
    return ncclSuccess;
  });
}

const char* get_error_string(ncclResult_t /*result*/) { return "the simulation refused the call"; }

/// The id that this process has made, if any.
std::string& own_id() {
  static std::string id;
  return id;
}

ncclResult_t get_unique_id(ncclUniqueId* id) {
  *id = {};
  (fs::temp_directory_path() / "wick-nccl-XXXXXX").string().copy(id->internal, sizeof(id->internal) - 1);
  if (mkdtemp(id->internal) == nullptr) return ncclSystemError;
  own_id() = id->internal;
  return ncclSuccess;
}

ncclResult_t init_rank(ncclComm_t* comm, int size, ncclUniqueId id, int rank, ncclConfig_t* config) {
  const auto lock = lock_machine();
  constexpr ncclConfig_t kInitial = NCCL_CONFIG_INITIALIZER;
  if (config != nullptr && config->magic != kInitial.magic) return ncclInvalidArgument;
  if (config == nullptr || config->blocking != 0) fault("a blocking NCCL communicator can neither time out nor abort");
  if (!own_id().empty() && own_id() != id.internal) fault("rank {} has made an id that no rank joins", rank);
  static std::unique_ptr<ncclComm> only;
  if (only || rank < 0 || rank >= size) return ncclInvalidUsage;
  only = std::make_unique<ncclComm>(id, rank, size);
  *comm = only.get();
  return start_call(*comm, [] {
    const std::string own = std::to_string(only->device);
    if (only->turns == 0) only->post("ncclCommInitRankConfig", own);
    if (!only->have_all_posted()) return ncclInProgress;
    if (std::ranges::count(only->collect("ncclCommInitRankConfig"), own) > 1) fault("two ranks have GPU {}", own);
    return ncclSuccess;
  });
}

ncclResult_t get_async_error(ncclComm_t comm, ncclResult_t* state) {
  const auto lock = lock_machine();
  check_not_aborted(comm);
  if (comm->state == ncclInProgress) {
    comm->state = comm->advance();
  } else if (comm->stalled_queue != nullptr && planted_mishap() == "reports") {
    comm->state = ncclRemoteError;
  }
  *state = comm->state;
  return ncclSuccess;
}

ncclResult_t abort_communicator(ncclComm_t comm) {
  const auto lock = lock_machine();
  check_not_aborted(comm);
  comm->is_aborted = true;
  if (comm->stalled_queue != nullptr) comm->stalled_queue->is_stalled = false;
  return ncclSuccess;
}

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
      {"ncclCommInitRankConfig", address_of<decltype(ncclCommInitRankConfig)>(init_rank)},
      {"ncclCommAbort", address_of<decltype(ncclCommAbort)>(abort_communicator)},
      {"ncclCommGetAsyncError", address_of<decltype(ncclCommGetAsyncError)>(get_async_error)},
      {"ncclAllReduce", address_of<decltype(ncclAllReduce)>(all_reduce)},
      {"ncclBroadcast", address_of<decltype(ncclBroadcast)>(broadcast)},
      {"ncclAllGather", address_of<decltype(ncclAllGather)>(all_gather)}}
      .at(name);
}
