#include "tests/cuda_sim/launch.h"

#include "tests/cuda_sim/machine.h"
#include "tests/cuda_sim/memory.h"
#include "tests/cuda_sim/queues.h"
#include "tests/cuda_sim/threads.h"

#include <cstring>
#include <vector>

namespace wick::sim {
namespace {

bool is_within(dim3 size, dim3 limit) {
  return size.x > 0 && size.y > 0 && size.z > 0 && size.x <= limit.x && size.y <= limit.y && size.z <= limit.z;
}

}  // namespace

void check_pointer(const void* pointer) {
  const auto lock = lock_machine();
  check_kernel_pointer(pointer, current_device);
}

cudaError_t queue_kernel(const cudaLaunchConfig_t& config, AnyKernel kernel, std::span<const std::byte> arguments,
                         void (*call)(AnyKernel, const void*)) {
  // The limit since CUDA 12.1, on sm_70 and later.
  constexpr size_t kMostArgumentBytes = 32764;
  const auto lock = lock_machine();
  const dim3 grid = config.gridDim;
  const dim3 block = config.blockDim;
  if (!is_within(grid, {0x7fffffff, 65535, 65535}) || !is_within(block, {1024, 1024, 64}) ||
      block.x * block.y * block.z > 1024) {
    return cudaErrorInvalidConfiguration;
  }
  if (config.dynamicSmemBytes != 0 || config.numAttrs != 0) return cudaErrorNotSupported;
  if (arguments.size() > kMostArgumentBytes) return cudaErrorInvalidValue;
  Queue& queue = queue_of(config.stream);
  if (queue.device() != current_device) return cudaErrorInvalidResourceHandle;

  if (only_counts()) {
    queue.submit({});
    return cudaSuccess;
  }

  std::vector<uint64_t> words((arguments.size() / sizeof(uint64_t)) + 1);
  std::memcpy(words.data(), arguments.data(), arguments.size());
  resolve_arguments(words, current_device);
  queue.submit([=, words = std::move(words)] {
    run_grid(grid, block, [&] { call(kernel, words.data()); });
    check_margins(words);
  });
  return cudaSuccess;
}

}  // namespace wick::sim
