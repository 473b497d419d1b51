#include "src/core/memory_limit.h"

#include "src/core/cgroup.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <new>

namespace wick {
namespace {

size_t physical_limit() {
  // Not a static with an initialiser, whose guard `fork` could leave locked in a child.
  static constinit std::atomic<size_t> known = 0;
  if (known != 0) return known;
  const auto machine = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  try {
    return known = std::min(machine, cgroup_memory_limit("/proc/self/cgroup", "/sys/fs/cgroup"));
  } catch (const std::bad_alloc&) {
    return 0;
  }
}

size_t soft_limit(int resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

}  // namespace

size_t memory_limit() noexcept { return std::min({physical_limit(), soft_limit(RLIMIT_AS), soft_limit(RLIMIT_DATA)}); }

}  // namespace wick
