#include "src/io/errors.h"

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace wick::io {

std::string excerpt(std::string_view text) {
  constexpr size_t kLongest = 200;
  std::string shown = "'";
  for (const char c : text.substr(0, kLongest)) {
    const auto byte = static_cast<uint8_t>(c);
    shown += byte < ' ' || byte > '~' ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return shown + (text.size() > kLongest ? "...'" : "'");
}

std::string sample_of(const std::vector<std::string>& keys) {
  constexpr size_t kShown = 8;
  if (keys.empty()) return "nothing";
  std::string shown = excerpt(keys[0]);
  for (size_t i = 1; i < std::min(keys.size(), kShown); ++i) shown += ", " + excerpt(keys[i]);
  return keys.size() > kShown ? fmt::format("{} and {} more", shown, keys.size() - kShown) : shown;
}

void reject_with_errno() {
  const int code = errno;
  const bool is_full = code == ENOSPC || code == EDQUOT || code == EFBIG;
  reject("{}; {}", std::generic_category().message(code),
         is_full ? "make room, or choose another place" : "check the path and its permissions");
}

void reject_as_truncated(std::string_view part) { reject("it is truncated in {}; fetch or write it again", part); }

void reject_as_too_large(std::string_view what, uint64_t amount, uint64_t limit) {
  reject("its {} reaches {}, and the limit is {}; if it is not damaged, split it into smaller files", what, amount,
         limit);
}

void require_memory(uint64_t bytes) {
  static const uint64_t memory = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  require(bytes <= memory, "it needs {} bytes of memory, and the machine has {}; ask for a prefix, or use io::map",
          bytes, memory);
}

}  // namespace wick::io
