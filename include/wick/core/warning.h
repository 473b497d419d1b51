#pragma once

#include <wick/core/export.h>

#include <string>
#include <utility>

namespace wick {

/// Reports a call that is valid, but probably not what was meant.
class Warning {
 public:
  explicit Warning(std::string message) : message_(std::move(message)) {}

  const std::string& msg() const { return message_; }

 private:
  std::string message_;
};

/// Prints warnings to standard error. Derive from it to log them, drop them or throw.
class WICK_API WarningHandler {
 public:
  virtual ~WarningHandler() = default;
  virtual void process(const Warning& warning);
};

/// Passes the warning to this thread's handler.
WICK_API void warn(const Warning& warning);

namespace detail {

/// Gives a warning, unless this process has already given one with the same `key`.
WICK_API void warn_once(const std::string& key, std::string message);

}  // namespace detail

namespace WarningUtils {

/// Sets this thread's handler, which must outlive its use. Null restores the default one.
WICK_API void set_warning_handler(WarningHandler* handler) noexcept;
WICK_API WarningHandler* get_warning_handler() noexcept;

/// Whether the warnings that normally come once in a process come every time. It applies to all threads.
WICK_API void set_warnAlways(bool always) noexcept;
WICK_API bool get_warnAlways() noexcept;

/// Sets this thread's handler for a scope.
class WarningHandlerGuard {
 public:
  explicit WarningHandlerGuard(WarningHandler* handler) { set_warning_handler(handler); }
  WarningHandlerGuard(const WarningHandlerGuard&) = delete;
  WarningHandlerGuard& operator=(const WarningHandlerGuard&) = delete;
  ~WarningHandlerGuard() { set_warning_handler(outer_); }

 private:
  WarningHandler* outer_ = get_warning_handler();
};

/// `set_warnAlways` for a scope.
class WarnAlways {
 public:
  explicit WarnAlways(bool always = true) { set_warnAlways(always); }
  WarnAlways(const WarnAlways&) = delete;
  WarnAlways& operator=(const WarnAlways&) = delete;
  ~WarnAlways() { set_warnAlways(outer_); }

 private:
  bool outer_ = get_warnAlways();
};

}  // namespace WarningUtils
}  // namespace wick
