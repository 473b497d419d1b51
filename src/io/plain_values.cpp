#include "src/io/plain_values.h"

#include "src/io/errors.h"

#include <fmt/format.h>

#include <charconv>

namespace wick::io {
namespace {

template <class Number>
Number parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) reject_as_damaged("{} is no number", excerpt(text));
  return number;
}

template <class Number>
std::vector<Number> parse_numbers(std::string_view text) {
  std::vector<Number> numbers;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    numbers.push_back(parse_number<Number>(word));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return numbers;
}

}  // namespace

bool is_plain(const IValue& value) {
  return value.isNone() || value.isScalar() || value.isString() || value.isIntList() || value.isDoubleList();
}

std::string spell_value(const IValue& value) {
  if (value.isNone()) return "none:";
  if (value.isBool()) return value.toBool() ? "bool:1" : "bool:0";
  if (value.isInt()) return fmt::format("int:{}", value.toInt());
  if (value.isDouble()) return fmt::format("real:{}", value.toDouble());
  if (value.isString()) return "text:" + value.toStringRef();
  if (value.isIntList()) return fmt::format("ints:{}", fmt::join(value.toIntVector(), " "));
  return fmt::format("reals:{}", fmt::join(value.toDoubleVector(), " "));
}

IValue parse_value(std::string_view text) {
  const std::string_view kind = text.substr(0, text.find(':') + 1);
  const std::string_view rest = text.substr(kind.size());
  if (kind == "none:") return {};
  if (kind == "bool:") return parse_number<int>(rest) != 0;
  if (kind == "int:") return parse_number<int64_t>(rest);
  if (kind == "real:") return parse_number<double>(rest);
  if (kind == "text:") return std::string(rest);
  if (kind == "ints:") return parse_numbers<int64_t>(rest);
  if (kind == "reals:") return parse_numbers<double>(rest);
  reject_as_damaged("{} is no value", excerpt(text));
}

}  // namespace wick::io
