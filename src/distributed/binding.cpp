#include "src/distributed/binding.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

// Open MPI 4 tells each rank in its environment that it is bound, and what the user chose. Open MPI 5 tells it neither,
// so the choice is read from the launcher, which is the parent of the ranks on its own machine.

namespace wick::distributed {
namespace {

/// What one rank can tell about the binding.
enum class Binding : char { Unknown, Default, Chosen };

/// The parameters of Open MPI 4 and 5 that choose a binding, or how their names begin.
constexpr std::array kBindingParameters{
    "hwloc_base_binding_policy",    "hwloc_base_bind_to_",       "hwloc_base_cpu_",      "hwloc_default_cpu_list",
    "hwloc_default_binding_policy", "rmaps_base_mapping_policy", "rmaps_base_cpus_per_", "orte_rankfile",
    "rmaps_default_mapping_policy", "rmaps_rank_file_path"};
/// The same for the options of Open MPI 5's launcher, which also takes the parameters.
constexpr std::array kBindingOptions{"--bind", "--map", "--cpu-set", "--cpu-list", "--cpus-per-", "--rankfile"};

/// The entries of a process's "cmdline" or "environ". There are none if it cannot be read.
std::vector<std::string> entries_of(pid_t process, const char* list) {
  std::ifstream file(fmt::format("/proc/{}/{}", process, list));
  std::vector<std::string> entries;
  for (std::string entry; std::getline(file, entry, '\0');) entries.push_back(entry);
  return entries;
}

bool starts_with_any(std::string_view text, std::span<const char* const> beginnings) {
  return std::ranges::any_of(beginnings, [text](const char* beginning) { return text.starts_with(beginning); });
}

bool environment_chooses_binding(pid_t process) {
  return std::ranges::any_of(entries_of(process, "environ"), [](std::string_view variable) {
    return starts_with_any(variable, std::array{"OMPI_MCA_", "PRTE_MCA_"}) &&
           starts_with_any(variable.substr(std::string_view("OMPI_MCA_").size()), kBindingParameters);
  });
}

bool argument_chooses_binding(std::string_view argument) {
  return starts_with_any(argument, kBindingOptions) || starts_with_any(argument, kBindingParameters);
}

Binding binding_seen_here() {
  if (environment_chooses_binding(getpid())) return Binding::Chosen;
  if (std::getenv("OMPI_MCA_orte_bound_at_launch") != nullptr) return Binding::Default;
  if (std::getenv("PRTE_LAUNCHED") == nullptr) return Binding::Unknown;
  const std::vector<std::string> command = entries_of(getppid(), "cmdline");
  // `mpirun` replaces itself with this program.
  if (command.empty() || std::filesystem::path(command.front()).filename() != "prterun") return Binding::Unknown;
  const bool is_chosen =
      std::ranges::any_of(command, argument_chooses_binding) || environment_chooses_binding(getppid());
  return is_chosen ? Binding::Chosen : Binding::Default;
}

}  // namespace

bool is_bound_by_default(MpiCommunicator& communicator) {
  const auto text_of = [](Binding binding) { return std::string(1, static_cast<char>(binding)); };
  const std::vector<std::string> seen = communicator.gather_in_job(text_of(binding_seen_here()));
  return std::ranges::count(seen, text_of(Binding::Default)) > 0 &&
         std::ranges::count(seen, text_of(Binding::Chosen)) == 0;
}

}  // namespace wick::distributed
