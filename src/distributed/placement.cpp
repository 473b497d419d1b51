#include "src/distributed/placement.h"

#include <wick/cuda.h>

#include "src/core/processors.h"
#include "src/distributed/binding.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

namespace wick::distributed {
namespace {

cpu_set_t processors_of(pid_t process) {
  cpu_set_t allowed{};
  sched_getaffinity(process, sizeof(allowed), &allowed);
  return allowed;
}

void move_all_threads_to(const cpu_set_t& processors) {
  std::error_code error;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", error)) {
    sched_setaffinity(std::stoi(thread.path().filename()), sizeof(processors), &processors);
  }
}

/// The ranks that may run on one of this rank's processors, itself included.
int count_sharers(MpiCommunicator& communicator) {
  const cpu_set_t own = processors_of(0);
  const auto overlaps = [&own](const std::string& bytes) {
    cpu_set_t common;
    std::memcpy(&common, bytes.data(), sizeof(common));
    CPU_AND(&common, &common, &own);
    return CPU_COUNT(&common) > 0;
  };
  return std::ranges::count_if(communicator.gather_on_machine({reinterpret_cast<const char*>(&own), sizeof(own)}),
                               overlaps);
}

}  // namespace

void assign_cores_and_gpu(MpiCommunicator& communicator) {
  const cpu_set_t of_launcher = processors_of(getppid());
  if (is_bound_by_default(communicator) && CPU_COUNT(&of_launcher) > communicator.local_size())
    move_all_threads_to(of_launcher);
  detail::share_processors(std::max(count_sharers(communicator), 1));
  if (communicator.size() > 1 && cuda::is_available()) {
    cuda::set_device(communicator.local_rank() % static_cast<int>(cuda::device_count()));
  }
}

}  // namespace wick::distributed
