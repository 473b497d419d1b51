#include "src/distributed/mpi_communicator.h"

#include "src/core/check.h"
#include "src/core/deferral.h"

#include <algorithm>
#include <thread>

namespace wick::distributed {
namespace {

using namespace std::chrono_literals;

constexpr const char* kShutdown = "the end of the program";
/// MPI counts in `int`.
constexpr int64_t kMaxCount = int64_t{1} << 30;

void require_success(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  reject("MPI has failed with {}; look for a rank that ended, or a fault of the network", text.data());
}

MPI_Datatype type_of(ScalarType dtype) {
  switch (dtype) {
    case kByte:
      return MPI_UINT8_T;
    case kChar:
      return MPI_INT8_T;
    case kShort:
      return MPI_INT16_T;
    case kInt:
      return MPI_INT32_T;
    case kLong:
      return MPI_INT64_T;
    case kFloat:
      return MPI_FLOAT;
    case kDouble:
      return MPI_DOUBLE;
    default:
      reject("MPI has no {}; convert the tensor with .to()", dtype);
  }
}

/// Calls `send(address, count)` on pieces that MPI can count.
template <class Send>
void in_pieces(void* data, int64_t count, int64_t element_size, const Send& send) {
  for (int64_t first = 0; first < count; first += kMaxCount) {
    require_success(
        send(static_cast<char*>(data) + (first * element_size), static_cast<int>(std::min(kMaxCount, count - first))));
  }
}

}  // namespace

MpiCommunicator::MpiCommunicator() {
  require_success(MPI_Comm_dup(MPI_COMM_WORLD, &all_));
  require_success(MPI_Comm_set_errhandler(all_, MPI_ERRORS_RETURN));
  require_success(MPI_Comm_rank(all_, &rank_));
  require_success(MPI_Comm_size(all_, &size_));
  require_success(MPI_Comm_split_type(all_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine_));
  require_success(MPI_Comm_rank(machine_, &local_rank_));
  require_success(MPI_Comm_size(machine_, &local_size_));
  announcements_.resize(size_);
}

void MpiCommunicator::wait_until(FunctionRef<bool()> is_done) {
  const auto start = std::chrono::steady_clock::now();
  while (!is_done()) {
    const auto waited = std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - start);
    if (std::chrono::floor<std::chrono::milliseconds>(waited) >= timeout_.load()) {
      has_timed_out_ = true;
      reject("rank {} has waited {} ms for the others; look for one that is stuck, or call set_timeout", rank_,
             timeout_.load().count());
    }
    // Ranks that are in step answer within the first polls. Later, sleep adds a few percent to the wait.
    if (waited > 100us) std::this_thread::sleep_for(std::min<std::chrono::microseconds>(waited / 16, 1ms));
  }
}

void MpiCommunicator::exchange(const std::string& call) {
  require(!has_timed_out_, "an earlier call timed out; end the program, and resume from a checkpoint");
  Announcement& own = announcements_[rank_] = {std::hash<std::string>()(call), {}};
  call.copy(own.text.data(), own.text.size() - 1);
  require_success(MPI_Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, announcements_.data(), sizeof(Announcement), MPI_BYTE, all_,
                                 &request_));
  wait_until([this] {
    int is_done = 0;
    require_success(MPI_Test(&request_, &is_done, MPI_STATUS_IGNORE));
    return is_done != 0;
  });
}

void MpiCommunicator::check_same_call(const std::string& call) {
  exchange(call);
  for (int other = 0; other < size_; ++other) {
    require(
        std::string_view(announcements_[other].text.data()) != kShutdown,
        "rank {} has ended, while rank {} is at {}; look at its output, or call join() if it only ran out of batches",
        other, rank_, call);
  }
  for (int other = 0; other < size_; ++other) {
    require(announcements_[other].hash == announcements_[rank_].hash,
            "rank {} is at {}, and rank {} at {}; have all ranks make the same calls, on like tensors", rank_, call,
            other, announcements_[other].text.data());
  }
}

bool MpiCommunicator::shut_down() {
  if (!is_timeout_set_) set_timeout(std::chrono::milliseconds::max());
  try {
    do {
      exchange(kShutdown);
    } while (std::ranges::count(announcements_, announcements_[rank_].hash, &Announcement::hash) < size_);
  } catch (const Error&) {
    return false;
  }
  return true;
}

void MpiCommunicator::all_reduce(const Tensor& data, ReduceKind how) const {
  // In the order of `ReduceKind`.
  const std::array operations{MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX};
  in_pieces(elements_to_write(data, "communicating"), data.numel(), data.element_size(), [&](void* piece, int count) {
    return MPI_Allreduce(MPI_IN_PLACE, piece, count, type_of(data.scalar_type()), operations[static_cast<size_t>(how)],
                         all_);
  });
}

void MpiCommunicator::broadcast(const Tensor& data, int root) const {
  in_pieces(elements_to_write(data, "communicating"), data.nbytes(), 1,
            [&](void* piece, int count) { return MPI_Bcast(piece, count, MPI_BYTE, root, all_); });
}

void MpiCommunicator::all_gather(const Tensor& all, const Tensor& own) const {
  if (static_cast<int64_t>(all.nbytes()) > kMaxCount) {
    all[rank_].copy_(own);
    for (int root = 0; root < size_; ++root) broadcast(all[root], root);
    return;
  }
  const auto count = static_cast<int>(own.nbytes());
  require_success(MPI_Allgather(own.data_ptr(), count, MPI_BYTE, all.data_ptr(), count, MPI_BYTE, all_));
}

std::vector<std::string> MpiCommunicator::gather_on_machine(const std::string& own) const {
  std::string all(own.size() * local_size_, '\0');
  const auto count = static_cast<int>(own.size());
  require_success(MPI_Allgather(own.data(), count, MPI_BYTE, all.data(), count, MPI_BYTE, machine_));
  std::vector<std::string> each(local_size_);
  for (size_t i = 0; i < each.size(); ++i) each[i] = all.substr(i * own.size(), own.size());
  return each;
}

}  // namespace wick::distributed
