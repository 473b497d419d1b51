#pragma once

#include "src/core/check.h"

#include <new>

// The errors of the readers and writers. Each gives a cause and a remedy, and `with_error_context` adds the file's
// name.

namespace wick::io {

/// Text from a file, made short and printable.
std::string excerpt(std::string_view text);
/// The first few keys, for an error that lists what a file has.
std::string sample_of(const std::vector<std::string>& keys);

[[noreturn]] void reject_with_errno();
[[noreturn]] void reject_as_truncated(std::string_view part);
[[noreturn]] void reject_as_too_large(std::string_view what, uint64_t amount, uint64_t limit);

template <class... Args>
[[noreturn]] void reject_as_damaged(detail::Message<Args...> message, const Args&... args) {
  reject("it is damaged: {}; fetch or write it again", detail::format_message(message, args...));
}

template <class... Args>
void require_well_formed(bool condition, detail::Message<Args...> message, const Args&... args) {
  if (!condition) reject_as_damaged(message, args...);
}

/// Throws if the machine could never hold this many bytes.
void require_memory(uint64_t bytes);

inline void require_within(std::string_view what, uint64_t amount, uint64_t limit) {
  if (amount > limit) reject_as_too_large(what, amount, limit);
}

/// Runs `body`, and starts any error with "cannot VERB SUBJECT".
template <class Body>
decltype(auto) with_error_context(const char* verb, const std::string& subject, const Body& body) {
  try {
    return body();
  } catch (const Error& error) {
    reject("cannot {} {}: {}", verb, subject, error.msg());
  } catch (const std::bad_alloc&) {
    reject("cannot {} {}: there is not enough memory; free some", verb, subject);
  }
}

}  // namespace wick::io
