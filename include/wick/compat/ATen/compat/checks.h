#pragma once

#include <wick/core/error.h>
#include <wick/core/warning.h>

// LibTorch's macros for errors and warnings. All throw `wick::Error`.

#define TORCH_CHECK WICK_CHECK
#define TORCH_CHECK_INDEX WICK_CHECK
#define TORCH_CHECK_VALUE WICK_CHECK
#define TORCH_CHECK_TYPE WICK_CHECK
#define TORCH_CHECK_LINALG WICK_CHECK
#define TORCH_CHECK_NOT_IMPLEMENTED WICK_CHECK
#define TORCH_INTERNAL_ASSERT WICK_CHECK
#define TORCH_INTERNAL_ASSERT_DEBUG_ONLY WICK_CHECK
#define AT_ASSERT WICK_CHECK
#define AT_ASSERTM WICK_CHECK
#define CAFFE_ENFORCE WICK_CHECK
#define AT_ERROR(...) ::wick::detail::throw_failed_check("false", ::wick::str(__VA_ARGS__))
#define C10_THROW_ERROR(type, message) AT_ERROR(message)
#define TORCH_WARN(...) ::wick::warn(::wick::Warning(::wick::str(__VA_ARGS__)))
#define TORCH_WARN_ONCE(...) ::wick::detail::warn_once(::wick::str(__FILE__, ':', __LINE__), ::wick::str(__VA_ARGS__))

namespace wick::detail {

/// Collects what is streamed after a failed comparison. `&` binds more loosely than `<<`, and throws it.
struct FailedComparison {
  template <class T>
  FailedComparison& operator<<(const T& part) {
    message += str(part);
    return *this;
  }
  [[noreturn]] friend void operator&(std::nullptr_t /*start*/, const FailedComparison& failure) {
    throw Error(failure.message);
  }

  std::string message;
};

}  // namespace wick::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the caller streams a message into it.
#define WICK_DETAIL_COMPARE(a, relation, b) \
  ((a)relation(b)) ? void()                 \
                   : nullptr& ::wick::detail::FailedComparison{"the check `" #a " " #relation " " #b "` failed. "}
// NOLINTEND(bugprone-macro-parentheses)
#define TORCH_CHECK_EQ(a, b) WICK_DETAIL_COMPARE(a, ==, b)
#define TORCH_CHECK_NE(a, b) WICK_DETAIL_COMPARE(a, !=, b)
#define TORCH_CHECK_LT(a, b) WICK_DETAIL_COMPARE(a, <, b)
#define TORCH_CHECK_LE(a, b) WICK_DETAIL_COMPARE(a, <=, b)
#define TORCH_CHECK_GT(a, b) WICK_DETAIL_COMPARE(a, >, b)
#define TORCH_CHECK_GE(a, b) WICK_DETAIL_COMPARE(a, >=, b)

#define C10_LIKELY(condition) __builtin_expect(static_cast<bool>(condition), 1)
#define C10_UNLIKELY(condition) __builtin_expect(static_cast<bool>(condition), 0)
#define C10_HOST_DEVICE WICK_HOST_DEVICE
#define C10_EXPORT WICK_API
#define TORCH_API WICK_API
