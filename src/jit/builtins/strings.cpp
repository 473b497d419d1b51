// The methods of `str`. As in TorchScript, a string is a sequence of bytes.

#include "src/io/errors.h"
#include "src/jit/builtins/builtins.h"
#include "src/jit/python.h"

#include <cctype>
#include <charconv>

namespace wick::jit {
namespace {

using String = const std::string&;

constexpr const char* kWhiteSpace = " \t\n\r\f\v";

std::string stripped(String text, const optional<std::string>& characters, bool left, bool right) {
  const std::string unwanted = characters.value_or(kWhiteSpace);
  const size_t first = left ? std::min(text.find_first_not_of(unwanted), text.size()) : 0;
  const size_t last = right ? text.find_last_not_of(unwanted) + 1 : text.size();
  return text.substr(first, std::max(last, first) - first);
}

/// Without a separator, runs of white space separate. A negative `most` is no limit.
std::vector<std::string> split_text(String text, const optional<std::string>& separator, int64_t most) {
  require(!separator || !separator->empty(), "the separator is empty; give one");
  std::vector<std::string> parts;
  for (size_t start = 0;;) {
    if (!separator) start = text.find_first_not_of(kWhiteSpace, start);
    if (start == std::string::npos) return parts;
    size_t end = separator ? text.find(*separator, start) : text.find_first_of(kWhiteSpace, start);
    if (std::ssize(parts) == most) end = std::string::npos;
    parts.push_back(text.substr(start, end - start));
    if (end == std::string::npos) return parts;
    start = end + (separator ? separator->size() : 0);
  }
}

std::string join_texts(String separator, const std::vector<std::string>& parts) {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) text += i == 0 ? parts[i] : separator + parts[i];
  return text;
}

std::string slice_of(String text, optional<int64_t> start, optional<int64_t> end, optional<int64_t> step = 1) {
  std::string part;
  for (const size_t position : python_slice(text.size(), start, end, step)) part += text[position];
  return part;
}

/// The position of the first or the last occurrence within a slice, or -1.
int64_t search(String text, String wanted, optional<int64_t> start, optional<int64_t> end, bool last) {
  const std::string part = slice_of(text, start, end);
  const size_t found = last ? part.rfind(wanted) : part.find(wanted);
  return found == std::string::npos ? -1
                                    : std::ssize(slice_of(text, 0, start.value_or(0))) + static_cast<int64_t>(found);
}

template <class Number>
Number parsed(String text) {
  const std::string digits = stripped(text, nullopt, true, true);
  Number number{};
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  require(error == std::errc() && *end == '\0', "{} is not such a number; check the inputs", io::excerpt(text));
  return number;
}

std::string formatted(String pattern, ArrayRef<IValue> values) {
  std::vector<std::string> parts = split_text(pattern, "{}", -1);
  require(parts.size() - 1 <= values.size(), "{} has too few values; correct the model", io::excerpt(pattern));
  for (size_t i = 0; i + 1 < parts.size(); ++i) parts[i] += python_str(values[i]);
  return join_texts("", parts);
}

/// Python's `%`, whose conversions TorchScript takes without flags.
std::string percent_formatted(String pattern, ArrayRef<IValue> values) {
  std::string text;
  size_t used = 0;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const bool is_conversion = pattern[i] == '%';
    i += is_conversion ? 1 : 0;
    if (!is_conversion || pattern[i] == '%') {
      text += pattern[i];
    } else if (Value value = values.at(used++); pattern[i] == 'f') {
      text += fmt::format("{:f}", value.toDouble());
    } else {
      text += pattern[i] == 'e' ? fmt::format("{:e}", value.toDouble()) : python_str(value);
    }
  }
  return text;
}

void define_letter_case(Builtins& strings) {
  using OfCharacter = std::pair<std::string_view, int (*)(int)>;
  for (const auto& [name, function] : {OfCharacter{"lower", std::tolower}, OfCharacter{"upper", std::toupper}}) {
    strings.add(name, [change = function](std::string text) {
      for (char& each : text) each = static_cast<char>(change(static_cast<uint8_t>(each)));
      return text;
    });
  }
  for (const auto& [names, function] : std::initializer_list<OfCharacter>{{"isdigit isdecimal isnumeric", std::isdigit},
                                                                          {"isalpha", std::isalpha},
                                                                          {"isalnum", std::isalnum},
                                                                          {"isspace", std::isspace}}) {
    strings.add(names, [holds = function](String text) {
      return !text.empty() && std::ranges::all_of(text, [holds](uint8_t each) { return holds(each) != 0; });
    });
  }
}

}  // namespace

void define_string_builtins(Builtins strings) {
  using Bound = optional<int64_t>;
  using Characters = const optional<std::string>&;
  define_letter_case(strings);
  strings.add("len", [](String text) { return text.size(); });
  strings.add("add", [](String a, String b) { return a + b; });
  strings.add("lt", [](String a, String b) { return a < b; });
  strings.add("gt", [](String a, String b) { return a > b; });
  strings.add("le", [](String a, String b) { return a <= b; });
  strings.add("ge", [](String a, String b) { return a >= b; });
  strings.add("__getitem__",
              [](String text, int64_t index) { return text.substr(python_index(index, text.size()), 1); });
  strings.add("slice",
              [](String text, Bound start, Bound end, Bound step) { return slice_of(text, start, end, step); });
  strings.add("list", [](String text) {
    std::vector<std::string> characters;
    for (const char each : text) characters.emplace_back(1, each);
    return characters;
  });

  strings.add("format", [](String pattern, ArrayRef<IValue> values) { return formatted(pattern, values); });
  strings.add("percentFormat", [](String pattern, ArrayRef<IValue> values) {
    const bool has_tuple = values.size() == 1 && values[0].isTuple();
    return percent_formatted(pattern, has_tuple ? values[0].toTupleRef().elements().vec() : values.vec());
  });
  strings.add("join",
              [](String separator, const std::vector<std::string>& parts) { return join_texts(separator, parts); });
  strings.add("split", [](String text, Characters separator, Bound most) {
    return split_text(text, separator, most.value_or(-1));
  });
  strings.add("replace", [](String text, String old, String replacement, Bound most) {
    return join_texts(replacement, split_text(text, old, most.value_or(-1)));
  });
  strings.add("strip", [](String text, Characters unwanted) { return stripped(text, unwanted, true, true); });
  strings.add("lstrip", [](String text, Characters unwanted) { return stripped(text, unwanted, true, false); });
  strings.add("rstrip", [](String text, Characters unwanted) { return stripped(text, unwanted, false, true); });

  strings.add("find",
              [](String text, String part, Bound start, Bound end) { return search(text, part, start, end, false); });
  strings.add("rfind",
              [](String text, String part, Bound start, Bound end) { return search(text, part, start, end, true); });
  strings.add("count", [](String text, String part, Bound start, Bound end) {
    return split_text(slice_of(text, start, end), part, -1).size() - 1;
  });
  strings.add("startswith", [](String text, String part, Bound start, Bound end) {
    return slice_of(text, start, end).starts_with(part);
  });
  strings.add("endswith", [](String text, String part, Bound start, Bound end) {
    return slice_of(text, start, end).ends_with(part);
  });

  strings.add("Int", [](String text) { return parsed<int64_t>(text); });
  strings.add("Float", [](String text) { return parsed<double>(text); });
  strings.add("ord", [](String text) {
    require(text.size() == 1, "{} is not one ASCII character; pass one", io::excerpt(text));
    return static_cast<uint8_t>(text[0]);
  });
  strings.add("device", [](String name, Bound index) { return Device(index ? str(name, ':', *index) : name); });
}

}  // namespace wick::jit
