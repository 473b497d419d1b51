#pragma once

#include "src/distributed/task_queue.h"
#include "src/distributed/transport.h"

#include <unistd.h>

namespace wick::distributed {

/// This process's part in the MPI job, from first use until the process ends. All its messages are sent by one thread.
/// A `call` describes a collective, and must be the same on all ranks: see Note [Matching collectives].
class ProcessGroup {
 public:
  /// Joins the MPI job on first use. Returns null if this is the only process.
  static ProcessGroup* join();

  MpiCommunicator& communicator() { return communicator_; }
  const Transport& transport() const { return transport_; }

  /// Queues a task, which runs once the work that fills `data` is done. Leave the tensor alone until it has.
  Work submit(const Tensor& data, std::function<void(MpiCommunicator&, Transport&)> task);

  /// These run after the queued tasks, and block until they are done. Tensors must be contiguous.
  void barrier(const std::string& call);
  void all_reduce(const std::string& call, const Tensor& data, ReduceKind how);
  void broadcast(const std::string& call, const Tensor& data, int root);
  /// Returns a matrix with a row for each rank. The ranks' vectors must have the same length.
  Tensor all_gather(const std::string& call, const Tensor& own);

 private:
  explicit ProcessGroup(bool may_use_thread) : queue_(may_use_thread) {}

  static ProcessGroup* start();
  static void end_process(int status, void* group);
  static int end_mpi(MPI_Comm self, int key, void* group, void* extra);
  bool shut_down(bool is_clean_exit);

  MpiCommunicator communicator_;
  Transport transport_{communicator_};
  TaskQueue queue_;
  /// A forked child has neither the thread nor a rank.
  const pid_t process_ = getpid();
  std::atomic<bool> has_shut_down_ = false;
};

}  // namespace wick::distributed
