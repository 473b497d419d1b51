#include "src/distributed/process_group.h"

#include <wick/ops/create.h>

#include "src/core/check.h"
#include "src/core/deferral.h"
#include "src/distributed/placement.h"

#include <algorithm>
#include <cstdlib>

namespace wick::distributed {
namespace {

/// How long a failing rank waits for the others to notice, before `mpirun` kills them.
constexpr std::chrono::seconds kGracePeriod{3};

bool is_true(int (*ask)(int*)) {
  int answer = 0;
  ask(&answer);
  return answer != 0;
}

bool was_launched() {
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"},
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

}  // namespace

ProcessGroup* ProcessGroup::join() {
  static ProcessGroup* const group = start();
  return group != nullptr && group->communicator_.size() > 1 ? group : nullptr;
}

ProcessGroup* ProcessGroup::start() {
  check(!is_true(MPI_Finalized), "World", "the program has called MPI_Finalize; make the World before that");
  const bool starts_mpi = !is_true(MPI_Initialized);
  if (starts_mpi && !was_launched()) return nullptr;
  int support = MPI_THREAD_SINGLE;
  starts_mpi ? MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &support) : MPI_Query_thread(&support);

  static ProcessGroup* const group =
      in_name_of("World", [support] { return new ProcessGroup(support == MPI_THREAD_MULTIPLE); });
  // MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF, whoever calls it.
  int key = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end_mpi, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, group);
  if (starts_mpi) on_exit(end_process, group);
  in_name_of("World", [] { assign_cores_and_gpu(group->communicator_); });
  return group;
}

bool ProcessGroup::shut_down(bool is_clean_exit) {
  if (has_shut_down_.exchange(true)) return true;
  if (!is_clean_exit) communicator_.set_timeout(kGracePeriod);
  bool all_have_shut_down = false;
  queue_.submit([&] { all_have_shut_down = communicator_.shut_down(); }).wait();
  return all_have_shut_down;
}

int ProcessGroup::end_mpi(MPI_Comm /*self*/, int /*key*/, void* group, void* /*extra*/) {
  if (!static_cast<ProcessGroup*>(group)->shut_down(/*is_clean_exit=*/true)) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  return MPI_SUCCESS;
}

/// If a process ends without MPI_Finalize, `mpirun` ends the job.
void ProcessGroup::end_process(int status, void* group) {
  ProcessGroup& self = *static_cast<ProcessGroup*>(group);
  if (getpid() != self.process_ || is_true(MPI_Finalized)) return;
  // Flush first, or buffered output would not appear until the other ranks have ended too.
  std::fflush(nullptr);
  if (self.shut_down(/*is_clean_exit=*/status == EXIT_SUCCESS)) MPI_Finalize();
}

Work ProcessGroup::submit(const Tensor& data, std::function<void(MpiCommunicator&, Transport&)> task) {
  require(getpid() == process_, "this process is a fork of a rank; communicate from the rank itself");
  require(!has_shut_down_, "MPI has been finalized; communicate before that");
  // Kernels that a compiled call has deferred run on this thread, and not on the one that communicates.
  elements_to_write(data, "communicating");
  const auto ready = std::make_shared<cuda::Event>();
  if (data.is_cuda()) ready->record(cuda::current_stream(data.device().index()));
  return queue_.submit([this, ready, task = std::move(task)] {
    ready->synchronize();
    task(communicator_, transport_);
  });
}

void ProcessGroup::barrier(const std::string& call) {
  submit(empty({0}, kCPU), [&](MpiCommunicator& communicator, Transport& /*transport*/) {
    communicator.check_same_call(call);
  }).wait();
}

void ProcessGroup::all_reduce(const std::string& call, const Tensor& data, ReduceKind how) {
  submit(data, [&](MpiCommunicator& communicator, Transport& transport) {
    communicator.check_same_call(call);
    transport.all_reduce(data, how);
  }).wait();
}

void ProcessGroup::broadcast(const std::string& call, const Tensor& data, int root) {
  submit(data, [&](MpiCommunicator& communicator, Transport& transport) {
    communicator.check_same_call(call);
    transport.broadcast(data, root);
  }).wait();
}

Tensor ProcessGroup::all_gather(const std::string& call, const Tensor& own) {
  Tensor all = own.new_empty({communicator_.size(), own.numel()});
  submit(all, [&](MpiCommunicator& communicator, Transport& transport) {
    communicator.check_same_call(call);
    transport.all_gather(all, own);
  }).wait();
  return all;
}

}  // namespace wick::distributed
