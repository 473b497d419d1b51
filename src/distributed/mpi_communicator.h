#pragma once

#include <mpi.h>
#include <wick/core/function_ref.h>

#include "src/cuda/communicator.h"

#include <atomic>
#include <chrono>

namespace wick::distributed {

using detail::ReduceKind;

/// Wick's own MPI communicator, for one thread at a time. Its tensors are contiguous and on the CPU.
///
/// Note [Matching collectives]: MPI's collectives busy-wait, and they hang or corrupt data unless all ranks call the
/// same one. So each rank first announces which call it is about to make, and sleeps until all have done so. A rank
/// that is exiting announces that instead.
class MpiCommunicator {
 public:
  MpiCommunicator();
  MpiCommunicator(const MpiCommunicator&) = delete;
  MpiCommunicator& operator=(const MpiCommunicator&) = delete;

  int rank() const { return rank_; }
  int size() const { return size_; }
  int local_rank() const { return local_rank_; }
  int local_size() const { return local_size_; }

  /// Waits for all ranks, and throws on each of them unless they all passed the same `call`.
  void check_same_call(const std::string& call);
  /// Announces that this rank is exiting, repeatedly until all ranks do. Returns false on a timeout. Another rank may
  /// have long work of its own left, so only a timeout from `set_timeout` applies.
  bool shut_down();

  /// `data` may have any dtype but bool, float16 and bfloat16.
  void all_reduce(const Tensor& data, ReduceKind how) const;
  void broadcast(const Tensor& data, int root) const;
  void all_gather(const Tensor& all, const Tensor& own) const;
  /// Gathers a string from each rank of this machine. The strings must have the same length.
  std::vector<std::string> gather_on_machine(const std::string& own) const;

  /// Polls, and sleeps in between. After the timeout it throws, and the communicator cannot be used again.
  void wait_until(FunctionRef<bool()> is_done);
  void set_timeout(std::chrono::milliseconds timeout) {
    timeout_ = timeout;
    is_timeout_set_ = true;
  }

 private:
  struct Announcement {
    uint64_t hash;
    std::array<char, 120> text;
  };

  void exchange(const std::string& call);

  MPI_Comm all_ = MPI_COMM_NULL;
  MPI_Comm machine_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  int local_rank_ = 0;
  int local_size_ = 0;
  /// MPI may still write here after a timeout.
  std::vector<Announcement> announcements_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  std::atomic<std::chrono::milliseconds> timeout_{std::chrono::minutes(30)};
  std::atomic<bool> is_timeout_set_ = false;
  std::atomic<bool> has_timed_out_ = false;
};

}  // namespace wick::distributed
