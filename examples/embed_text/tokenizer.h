#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace embed_text {

/// Whether the text has nothing that could make a token.
bool is_blank(std::string_view text);

/// BERT's uncased WordPiece tokenizer.
class Tokenizer {
 public:
  /// The file has a token on each line.
  explicit Tokenizer(const std::string& vocabulary_path);

  /// The ids of the text's tokens between [CLS] and [SEP], cut to `limit` in all.
  std::vector<int64_t> encode(std::string_view text, size_t limit) const;

 private:
  void append_word(std::u32string_view word, std::vector<int64_t>& ids) const;

  std::unordered_map<std::u32string, int64_t> ids_;
};

}  // namespace embed_text
