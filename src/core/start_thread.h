#pragma once

#include <wick/cpu.h>

#include <system_error>
#include <thread>

namespace wick {

/// Starts a thread. If that fails, it empties the allocator's cache to make room for the stack, and tries again.
template <class Work>
std::thread start_thread(const Work& work) {
  try {
    return std::thread(work);
  } catch (const std::system_error&) {
    cpu::empty_cache();
    return std::thread(work);
  }
}

}  // namespace wick
