#pragma once

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

namespace wick {

/// The lowest limit on memory among a process's cgroups (v1 or v2) and their ancestors, or SIZE_MAX.
/// `membership` is its file of lines "id:controllers:path", and `root` is where the hierarchies are mounted.
inline size_t cgroup_memory_limit(const std::string& membership, const std::string& root) {
  size_t lowest = SIZE_MAX;
  std::ifstream lines(membership);
  for (std::string id, controllers, group;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);) {
    const bool is_unified = controllers.empty();
    if (!is_unified && controllers != "memory") continue;
    const std::string mount = is_unified ? root : root + "/memory";
    const auto files = is_unified ? std::vector{"memory.max", "memory.high"} : std::vector{"memory.limit_in_bytes"};
    // A container has its own group mounted as the root, so the deeper folders may not exist.
    group += '/';
    for (size_t slash = 0; (slash = group.find('/', slash)) != std::string::npos; ++slash) {
      for (const char* file : files) {
        size_t limit = 0;
        if (std::ifstream(mount + group.substr(0, slash + 1) + file) >> limit) lowest = std::min(lowest, limit);
      }
    }
  }
  return lowest;
}

}  // namespace wick
