#pragma once

#include "src/io/faults.h"

#include <bit>
#include <cstring>

namespace wick::io {

static_assert(std::endian::native == std::endian::little, "the readers and writers take the host as little-endian");

/// Reads bytes from front to back, and throws where they run out.
class Cursor {
 public:
  /// `part` is what that error calls them, such as "its header".
  Cursor(std::string_view bytes, const char* part) : rest_(bytes), part_(part) {}

  std::string_view rest() const { return rest_; }

  std::string_view take(uint64_t count) {
    if (count > rest_.size()) reject_as_short(part_);
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  /// A little-endian number.
  template <class T>
  T number() {
    T value;
    take(sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
    return value;
  }

  /// The bytes that follow their own count.
  template <class Count>
  std::string_view counted() {
    return take(number<Count>());
  }

  /// The bytes before the next `end`, which is taken too.
  std::string_view until(char end) {
    const std::string_view taken = take(rest_.find(end));
    take(1);
    return taken;
  }

 private:
  std::string_view rest_;
  const char* part_;
};

/// The bytes of a little-endian number.
template <class T>
std::string bytes_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

}  // namespace wick::io
