#include "src/dispatch/cuda_module.h"

#include "src/core/check.h"
#include "src/dispatch/builtins.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>

namespace wick {
namespace {

#ifdef WICK_STATIC_LIBRARY
constexpr bool kIsStatic = true;
#else
constexpr bool kIsStatic = false;
#endif

/// The directory of libwick.so, as it was resolved at loading.
std::string library_directory() {
  Dl_info info;
  void* library = nullptr;
  std::array<char, PATH_MAX> directory{};
  require(dladdr1(&kModuleVersion, &info, &library, RTLD_DL_LINKMAP) != 0 &&
              dlinfo(library, RTLD_DI_ORIGIN, directory.data()) == 0,
          "no module, as the library cannot tell where it is; set WICK_CUDA_MODULE to the path of libwick_cuda.so");
  return directory.data();
}

std::string find_module() {
  require(!kIsStatic, "no module, as a static Wick is CPU-only; link the shared library");
  if (const char* chosen = std::getenv("WICK_CUDA_MODULE"); chosen != nullptr && *chosen != '\0') {
    require(access(chosen, F_OK) == 0, "no module at {}; correct or unset WICK_CUDA_MODULE", chosen);
    // dlopen would search the library path for a bare name.
    return *chosen == '/' ? chosen : fmt::format("./{}", chosen);
  }
  std::string path = library_directory() + "/libwick_cuda.so";
  require(access(path.c_str(), F_OK) == 0,
          "no module at {}; build Wick where the CUDA toolkit and cuDNN are installed, with -DWICK_CUDA=ON", path);
  // The module would find that out too, but only after cuBLAS had taken a tenth of a second and 190 MB to load.
  require(dlopen("libcuda.so.1", RTLD_LAZY) != nullptr,
          "no driver, as libcuda.so.1 cannot be loaded; install NVIDIA's driver, or use the CPU");
  return path;
}

std::string describe_version(int version) {
  return fmt::format("{}.{}.{}", version / 1'000'000, version / 1000 % 1000, version % 1000);
}

void load(const std::string& path) {
  // Symbols are bound lazily, so that a module of another version still loads and can report its version.
  void* module = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (module == nullptr) {
    reject("the module {} cannot be loaded ({}); if cuBLAS or cuDNN is missing, add its directory to LD_LIBRARY_PATH",
           path, dlerror());
  }
  const auto version = reinterpret_cast<decltype(&wick_cuda_version)>(dlsym(module, "wick_cuda_version"));
  const auto enter = reinterpret_cast<decltype(&wick_cuda_register)>(dlsym(module, "wick_cuda_register"));
  require(version != nullptr && enter != nullptr, "{} is no CUDA module of Wick's; use libwick_cuda.so", path);
  require(version() == kModuleVersion, "the module {} is version {} and the library is {}; install both from one build",
          path, describe_version(version()), describe_version(kModuleVersion));
  enter();
}

}  // namespace

void load_cuda_module() {
  // This comes first so that an error from it is not remembered as the reason why CUDA is unavailable.
  load_builtins();
  static const auto* const cause = new std::string([] {
    try {
      load(find_module());
      return std::string();
    } catch (const Error& error) {
      return error.msg();
    }
  }());
  require(cause->empty(), "CUDA is not available: {}", *cause);
}

}  // namespace wick
