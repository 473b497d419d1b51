#include <wick/core/error.h>

#include "src/core/check.h"

namespace wick {

Error::Error(std::string message, Kind kind) : message_(std::move(message)), kind_(kind) {}

Error::Error(std::string_view op, std::string message, Kind kind) : Error(std::move(message), kind) {
  attribute_to(op);
}

const char* Error::what() const noexcept { return message_.c_str(); }

void Error::attribute_to(std::string_view op) {
  const std::string prefix = std::string(op) + ": ";
  message_.replace(0, name_length_, prefix);
  name_length_ = prefix.size();
}

void detail::throw_failed_check(const char* condition, const std::string& message) {
  throw Error(message.empty() ? fmt::format("the check `{}` failed", condition) : message);
}

void detail::throw_missing_list() { fail("OptionalArrayRef", "it holds no list; check has_value() first"); }

}  // namespace wick
