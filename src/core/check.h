#pragma once

#include <wick/core/dims.h>
#include <wick/core/error.h>
#include <wick/core/scalar.h>
#include <wick/core/tensor_options.h>

#include <fmt/core.h>

#include <string>

namespace wick {

/// The text that error messages and the trace use for a value: "float32", "[2, 3]", "cuda:0".
WICK_API std::string describe(ScalarType type);
WICK_API std::string describe(IntArrayRef sizes);
WICK_API std::string describe(Device device);
WICK_API std::string describe(const Scalar& value);

namespace detail {

template <class T>
decltype(auto) printable(const T& value) {
  if constexpr (std::is_same_v<T, ScalarType> || std::is_same_v<T, IntArrayRef> || std::is_same_v<T, Dims> ||
                std::is_same_v<T, Device> || std::is_same_v<T, Scalar>) {
    return describe(value);
  } else {
    return (value);
  }
}

template <class... Args>
using Message = fmt::format_string<decltype(printable(std::declval<const Args&>()))...>;

template <class... Args>
std::string format_message(fmt::string_view message, const Args&... args) {
  return [message](const auto&... parts) {
    return fmt::vformat(message, fmt::make_format_args(parts...));
  }(printable(args)...);
}

}  // namespace detail

/// Throws an error whose message starts with the name `op`. The message is a fmt string that says what was wrong and
/// what to do.
template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(std::string_view op, detail::Message<Args...> message,
                                                 const Args&... args) {
  throw Error(op, detail::format_message(message, args...));
}

template <class... Args>
void check(bool condition, std::string_view op, detail::Message<Args...> message, const Args&... args) {
  if (!condition) fail(op, message, args...);
}

/// Like `fail`, but with no name. Rules and kernels use it, since each serves several operators: the dispatcher adds
/// the name.
template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void reject(detail::Message<Args...> message, const Args&... args) {
  throw Error(detail::format_message(message, args...));
}

template <class... Args>
void require(bool condition, detail::Message<Args...> message, const Args&... args) {
  if (!condition) reject(message, args...);
}

/// These three are for the errors that Python tells apart from the rest, such as an index that is out of range.
template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail_as(Error::Kind kind, std::string_view op,
                                                    detail::Message<Args...> message, const Args&... args) {
  throw Error(op, detail::format_message(message, args...), kind);
}

template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void reject_as(Error::Kind kind, detail::Message<Args...> message,
                                                      const Args&... args) {
  throw Error(detail::format_message(message, args...), kind);
}

template <class... Args>
void require_as(Error::Kind kind, bool condition, detail::Message<Args...> message, const Args&... args) {
  if (!condition) reject_as(kind, message, args...);
}

/// Runs the body of a composite operator, and puts its name on any error, since that is the name the user knows.
template <class Body>
decltype(auto) in_name_of(std::string_view op, const Body& body) {
  try {
    return body();
  } catch (Error& error) {
    error.attribute_to(op);
    throw;
  }
}

}  // namespace wick
