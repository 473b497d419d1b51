#include "utf8.h"

#include <wick/core/error.h>

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>

namespace utf8 {

using namespace std::string_view_literals;

std::u32string decode(std::string_view text, const std::string& source) {
  const bool is_utf32 = text.starts_with("\xff\xfe\0\0"sv) || text.starts_with("\0\0\xfe\xff"sv);
  WICK_CHECK(!is_utf32 && !text.starts_with("\xff\xfe") && !text.starts_with("\xfe\xff"), source, " is ",
             is_utf32 ? "UTF-32" : "UTF-16", ", by its byte-order mark; save it as UTF-8");
  WICK_CHECK(text.find('\0') == std::string_view::npos, source,
             " has a zero byte, as UTF-16 and binary data do; save it as UTF-8 text");
  std::u32string decoded;
  while (!text.empty()) {
    utf8proc_int32_t c = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &c);
    if (length <= 0) {
      std::array<char, sizeof("0xff")> byte{};
      std::snprintf(byte.data(), byte.size(), "0x%02x", static_cast<uint8_t>(text[0]));
      throw wick::Error(wick::str(source, " is not UTF-8: its character ", decoded.size() + 1, " is the byte ",
                                  byte.data(), ", as in Latin-1 or another older encoding; convert it to UTF-8"));
    }
    decoded += static_cast<char32_t>(c);
    text.remove_prefix(length);
  }
  return decoded;
}

std::vector<std::string> read_lines(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::ifstream file(path, std::ios::binary);
  std::vector<std::string> lines;
  for (std::string part; std::getline(file, part);) {
    if (part.ends_with('\r')) part.pop_back();
    for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
      end = part.find('\r', start);
      std::string& line = lines.emplace_back(part, start, end - start);
      decode(line, wick::str("line ", lines.size(), " of ", path));
      // Concatenated files may each start with a byte-order mark.
      while (line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
    }
  }
  WICK_CHECK(file.eof(), "cannot read ", path, "; check the path and its permissions");
  return lines;
}

std::string read_text(const std::string& path) {
  std::string text;
  for (const std::string& line : read_lines(path)) text.append(line).push_back('\n');
  if (!text.empty()) text.pop_back();
  return text;
}

std::string take_characters(std::string& bytes) {
  const auto is_continuation = [](char byte) { return (byte & 0xc0) == 0x80; };
  std::string characters;
  std::string_view rest = bytes;
  while (!rest.empty()) {
    const auto* first = reinterpret_cast<const uint8_t*>(rest.data());
    utf8proc_int32_t c = 0;
    const auto length = utf8proc_iterate(first, std::ssize(rest), &c);
    if (utf8proc_utf8class[*first] > std::ssize(rest) && std::ranges::all_of(rest.substr(1), is_continuation)) break;
    characters += length > 0 ? rest.substr(0, length) : "\ufffd";
    rest.remove_prefix(length > 0 ? length : 1);
  }
  bytes.erase(0, bytes.size() - rest.size());
  return characters;
}

}  // namespace utf8
