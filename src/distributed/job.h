#pragma once

#include "src/distributed/carrier.h"
#include "src/distributed/courier.h"

#include <unistd.h>

namespace wick::distributed {

/// This process's part in the MPI job, from first use until the process ends. All its messages are sent by one thread.
/// A `call` describes a collective, and must be the same on all ranks: see Note [Agreement].
class Job {
 public:
  /// Null unless the process is one of several.
  static Job* join();

  Link& link() { return link_; }
  const Carrier& carrier() const { return carrier_; }

  /// Queues a task, which runs once the work that fills `data` is done. Leave the tensor alone until it has.
  Receipt submit(const Tensor& data, std::function<void(Link&, Carrier&)> task);

  /// These wait for their turn and their result. Tensors are contiguous.
  void barrier(const std::string& call);
  void all_reduce(const std::string& call, const Tensor& data, ReduceKind how);
  void broadcast(const std::string& call, const Tensor& data, int root);
  /// A row for each rank's vector, all of one length.
  Tensor all_gather(const std::string& call, const Tensor& own);

 private:
  explicit Job(bool may_use_thread) : courier_(may_use_thread) {}

  static Job* start();
  static void end_process(int status, void* job);
  static int end_mpi(MPI_Comm self, int key, void* job, void* extra);
  bool leave(bool is_patient);

  Link link_;
  Carrier carrier_{link_};
  Courier courier_;
  /// A forked child has neither the thread nor a rank.
  const pid_t process_ = getpid();
  std::atomic<bool> has_left_ = false;
};

}  // namespace wick::distributed
