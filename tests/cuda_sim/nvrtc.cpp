// The real NVRTC compiles each generated source to a cubin, which nothing here can run. So loading that cubin builds
// the same source, with the same headers, for the host.

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <nvrtc.h>

#include "tests/cuda_sim/fault.h"
#include "tests/cuda_sim/launch.h"
#include "tests/cuda_sim/machine.h"
#include "tests/cuda_sim/threads.h"

#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

using namespace wick::sim;

struct CUkern_st {
  size_t argument_bytes;
  void (*run_thread)(const Coordinates* coordinates, const void* arguments);
};

struct CUlib_st {
  CUkern_st kernel;
};

namespace {

constexpr const char* kGeneratedCode =
#include "generated_code.inc"
    ;

/// Wick compiles and loads one source at a time on a thread.
struct Latest {
  std::string source;
  std::map<std::string, std::string> headers;
  std::string cubin;
};
thread_local Latest latest;

void write_file(const std::filesystem::path& path, const std::string& text) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path) << text << '\n';
}

/// Writes a program's PTX to the file that WICK_SIM_PTX names, if any, so that a test can read the GPU's instructions.
void save_ptx(nvrtcProgram program) {
  const char* path = std::getenv("WICK_SIM_PTX");
  size_t size = 0;
  if (path == nullptr || nvrtcGetPTXSize(program, &size) != NVRTC_SUCCESS) return;
  std::string ptx(size - 1, ' ');
  if (nvrtcGetPTX(program, ptx.data()) == NVRTC_SUCCESS) write_file(path, ptx);
}

CUkern_st build_for_host() {
  std::string folder = std::filesystem::temp_directory_path() / "wick-kernel-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) fault("the folder {} cannot be made", folder);
  for (const auto& [name, text] : latest.headers) write_file(fmt::format("{}/{}", folder, name), text);
  write_file(folder + "/generated_code.h", kGeneratedCode);
  write_file(folder + "/fused.cpp", latest.source + "WICK_EXPORT_KERNEL(fused)");
  // A GPU faults on a misaligned vector, which the host would load without complaint.
  const std::string command = fmt::format(
      "cd '{}' && {} -std=c++20 -w -nostdinc -nostdlib -ffp-contract=off -fPIC -shared -I. -include generated_code.h "
      "-fsanitize=alignment -fsanitize-undefined-trap-on-error fused.cpp -lm -o fused.so",
      folder, WICK_HOST_COMPILER);
  if (std::system(command.c_str()) != 0) fault("the host cannot compile what NVRTC did: {}", command);
  void* const library = dlopen((folder + "/fused.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) fault("{}", dlerror());
  std::filesystem::remove_all(folder);
  return {*static_cast<const size_t*>(dlsym(library, "argument_bytes")),
          reinterpret_cast<decltype(CUkern_st::run_thread)>(dlsym(library, "run_thread"))};
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

extern "C" {

decltype(nvrtcCreateProgram) __real_nvrtcCreateProgram;
decltype(nvrtcGetCUBIN) __real_nvrtcGetCUBIN;

nvrtcResult __wrap_nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int count,
                                      const char* const* texts, const char* const* names) {
  latest = {source, {}, {}};
  for (int i = 0; i < count; ++i) latest.headers[names[i]] = texts[i];
  return __real_nvrtcCreateProgram(program, source, name, count, texts, names);
}

nvrtcResult __wrap_nvrtcGetCUBIN(nvrtcProgram program, char* cubin) {
  size_t size = 0;
  nvrtcResult result = nvrtcGetCUBINSize(program, &size);
  if (result == NVRTC_SUCCESS) result = __real_nvrtcGetCUBIN(program, cubin);
  if (result == NVRTC_SUCCESS) latest.cubin.assign(cubin, size);
  save_ptx(program);
  return result;
}
}

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* code, cudaJitOption* /*jit_options*/,
                                void** /*jit_values*/, unsigned /*jit_count*/, cudaLibraryOption* /*options*/,
                                void** /*values*/, unsigned /*count*/) {
  const std::string& cubin = latest.cubin;
  if (!cubin.starts_with("\177ELF") || std::memcmp(code, cubin.data(), cubin.size()) != 0)
    return cudaErrorInvalidKernelImage;
  *library = new CUlib_st{only_counts() ? CUkern_st{} : build_for_host()};
  return cudaSuccess;
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* name) {
  if (latest.cubin.find(std::string(".text.") + name + '\0') == std::string::npos) return cudaErrorSymbolNotFound;
  *kernel = &library->kernel;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  const CUkern_st& kernel = *static_cast<const CUkern_st*>(handle);
  return queue_kernel({grid, block, shared_bytes, stream, nullptr, 0}, reinterpret_cast<AnyKernel>(kernel.run_thread),
                      {static_cast<const std::byte*>(arguments[0]), kernel.argument_bytes},
                      [](AnyKernel run_thread, const void* copy) {
                        reinterpret_cast<decltype(CUkern_st::run_thread)>(run_thread)(&running, copy);
                      });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
