#pragma once

#include <string_view>
#include <vector>

namespace llama {

/// Splits text as GPT-2's pre-tokenizer does: into English contractions, runs of white space, and runs of letters, of
/// numerals or of other characters with at most one space before them. With `individual_digits`, each numeral is first
/// split off by itself.
std::vector<std::u32string_view> split_words(std::u32string_view text, bool individual_digits);

}  // namespace llama
