#include "kernels/cuda/nvidia_libraries.h"

#include <cudnn_graph.h>
#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <nvrtc.h>

#include <array>
#include <climits>
#include <string>

namespace wick::gpu {
namespace {

/// The directory of the library that has this function, as it was resolved at loading.
template <class Function>
std::string directory_of_library_with(Function* function) {
  Dl_info info;
  void* library = nullptr;
  std::array<char, PATH_MAX> directory{};
  const bool is_known = dladdr1(reinterpret_cast<const void*>(function), &info, &library, RTLD_DL_LINKMAP) != 0 &&
                        dlinfo(library, RTLD_DI_ORIGIN, directory.data()) == 0;
  return is_known ? directory.data() : "";
}

}  // namespace

void* open_nvidia_library(const char* name) {
  constexpr int kMode = RTLD_LAZY | RTLD_LOCAL;
  if (void* library = dlopen(name, kMode)) return library;
  for (const std::string& known :
       {directory_of_library_with(nvrtcVersion), directory_of_library_with(cudnnGetVersion)}) {
    if (known.empty()) continue;
    for (const char* relative : {".", "../../cu13/lib", "../../nccl/lib"}) {
      if (void* library = dlopen(fmt::format("{}/{}/{}", known, relative, name).c_str(), kMode)) return library;
    }
  }
  return nullptr;
}

void load_nvrtc_builtins() {
  int major = 0;
  int minor = 0;
  if (nvrtcVersion(&major, &minor) == NVRTC_SUCCESS)
    open_nvidia_library(fmt::format("libnvrtc-builtins.so.{}.{}", major, minor).c_str());
}

}  // namespace wick::gpu
