#include "kernels/cuda/fused/compiler.h"

#include <nvrtc.h>

#include "kernels/cuda/runtime/architecture.h"
#include "kernels/cuda/runtime/status.h"

#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace wick::gpu {
namespace {

struct Header {
  const char* name;
  const char* text;
};

/// cmake/cuda.cmake lists them.
constexpr Header kEmbeddedHeaders[]{
#include "embedded_headers.inc"
};

constexpr std::array kStandardHeaders{"cmath", "cstdint", "cstring", "limits", "numbers", "ostream", "type_traits"};

void require_compiled(nvrtcResult result, const std::string& log = {}) {
  require(result == NVRTC_SUCCESS,
          R"(NVRTC could not compile a fused kernel: {}; use a toolkit that knows this GPU, or backend("eager"){}{})",
          nvrtcGetErrorString(result), log.empty() ? "" : "\n", log);
}

struct DestroyProgram {
  void operator()(nvrtcProgram program) const { nvrtcDestroyProgram(&program); }
};
using Program = std::unique_ptr<_nvrtcProgram, DestroyProgram>;

Program make_program(const std::string& source) {
  std::vector<const char*> names(kStandardHeaders.begin(), kStandardHeaders.end());
  std::vector<const char*> texts(names.size(), R"(#include "kernels/cuda/fused/device/standard.cuh")");
  for (const auto& [name, text] : kEmbeddedHeaders) {
    names.push_back(name);
    texts.push_back(text);
  }
  nvrtcProgram program = nullptr;
  require_compiled(nvrtcCreateProgram(&program, source.c_str(), "fused.cu", static_cast<int>(names.size()),
                                      texts.data(), names.data()));
  return Program(program);
}

std::string log_of(const Program& program) {
  size_t size = 0;
  if (nvrtcGetProgramLogSize(program.get(), &size) != NVRTC_SUCCESS || size == 0) return {};
  std::string log(size - 1, ' ');
  return nvrtcGetProgramLog(program.get(), log.data()) == NVRTC_SUCCESS ? log : "";
}

std::vector<char> cubin_of(const std::string& source, int architecture) {
  const Program program = make_program(source);
  const std::string target = fmt::format("--gpu-architecture=sm_{}", architecture);
  // As in the other kernels, fused multiply-adds are written out where they are wanted.
  const std::array options{target.c_str(), "--std=c++20", "--fmad=false", "--device-as-default-execution-space"};
  const nvrtcResult result = nvrtcCompileProgram(program.get(), options.size(), options.data());
  require_compiled(result, log_of(program));
  size_t size = 0;
  require_compiled(nvrtcGetCUBINSize(program.get(), &size));
  std::vector<char> cubin(size);
  require_compiled(nvrtcGetCUBIN(program.get(), cubin.data()));
  return cubin;
}

struct Loaded {
  /// The driver may read it for as long as the kernel exists.
  std::vector<char> cubin;
  cudaKernel_t kernel = nullptr;
};

}  // namespace

cudaKernel_t compiled_kernel(const std::string& source) {
  static constinit std::mutex mutex;
  // Never destroyed, as the driver may be gone by then.
  static auto* const kernels = new std::map<std::pair<int, std::string>, Loaded>;
  const int architecture = current_architecture();
  const std::scoped_lock lock(mutex);
  Loaded& loaded = (*kernels)[{architecture, source}];
  if (loaded.kernel != nullptr) return loaded.kernel;
  loaded.cubin = cubin_of(source, architecture);
  cudaLibrary_t library = nullptr;
  require_success(cudaLibraryLoadData(&library, loaded.cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
                  "load a fused kernel");
  require_success(cudaLibraryGetKernel(&loaded.kernel, library, "fused"), "find a fused kernel");
  return loaded.kernel;
}

}  // namespace wick::gpu
