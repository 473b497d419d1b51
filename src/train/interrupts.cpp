#include "src/train/interrupts.h"

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <mutex>

namespace wick::train {
namespace {

constexpr std::array kSignals{SIGINT, SIGTERM};

constinit std::atomic<int> last_signal = 0;
constinit std::mutex mutex;
constinit int scopes = 0;

void note(int number) {
  if (last_signal != SIGTERM) last_signal = number;
}

void replace_handler(int number, void (*old)(int), void (*wanted)(int)) {
  struct sigaction action{};
  if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != old) return;
  action = {};
  action.sa_handler = wanted;
  // A second Ctrl-C then ends the process at once.
  action.sa_flags = SA_RESTART | (number == SIGINT ? SA_RESETHAND : 0);
  sigaction(number, &action, nullptr);
}

}  // namespace

InterruptScope::InterruptScope() {
  const std::scoped_lock lock(mutex);
  if (scopes++ > 0) return;
  for (const int number : kSignals) replace_handler(number, SIG_DFL, note);
}

InterruptScope::~InterruptScope() {
  const std::scoped_lock lock(mutex);
  if (--scopes > 0) return;
  for (const int number : kSignals) replace_handler(number, note, SIG_DFL);
  if (last_signal.exchange(0) != SIGTERM) return;
  std::fflush(nullptr);
  std::raise(SIGTERM);
}

bool InterruptScope::is_raised() { return last_signal != 0; }

}  // namespace wick::train
