#pragma once

#include <mpi.h>
#include <wick/core/function_ref.h>

#include "src/cuda/communicator.h"

#include <atomic>
#include <chrono>
#include <span>

namespace wick::distributed {

using detail::ReduceKind;

/// Wick's own MPI communicator, for one thread at a time. Its tensors are contiguous and on the CPU.
///
/// Note [Matching collectives]: MPI's collectives busy-wait, and they hang or corrupt data unless all ranks call the
/// same one. So each rank first announces which call it is about to make, and sleeps until all have done so. A rank
/// that is exiting announces that instead.
///
/// Note [Unfinished transfers]: a blocking call of MPI has no timeout, so each transfer is started and then polled. One
/// that times out cannot be cancelled, and MPI may still use its buffers. So those must own their memory, and the
/// communicator keeps them.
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

  /// `data` is int32, int64, float32 or float64.
  void all_reduce(const Tensor& data, ReduceKind how);
  void broadcast(const Tensor& data, int root);
  void all_gather(const Tensor& all, const Tensor& own);
  /// These gather a string from each rank, or from each of this machine. The strings must have the same length.
  std::vector<std::string> gather_in_job(const std::string& own) { return gather(own, all_, rank_, size_); }
  std::vector<std::string> gather_on_machine(const std::string& own) {
    return gather(own, machine_, local_rank_, local_size_);
  }

  /// Polls, and sleeps in between once `busy_time` has passed. Ranks that are in step answer within the default. After
  /// the timeout it gives up, and throws.
  void wait_until(FunctionRef<bool()> is_done, std::chrono::microseconds busy_time = std::chrono::microseconds(100));
  /// Makes every later call throw, for when this rank has left a collective that the others may still be in.
  void give_up() { has_given_up_ = true; }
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
  void finish_transfer(std::span<MPI_Request> requests);
  void all_reduce_in_ring(char* data, int64_t count, ScalarType dtype, MPI_Op operation);
  std::vector<std::string> gather(const std::string& own, MPI_Comm among, int rank, int size);

  MPI_Comm all_ = MPI_COMM_NULL;
  MPI_Comm machine_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  int local_rank_ = 0;
  int local_size_ = 0;
  /// See Note [Unfinished transfers].
  std::vector<Announcement> announcements_;
  std::vector<Tensor> in_transfer_;
  std::vector<char> received_;
  std::atomic<std::chrono::milliseconds> timeout_{std::chrono::minutes(30)};
  std::atomic<bool> is_timeout_set_ = false;
  std::atomic<bool> has_given_up_ = false;
};

}  // namespace wick::distributed
