#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <unordered_map>
#include <vector>

namespace llama {

/// A byte-level BPE tokenizer, as GPT-2 and SmolLM2 have.
class Tokenizer {
 public:
  /// Reads the folder's tokenizer.json. Throws if that has a setting that is not implemented.
  explicit Tokenizer(const std::filesystem::path& folder);

  /// The ids of the tokens of UTF-8 text. Special tokens, such as <|im_end|>, stand for themselves.
  std::vector<int64_t> encode(std::string_view text) const;

  /// A token's bytes, which may begin or end within a character. An id beyond the vocabulary has none.
  std::string_view bytes_of(int64_t id) const;

 private:
  static constexpr int32_t kNoToken = -1;

  struct Merge {
    /// The merge of the lowest rank is made first.
    int32_t rank;
    int32_t result;
  };

  static uint64_t key_of(int32_t left, int32_t right);
  void append_word(std::u32string_view word, std::vector<int64_t>& ids) const;
  void merge(std::vector<int32_t>& tokens) const;

  std::vector<std::string> tokens_;
  std::array<int32_t, 256> token_of_byte_{};
  std::unordered_map<uint64_t, Merge> merges_;
  /// The longest come first.
  std::vector<std::pair<std::u32string, int32_t>> special_tokens_;
  bool individual_digits_ = false;
};

}  // namespace llama
