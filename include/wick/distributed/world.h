#pragma once

#include <wick/io/archive.h>

#include <chrono>

namespace wick::distributed {

class ProcessGroup;

/// For bools, `Sum` and `Max` mean any, and `Product` and `Min` all. `Average` needs a floating dtype.
enum class ReduceOp : uint8_t { Sum, Average, Product, Min, Max };

/// The processes of the job. Every one must make the same calls in the same order, from one thread at a time. If they
/// do not, or if one has ended, the calls throw.
class WICK_API World {
 public:
  /// Joins the MPI job, or is a world of one without `mpirun`. The first `World` in a process limits that to its share
  /// of the machine's cores, and selects its GPU. The process stays in the job until it ends.
  World();

  int rank() const;
  int size() const;
  /// The rank and the size, counting only the processes on this machine.
  int local_rank() const;
  int local_size() const;

  /// Combines all ranks' tensors in place, and returns the tensor. Autograd does not record any of these calls.
  Tensor all_reduce(const Tensor& tensor, ReduceOp op = ReduceOp::Sum) const;
  /// Copies the root's elements into every rank's tensors. An error names the first key in which the ranks differ.
  Tensor broadcast(const Tensor& tensor, int root = 0) const;
  void broadcast(const StateDict& tensors, int root = 0) const;
  /// A copy of each rank's tensor. Their sizes may differ.
  std::vector<Tensor> all_gather(const Tensor& tensor) const;
  /// Waits until every rank has called it.
  void barrier() const;

  /// How long this process waits for the others before it throws. At first it is 30 minutes.
  void set_timeout(std::chrono::milliseconds timeout) const;
  /// How CUDA tensors are sent: "nccl" or "mpi". It is empty until the first one has been sent.
  std::string gpu_transport() const;

 private:
  friend class DistributedOptimizer;

  /// Null in a world of one.
  ProcessGroup* group_;
};

}  // namespace wick::distributed
