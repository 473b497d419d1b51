#pragma once

#include <driver_types.h>

#include <cstddef>
#include <span>
#include <type_traits>

namespace wick::sim {

using AnyKernel = void (*)();

/// Checks a launch and queues it. Each thread will run `call` on a copy of `arguments`.
cudaError_t queue_kernel(const cudaLaunchConfig_t& config, AnyKernel kernel, std::span<const std::byte> arguments,
                         void (*call)(AnyKernel kernel, const void* arguments));

/// Checks a pointer that is passed directly, to give a clear message. A bad pointer inside a struct faults when it is
/// used.
void check_pointer(const void* pointer);

template <class T>
void check_argument(const T& argument) {
  if constexpr (std::is_pointer_v<T>) check_pointer(argument);
}

/// `cudaLaunchKernelEx`.
template <class... Parameters, class... Arguments>
cudaError_t launch(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...), const Arguments&... arguments) {
  static_assert((std::is_trivially_copyable_v<Parameters> && ...), "a GPU gets its arguments as bytes");
  using Kernel = decltype(kernel);
  (check_argument(arguments), ...);
  const auto bound = [... values = Parameters(arguments)](Kernel function) { function(values...); };
  return queue_kernel(*config, reinterpret_cast<AnyKernel>(kernel), std::as_bytes(std::span(&bound, 1)),
                      [](AnyKernel function, const void* copy) {
                        (*static_cast<decltype(bound)*>(copy))(reinterpret_cast<Kernel>(function));
                      });
}

}  // namespace wick::sim
