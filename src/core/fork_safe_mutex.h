#pragma once

#include <pthread.h>

#include <mutex>

namespace wick {

/// A mutex of the whole process, one for each `Tag`. `fork` waits for it, so a child never inherits it locked or finds
/// what it guards half changed. Never lock two of these mutexes at once.
template <class Tag>
std::mutex& fork_safe_mutex() {
  static constinit std::mutex mutex;
  // Unlike the guard of a static's initialiser, this is not left locked in a child.
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] { pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); }); });
  return mutex;
}

}  // namespace wick
