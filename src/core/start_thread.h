#pragma once

#include <wick/cpu.h>

#include <system_error>
#include <thread>

namespace wick {

/// `std::thread(work)`, for whose stack the allocator's cache makes room if need be.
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
