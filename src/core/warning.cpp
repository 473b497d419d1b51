#include <wick/core/warning.h>

#include "src/core/fork_safe_mutex.h"

#include <atomic>
#include <iostream>
#include <unordered_set>

namespace wick {
namespace {

WarningHandler default_handler;
thread_local WarningHandler* current_handler = &default_handler;
std::atomic<bool> warns_always = false;

bool is_first_use(const std::string& key) {
  const std::lock_guard lock(fork_safe_mutex<Warning>());
  // Never destroyed, so that a static's destructor may warn.
  static auto& used = *new std::unordered_set<std::string>;
  return used.insert(key).second;
}

}  // namespace

void WarningHandler::process(const Warning& warning) { std::cerr << "Warning: " + warning.msg() + '\n'; }

void warn(const Warning& warning) { current_handler->process(warning); }

void detail::warn_once(const std::string& key, std::string message) {
  if (warns_always || is_first_use(key)) warn(Warning(std::move(message)));
}

namespace WarningUtils {

void set_warning_handler(WarningHandler* handler) noexcept {
  current_handler = handler != nullptr ? handler : &default_handler;
}

WarningHandler* get_warning_handler() noexcept { return current_handler; }

void set_warnAlways(bool always) noexcept { warns_always = always; }

bool get_warnAlways() noexcept { return warns_always; }

}  // namespace WarningUtils
}  // namespace wick
