#pragma once

#include <wick/core/export.h>

#include <cstdint>
#include <exception>
#include <sstream>
#include <string>
#include <string_view>

namespace wick {

/// The exception that Wick throws. Its message reads "operator: what was wrong; what to do".
class WICK_API Error : public std::exception {
 public:
  /// The exception that it becomes in Python.
  enum class Kind : uint8_t { Runtime, Index, Value, Type, NotImplemented, LinAlg, OutOfMemory };

  explicit Error(std::string message, Kind kind = Kind::Runtime);
  Error(std::string_view op, std::string message, Kind kind = Kind::Runtime);

  const char* what() const noexcept override;
  const char* what_without_backtrace() const noexcept { return what(); }
  const std::string& msg() const { return message_; }
  Kind kind() const { return kind_; }

  /// Starts the message with the name of `op`, in place of any operator that it named.
  void attribute_to(std::string_view op);

 private:
  std::string message_;
  size_t name_length_ = 0;
  Kind kind_;
};

/// Joins the arguments as `<<` prints them.
template <class... Parts>
std::string str(const Parts&... parts) {
  std::ostringstream out;
  static_cast<void>((out << ... << parts));
  return out.str();
}

namespace detail {

[[noreturn]] WICK_API void throw_failed_check(const char* condition, const std::string& message);

}  // namespace detail
}  // namespace wick

/// Throws `wick::Error` unless `condition` holds. The other arguments form the message, and are evaluated only then.
#define WICK_CHECK(condition, ...) \
  ((condition) ? static_cast<void>(0) : ::wick::detail::throw_failed_check(#condition, ::wick::str(__VA_ARGS__)))
