#pragma once

#include "src/io/errors.h"

#include <bit>
#include <cstring>
#include <functional>

namespace wick::io {

static_assert(std::endian::native == std::endian::little, "the readers and writers take the host as little-endian");

/// Reads bytes from front to back, and throws where they run out.
class Cursor {
 public:
  /// Returns the `unread` remaining bytes followed by more, so that there are at least `wanted`. Throws if it cannot.
  using Refill = std::function<std::string_view(uint64_t unread, uint64_t wanted)>;

  /// `part` names the bytes in the error for a truncated file, such as "its header".
  Cursor(std::string_view bytes, const char* part, Refill refill = {})
      : rest_(bytes), part_(part), refill_(std::move(refill)) {}

  std::string_view rest() const { return rest_; }

  std::string_view take(uint64_t count) {
    if (count > rest_.size()) refill(count);
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  /// A little-endian number.
  template <class T>
  T number() {
    T value{};
    take(sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
    return value;
  }

  /// A length-prefixed run of bytes.
  template <class Count>
  std::string_view counted() {
    return take(number<Count>());
  }

  /// The bytes before the next `end`, which is taken too.
  std::string_view until(char end) {
    while (rest_.find(end) == std::string_view::npos) refill(rest_.size() + 1);
    const std::string_view taken = take(rest_.find(end));
    take(1);
    return taken;
  }

 private:
  void refill(uint64_t wanted) {
    if (!refill_) reject_as_truncated(part_);
    rest_ = refill_(rest_.size(), wanted);
  }

  std::string_view rest_;
  const char* part_;
  Refill refill_;
};

/// The bytes of a little-endian number.
template <class T>
std::string bytes_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

}  // namespace wick::io
