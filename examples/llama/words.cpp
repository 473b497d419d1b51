#include "examples/llama/words.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>

namespace llama {
namespace {

constexpr std::array<std::u32string_view, 7> kContractions{U"'s", U"'t", U"'re", U"'ve", U"'m", U"'ll", U"'d"};

enum class Kind { Letter, Numeral, Space, Other };

Kind kind_of(char32_t c) {
  // Unicode files these kinds of white space under control characters.
  if ((c >= U'\t' && c <= U'\r') || c == U'\x85') return Kind::Space;
  switch (utf8proc_category_string(static_cast<utf8proc_int32_t>(c))[0]) {
    case 'L':
      return Kind::Letter;
    case 'N':
      return Kind::Numeral;
    case 'Z':
      return Kind::Space;
    default:
      return Kind::Other;
  }
}

size_t first_word_length(std::u32string_view text) {
  for (const std::u32string_view contraction : kContractions) {
    if (text.starts_with(contraction)) return contraction.size();
  }
  size_t length = text.size() > 1 && text[0] == U' ' ? 1 : 0;
  const Kind kind = kind_of(text[length]);
  while (length < text.size() && kind_of(text[length]) == kind) ++length;
  // A run of white space leaves its last character for the word that follows.
  return kind == Kind::Space && length > 1 && length < text.size() ? length - 1 : length;
}

/// A numeral, or else all that comes before the next one.
size_t first_part_length(std::u32string_view text) {
  return std::max<size_t>(1, std::ranges::find(text, Kind::Numeral, kind_of) - text.begin());
}

}  // namespace

std::vector<std::u32string_view> split_words(std::u32string_view text, bool individual_digits) {
  std::vector<std::u32string_view> words;
  while (!text.empty()) {
    std::u32string_view part = individual_digits ? text.substr(0, first_part_length(text)) : text;
    text.remove_prefix(part.size());
    while (!part.empty()) {
      words.push_back(part.substr(0, first_word_length(part)));
      part.remove_prefix(words.back().size());
    }
  }
  return words;
}

}  // namespace llama
