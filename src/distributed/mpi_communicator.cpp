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
/// Below this, a ring's many steps cost more than it saves.
constexpr size_t kFewestRingBytes = size_t{64} << 10;
/// The most elements that a step of a ring sends, which bounds the buffer that receives them.
constexpr int64_t kMaxRingCount = int64_t{1} << 20;
/// MPI moves data only while it is polled, so a transfer sleeps only once it seems to be stuck.
constexpr std::chrono::seconds kTransferBusyTime{10};

void require_success(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  reject("MPI has failed with {}; look for a rank that ended, or a fault of the network", text.data());
}

MPI_Datatype type_of(ScalarType dtype) {
  switch (dtype) {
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

/// Calls `send(address, count)` on pieces of at most `most` elements.
void in_pieces(const Tensor& data, int64_t element_size, int64_t most, FunctionRef<void(char*, int64_t)> send) {
  auto* const bytes = static_cast<char*>(elements_to_write(data, "communicating"));
  const int64_t count = static_cast<int64_t>(data.nbytes()) / element_size;
  for (int64_t first = 0; first < count; first += most)
    send(bytes + (first * element_size), std::min(most, count - first));
}

bool are_done(std::span<MPI_Request> requests) {
  int answer = 0;
  require_success(MPI_Testall(static_cast<int>(requests.size()), requests.data(), &answer, MPI_STATUSES_IGNORE));
  return answer != 0;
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

void MpiCommunicator::wait_until(FunctionRef<bool()> is_done, std::chrono::microseconds busy_time) {
  const auto start = std::chrono::steady_clock::now();
  while (!is_done()) {
    const auto waited = std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - start);
    if (std::chrono::floor<std::chrono::milliseconds>(waited) >= timeout_.load()) {
      give_up();
      reject("rank {} has waited {} ms for the others; look for one that is stuck, or call set_timeout", rank_,
             timeout_.load().count());
    }
    // Sleep adds a few percent to the wait.
    if (waited > busy_time) std::this_thread::sleep_for(std::min<std::chrono::microseconds>(waited / 16, 1ms));
  }
}

void MpiCommunicator::exchange(const std::string& call) {
  require(!has_given_up_, "an earlier call timed out or failed midway; end the program, and resume from a checkpoint");
  Announcement& own = announcements_[rank_] = {std::hash<std::string>()(call), {}};
  call.copy(own.text.data(), own.text.size() - 1);
  std::array<MPI_Request, 1> request{};
  require_success(MPI_Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, announcements_.data(), sizeof(Announcement), MPI_BYTE, all_,
                                 request.data()));
  wait_until([&] { return are_done(request); });
}

void MpiCommunicator::finish_transfer(std::span<MPI_Request> requests) {
  wait_until([&] { return are_done(requests); }, kTransferBusyTime);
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

void MpiCommunicator::all_reduce(const Tensor& data, ReduceKind how) {
  // In the order of `ReduceKind`.
  MPI_Op operation = std::array{MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX}[static_cast<size_t>(how)];
  const ScalarType dtype = data.scalar_type();
  in_transfer_ = {data};
  in_pieces(data, data.element_size(), kMaxRingCount * size_, [&](char* piece, int64_t count) {
    if (count * elementSize(dtype) >= kFewestRingBytes) return all_reduce_in_ring(piece, count, dtype, operation);
    std::array<MPI_Request, 1> request{};
    require_success(
        MPI_Iallreduce(MPI_IN_PLACE, piece, static_cast<int>(count), type_of(dtype), operation, all_, request.data()));
    finish_transfer(request);
  });
  in_transfer_.clear();
}

/// Open MPI's `MPI_Iallreduce` sends the whole tensor up and down a tree, and takes twice as long as its blocking form.
/// Here each rank's part goes round the ring twice: first to be reduced, and then to be copied to all.
void MpiCommunicator::all_reduce_in_ring(char* data, int64_t count, ScalarType dtype, MPI_Op operation) {
  const auto element_size = static_cast<int64_t>(elementSize(dtype));
  const auto rank_before = [this](int steps) { return (rank_ + (2 * size_) - steps) % size_; };
  const auto part_of = [&](int owner) {
    const int64_t first = count * owner / size_;
    return std::pair(data + (first * element_size), static_cast<int>((count * (owner + 1) / size_) - first));
  };
  MPI_Datatype type = type_of(dtype);
  received_.resize(std::max<size_t>(received_.size(), ((count / size_) + 1) * element_size));
  for (int step = 0; step < 2 * (size_ - 1); ++step) {
    const bool reduces = step < size_ - 1;
    const auto [outgoing, outgoing_count] = part_of(rank_before(step));
    const auto [incoming, incoming_count] = part_of(rank_before(step + 1));
    std::array<MPI_Request, 2> requests{};
    require_success(MPI_Irecv(reduces ? received_.data() : incoming, incoming_count, type, rank_before(1), 0, all_,
                              &requests.front()));
    require_success(MPI_Isend(outgoing, outgoing_count, type, (rank_ + 1) % size_, 0, all_, &requests.back()));
    finish_transfer(requests);
    if (reduces) require_success(MPI_Reduce_local(received_.data(), incoming, incoming_count, type, operation));
  }
}

void MpiCommunicator::broadcast(const Tensor& data, int root) {
  in_transfer_ = {data};
  in_pieces(data, 1, kMaxCount, [&](char* piece, int64_t count) {
    std::array<MPI_Request, 1> request{};
    require_success(MPI_Ibcast(piece, static_cast<int>(count), MPI_BYTE, root, all_, request.data()));
    finish_transfer(request);
  });
  in_transfer_.clear();
}

void MpiCommunicator::all_gather(const Tensor& all, const Tensor& own) {
  if (static_cast<int64_t>(all.nbytes()) > kMaxCount) {
    all[rank_].copy_(own);
    for (int root = 0; root < size_; ++root) broadcast(all[root], root);
    return;
  }
  const auto count = static_cast<int>(own.nbytes());
  in_transfer_ = {all, own};
  std::array<MPI_Request, 1> request{};
  require_success(
      MPI_Iallgather(own.data_ptr(), count, MPI_BYTE, all.data_ptr(), count, MPI_BYTE, all_, request.data()));
  finish_transfer(request);
  in_transfer_.clear();
}

std::vector<std::string> MpiCommunicator::gather(const std::string& own, MPI_Comm among, int rank, int size) {
  received_.resize(std::max(received_.size(), own.size() * size));
  own.copy(&received_[own.size() * rank], own.size());
  std::array<MPI_Request, 1> request{};
  require_success(MPI_Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, received_.data(), static_cast<int>(own.size()), MPI_BYTE,
                                 among, request.data()));
  wait_until([&] { return are_done(request); });
  std::vector<std::string> each(size);
  for (size_t i = 0; i < each.size(); ++i) each[i].assign(&received_[i * own.size()], own.size());
  return each;
}

}  // namespace wick::distributed
