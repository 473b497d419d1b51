#include "tokenizer.h"

#include <wick/core/error.h>

#include <utf8proc.h>

#include "examples/utf8.h"

#include <algorithm>
#include <array>

namespace embed_text {
namespace {

/// These stand for themselves, even inside a word.
constexpr std::array<std::u32string_view, 5> kSpecialTokens{U"[PAD]", U"[UNK]", U"[CLS]", U"[SEP]", U"[MASK]"};
constexpr size_t kLongestWord = 100;
constexpr char32_t kReplacement = 0xfffd;

bool is_within(char32_t c, char32_t first, char32_t last) { return c >= first && c <= last; }

/// The first letter of Unicode's category is the kind, such as P for punctuation.
std::string_view category_of(char32_t c) { return utf8proc_category_string(static_cast<utf8proc_int32_t>(c)); }

bool is_space(char32_t c) { return c == '\t' || c == '\n' || c == '\r' || category_of(c)[0] == 'Z'; }

/// Control and format characters, a byte-order mark among them.
bool is_dropped(char32_t c) { return c == kReplacement || (category_of(c)[0] == 'C' && category_of(c) != "Cn"); }

bool is_punctuation(char32_t c) { return c < 128 ? std::ispunct(static_cast<int>(c)) != 0 : category_of(c)[0] == 'P'; }

/// Chinese has no spaces, so each character counts as a word. Hangul and kana do not.
bool is_ideograph(char32_t c) {
  return is_within(c, 0x3400, 0x4dbf) || is_within(c, 0x4e00, 0x9fff) || is_within(c, 0xf900, 0xfaff) ||
         is_within(c, 0x20000, 0x2a6df) || is_within(c, 0x2a700, 0x2b81f) || is_within(c, 0x2b920, 0x2ceaf) ||
         is_within(c, 0x2f800, 0x2fa1f);
}

/// In lower case and without accents. A Hangul syllable falls into its letters, which is what the vocabulary has.
std::u32string simplify(char32_t c) {
  std::array<utf8proc_int32_t, 8> parts{};
  const auto count = utf8proc_decompose_char(static_cast<utf8proc_int32_t>(c), parts.data(), parts.size(),
                                             UTF8PROC_DECOMPOSE, nullptr);
  std::u32string plain;
  for (utf8proc_ssize_t i = 0; i < count; ++i) {
    if (category_of(parts[i]) != "Mn") plain += static_cast<char32_t>(utf8proc_tolower(parts[i]));
  }
  return plain;
}

/// Some of the words are empty.
std::vector<std::u32string> split_words(std::u32string_view text) {
  std::vector<std::u32string> words(1);
  const auto add_alone = [&words](std::u32string word) { words.insert(words.end(), {std::move(word), U""}); };
  for (size_t i = 0; i < text.size(); ++i) {
    const auto starts_here = [&](std::u32string_view token) { return text.substr(i).starts_with(token); };
    if (const auto* special = std::ranges::find_if(kSpecialTokens, starts_here); special != kSpecialTokens.end()) {
      add_alone(std::u32string(*special));
      i += special->size() - 1;
    } else if (is_space(text[i])) {
      words.emplace_back();
    } else if (!is_dropped(text[i])) {
      for (const char32_t c : simplify(text[i])) {
        if (is_punctuation(c) || is_ideograph(text[i])) {
          add_alone({c});
        } else {
          words.back() += c;
        }
      }
    }
  }
  return words;
}

}  // namespace

bool is_blank(std::string_view text) {
  return std::ranges::all_of(utf8::decode(text, "a sentence"), [](char32_t c) { return is_space(c) || is_dropped(c); });
}

Tokenizer::Tokenizer(const std::string& vocabulary_path) {
  int64_t id = 0;
  for (const std::string& token : utf8::read_lines(vocabulary_path)) ids_[utf8::decode(token, vocabulary_path)] = id++;
  const auto is_listed = [this](std::u32string_view token) { return ids_.contains(std::u32string(token)); };
  WICK_CHECK(std::ranges::all_of(kSpecialTokens, is_listed), vocabulary_path,
             " lacks [CLS] or another of BERT's special tokens; download the model's vocab.txt again");
}

/// Takes the longest known piece again and again. If one part has none, the whole word is unknown.
void Tokenizer::append_word(std::u32string_view word, std::vector<int64_t>& ids) const {
  const size_t start = ids.size();
  for (std::u32string_view rest = word; !rest.empty();) {
    const std::u32string mark = rest.size() == word.size() ? U"" : U"##";
    size_t length = word.size() > kLongestWord ? 0 : rest.size();
    while (length > 0 && !ids_.contains(mark + std::u32string(rest.substr(0, length)))) --length;
    if (length == 0) {
      ids.resize(start);
      return ids.push_back(ids_.at(U"[UNK]"));
    }
    ids.push_back(ids_.at(mark + std::u32string(rest.substr(0, length))));
    rest.remove_prefix(length);
  }
}

std::vector<int64_t> Tokenizer::encode(std::string_view text, size_t limit) const {
  std::vector<int64_t> ids{ids_.at(U"[CLS]")};
  for (const std::u32string& word : split_words(utf8::decode(text, "a sentence"))) append_word(word, ids);
  ids.resize(std::min(ids.size(), limit - 1));
  ids.push_back(ids_.at(U"[SEP]"));
  return ids;
}

}  // namespace embed_text
