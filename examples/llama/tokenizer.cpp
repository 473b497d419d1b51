#include "examples/llama/tokenizer.h"

#include <malloc.h>
#include <utf8proc.h>

#include "examples/llama/json_file.h"
#include "examples/llama/words.h"
#include "examples/utf8.h"

#include <algorithm>
#include <numeric>
#include <queue>

namespace llama {
namespace {

/// The file spells each byte as a visible character: its own in Latin-1 if that is visible, or else the next unused one
/// from U+0100 on.
std::unordered_map<char32_t, char> byte_alphabet() {
  std::unordered_map<char32_t, char> alphabet;
  char32_t substitute = 0x100;
  for (char32_t byte = 0; byte < 0x100; ++byte) {
    const bool is_visible = (byte > U' ' && byte <= U'~') || (byte > U'\xa0' && byte != U'\xad');
    alphabet[is_visible ? byte : substitute++] = static_cast<char>(byte);
  }
  return alphabet;
}

std::string unspell(const std::string& spelling) {
  static const std::unordered_map<char32_t, char> kAlphabet = byte_alphabet();
  std::string bytes;
  for (const char32_t c : utf8::decode(spelling, "a token")) {
    WICK_CHECK(kAlphabet.contains(c), "the token ", spelling, " is not spelled in bytes");
    bytes += kAlphabet.at(c);
  }
  return bytes;
}

/// Newer files list the two tokens of a merge, and older ones put a space between them.
std::pair<std::string, std::string> halves_of(const Json& merge) {
  if (merge.is_array()) return merge;
  const auto& both = merge.get_ref<const std::string&>();
  const size_t space = both.find(' ');
  return {both.substr(0, space), both.substr(space + 1)};
}

void require_plain_bpe(const Json& json) {
  require_setting(json, "normalizer", nullptr);
  if (json.contains("post_processor")) require_setting(json["post_processor"], "type", "ByteLevel");
  const Json& model = json.at("model");
  require_setting(model, "type", "BPE");
  for (const char* name : {"dropout", "unk_token"}) require_setting(model, name, nullptr);
  for (const char* name : {"continuing_subword_prefix", "end_of_word_suffix"}) require_setting(model, name, "");
  for (const char* name : {"byte_fallback", "ignore_merges"}) require_setting(model, name, false);
  for (const Json& token : json.at("added_tokens")) {
    for (const char* name : {"single_word", "lstrip", "rstrip"}) require_setting(token, name, false);
  }
}

/// Throws unless the pre-tokenizer is GPT-2's, with or without a step before it that splits off each digit.
bool has_individual_digits(const Json& pre_tokenizer) {
  const Json steps = pre_tokenizer.value("pretokenizers", Json::array({pre_tokenizer}));
  WICK_CHECK(steps.size() == 1 || steps.size() == 2, "the pre-tokenizer has ", steps.size(), " steps, not 1 or 2");
  require_setting(steps.back(), "type", "ByteLevel");
  require_setting(steps.back(), "add_prefix_space", false);
  require_setting(steps.back(), "use_regex", true);
  if (steps.size() == 1) return false;
  require_setting(steps.front(), "type", "Digits");
  require_setting(steps.front(), "individual_digits", true);
  return true;
}

}  // namespace

Tokenizer::Tokenizer(const std::filesystem::path& folder) {
  read_json(folder / "tokenizer.json", [this](const Json& json) {
    require_plain_bpe(json);
    individual_digits_ = has_individual_digits(json.at("pre_tokenizer"));

    const Json& vocabulary = json.at("model").at("vocab");
    tokens_.resize(vocabulary.size() + json.at("added_tokens").size());
    token_of_byte_.fill(kNoToken);
    std::unordered_map<std::string_view, int32_t> ids(vocabulary.size());
    for (const auto& [spelling, id] : vocabulary.get_ref<const Json::object_t&>()) {
      ids[spelling] = id;
      const std::string& bytes = tokens_.at(id) = unspell(spelling);
      if (bytes.size() == 1) token_of_byte_[static_cast<uint8_t>(bytes[0])] = id;
    }

    const auto id_of = [&ids](const std::string& spelling) {
      const auto found = ids.find(spelling);
      WICK_CHECK(found != ids.end(), "a merge needs ", spelling, ", which is not in the vocabulary");
      return found->second;
    };
    merges_.reserve(vocabulary.size());
    int32_t rank = 0;
    for (const Json& merge : json.at("model").at("merges")) {
      const auto [left, right] = halves_of(merge);
      merges_[key_of(id_of(left), id_of(right))] = {rank++, id_of(left + right)};
    }

    for (const Json& token : json.at("added_tokens")) {
      const std::string& text = tokens_.at(token.at("id")) = token.at("content").get<std::string>();
      if (!text.empty()) special_tokens_.emplace_back(utf8::decode(text, "a token"), token.at("id"));
    }
    std::ranges::sort(special_tokens_, std::greater(), [](const auto& token) { return token.first.size(); });
  });
#ifdef __GLIBC__
  // The parsed file took ten times its size in small blocks, which `free` keeps in the process.
  malloc_trim(0);
#endif
}

std::vector<int64_t> Tokenizer::encode(std::string_view text) const {
  const std::u32string characters = utf8::decode(text, "the text");
  std::vector<int64_t> ids;
  const auto append_plain = [&](std::u32string_view plain) {
    for (const std::u32string_view word : split_words(plain, individual_digits_)) append_word(word, ids);
  };
  std::u32string_view rest = characters;
  for (size_t plain = 0; plain < rest.size();) {
    const auto special = std::ranges::find_if(
        special_tokens_, [here = rest.substr(plain)](const auto& token) { return here.starts_with(token.first); });
    if (special == special_tokens_.end()) {
      ++plain;
      continue;
    }
    append_plain(rest.substr(0, plain));
    ids.push_back(special->second);
    rest.remove_prefix(plain + special->first.size());
    plain = 0;
  }
  append_plain(rest);
  return ids;
}

std::string_view Tokenizer::bytes_of(int64_t id) const {
  return id < std::ssize(tokens_) ? tokens_.at(id) : std::string_view();
}

uint64_t Tokenizer::key_of(int32_t left, int32_t right) {
  return (static_cast<uint64_t>(left) << 32) | static_cast<uint32_t>(right);
}

void Tokenizer::append_word(std::u32string_view word, std::vector<int64_t>& ids) const {
  std::vector<int32_t> tokens;
  for (const char32_t c : word) {
    std::array<uint8_t, 4> bytes{};
    const auto length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(c), bytes.data());
    for (int i = 0; i < length; ++i) tokens.push_back(token_of_byte_[bytes[i]]);
  }
  // The vocabulary lacks the bytes that its training text lacked, and Hugging Face's tokenizer drops those too.
  std::erase(tokens, kNoToken);
  merge(tokens);
  ids.insert(ids.end(), tokens.begin(), tokens.end());
}

/// A heap of candidates and a linked list of what is left keep this at n log n, since a word can be as long as a file.
void Tokenizer::merge(std::vector<int32_t>& tokens) const {
  const int64_t count = std::ssize(tokens);
  std::vector<int64_t> previous(count);
  std::vector<int64_t> next(count);
  std::iota(previous.begin(), previous.end(), -1);
  std::iota(next.begin(), next.end(), 1);
  const auto merge_at = [&](int64_t left) -> const Merge* {
    if (left < 0 || next[left] == count) return nullptr;
    const auto found = merges_.find(key_of(tokens[left], tokens[next[left]]));
    return found == merges_.end() ? nullptr : &found->second;
  };

  using RankAndPosition = std::pair<int32_t, int64_t>;
  std::priority_queue<RankAndPosition, std::vector<RankAndPosition>, std::greater<>> candidates;
  const auto propose = [&](int64_t left) {
    if (const Merge* found = merge_at(left)) candidates.emplace(found->rank, left);
  };
  for (int64_t left = 0; left < count; ++left) propose(left);
  while (!candidates.empty()) {
    const auto [rank, left] = candidates.top();
    candidates.pop();
    const Merge* found = merge_at(left);
    if (found == nullptr || found->rank != rank) continue;  // Another merge has taken one of the two.
    const int64_t right = next[left];
    tokens[left] = found->result;
    tokens[right] = kNoToken;
    next[left] = next[right];
    if (next[left] < count) previous[next[left]] = left;
    propose(previous[left]);
    propose(left);
  }
  std::erase(tokens, kNoToken);
}

}  // namespace llama
