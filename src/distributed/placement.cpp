#include "src/distributed/placement.h"

#include <wick/cuda.h>

#include "src/core/processors.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>

namespace wick::distributed {
namespace {

cpu_set_t processors_of(pid_t process) {
  cpu_set_t allowed{};
  sched_getaffinity(process, sizeof(allowed), &allowed);
  return allowed;
}

/// Unless it is told otherwise, Open MPI binds each of two ranks to a single core, however many there are.
bool is_bound_by_default() {
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  constexpr std::array kChoices{"OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_rmaps_base_mapping_policy",
                                "OMPI_MCA_hwloc_base_cpu_set",        "OMPI_MCA_hwloc_base_cpu_list",
                                "OMPI_MCA_rmaps_rank_file_path",      "OMPI_MCA_orte_rankfile"};
  return is_set("OMPI_MCA_orte_bound_at_launch") && std::ranges::none_of(kChoices, is_set);
}

void move_all_threads_to(const cpu_set_t& processors) {
  std::error_code error;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", error)) {
    sched_setaffinity(std::stoi(thread.path().filename()), sizeof(processors), &processors);
  }
}

/// The ranks that may run on one of this rank's processors, itself included.
int count_sharers(const MpiCommunicator& communicator) {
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

void assign_cores_and_gpu(const MpiCommunicator& communicator) {
  const cpu_set_t of_launcher = processors_of(getppid());
  if (is_bound_by_default() && CPU_COUNT(&of_launcher) > communicator.local_size()) move_all_threads_to(of_launcher);
  detail::share_processors(std::max(count_sharers(communicator), 1));
  if (communicator.size() > 1 && cuda::is_available()) {
    cuda::set_device(communicator.local_rank() % static_cast<int>(cuda::device_count()));
  }
}

}  // namespace wick::distributed
