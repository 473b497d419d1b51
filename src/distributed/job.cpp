#include "src/distributed/job.h"

#include <wick/ops/create.h>

#include "src/core/check.h"
#include "src/core/deferral.h"
#include "src/distributed/placement.h"

#include <algorithm>
#include <cstdlib>

namespace wick::distributed {
namespace {

/// How long a failing rank waits for the others to notice, before `mpirun` kills them.
constexpr std::chrono::seconds kGrace{3};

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

Job* Job::join() {
  static Job* const job = start();
  return job != nullptr && job->link_.size() > 1 ? job : nullptr;
}

Job* Job::start() {
  check(!is_true(MPI_Finalized), "World", "the program has called MPI_Finalize; make the World before that");
  const bool starts_mpi = !is_true(MPI_Initialized);
  if (starts_mpi && !was_launched()) return nullptr;
  int support = MPI_THREAD_SINGLE;
  starts_mpi ? MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &support) : MPI_Query_thread(&support);

  static Job* const job = in_name_of("World", [support] { return new Job(support == MPI_THREAD_MULTIPLE); });
  // MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF, whoever calls it.
  int key = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end_mpi, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, job);
  if (starts_mpi) on_exit(end_process, job);
  in_name_of("World", [] { take_place(job->link_); });
  return job;
}

bool Job::leave(bool is_patient) {
  if (has_left_.exchange(true)) return true;
  if (!is_patient) link_.set_timeout(kGrace);
  bool all_are_leaving = false;
  courier_.submit([&] { all_are_leaving = link_.leave(); }).await();
  return all_are_leaving;
}

int Job::end_mpi(MPI_Comm /*self*/, int /*key*/, void* job, void* /*extra*/) {
  if (!static_cast<Job*>(job)->leave(/*is_patient=*/true)) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  return MPI_SUCCESS;
}

/// If a process ends without MPI_Finalize, `mpirun` ends the job.
void Job::end_process(int status, void* job) {
  Job& self = *static_cast<Job*>(job);
  if (getpid() != self.process_ || is_true(MPI_Finalized)) return;
  // Or what it has printed would wait for the other ranks.
  std::fflush(nullptr);
  if (self.leave(/*is_patient=*/status == EXIT_SUCCESS)) MPI_Finalize();
}

Receipt Job::submit(const Tensor& data, std::function<void(Link&, Carrier&)> task) {
  require(getpid() == process_, "this process is a fork of a rank; communicate from the rank itself");
  require(!has_left_, "MPI has been finalized; communicate before that");
  // Kernels that a compiled call has deferred run on this thread, and not on the one that communicates.
  elements_to_write(data, "communicating");
  const auto ready = std::make_shared<cuda::Event>();
  if (data.is_cuda()) ready->record(cuda::current_stream(data.device().index()));
  return courier_.submit([this, ready, task = std::move(task)] {
    ready->synchronize();
    task(link_, carrier_);
  });
}

void Job::barrier(const std::string& call) {
  submit(empty({0}), [&](Link& link, Carrier& /*carrier*/) { link.agree(call); }).await();
}

void Job::all_reduce(const std::string& call, const Tensor& data, ReduceKind how) {
  submit(data, [&](Link& link, Carrier& carrier) {
    link.agree(call);
    carrier.all_reduce(data, how);
  }).await();
}

void Job::broadcast(const std::string& call, const Tensor& data, int root) {
  submit(data, [&](Link& link, Carrier& carrier) {
    link.agree(call);
    carrier.broadcast(data, root);
  }).await();
}

Tensor Job::all_gather(const std::string& call, const Tensor& own) {
  Tensor all = own.new_empty({link_.size(), own.numel()});
  submit(all, [&](Link& link, Carrier& carrier) {
    link.agree(call);
    carrier.all_gather(all, own);
  }).await();
  return all;
}

}  // namespace wick::distributed
