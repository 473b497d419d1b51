#pragma once

#include <wick/core/export.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace wick {
namespace detail {

/// Not constexpr, so reaching it while a `constinit` operator is being built is a compile error that shows `problem`.
[[noreturn]] WICK_API void throw_bad_definition(const char* problem);

/// A comma-separated list of names, split at compile time.
class NameList {
 public:
  static constexpr size_t kCapacity = 12;
  static constexpr size_t kAbsent = kCapacity;

  constexpr NameList() = default;
  constexpr explicit NameList(std::string_view text) {
    size_t start = 0;
    for (size_t i = 0; i <= text.size(); ++i) {
      const char c = i < text.size() ? text[i] : ',';
      if (c == '?') optional_ |= 1U << (i > start ? size_ : size_ - 1);
      if (c == '!') mutated_ |= 1U << (i > start ? size_ : size_ - 1);
      if (c != ',' && c != ' ' && c != '?' && c != '!') continue;
      if (i > start) add(text.substr(start, i - start));
      start = i + 1;
    }
  }

  constexpr size_t size() const { return size_; }
  constexpr std::string_view operator[](size_t position) const { return names_[position]; }
  constexpr bool is_optional(size_t position) const { return ((optional_ >> position) & 1U) != 0; }
  constexpr bool is_mutated(size_t position) const { return ((mutated_ >> position) & 1U) != 0; }
  constexpr bool any_mutated() const { return mutated_ != 0; }

  constexpr size_t find(std::string_view name) const {
    for (size_t i = 0; i < size_; ++i) {
      if (names_[i] == name) return i;
    }
    return kAbsent;
  }

 private:
  constexpr void add(std::string_view name) {
    if (size_ == kCapacity) throw_bad_definition("a list may hold at most 12 names");
    names_[size_++] = name;
  }

  std::array<std::string_view, kCapacity> names_{};
  size_t size_ = 0;
  uint32_t optional_ = 0;
  uint32_t mutated_ = 0;
};

}  // namespace detail

/// The names in an operator's signature, parsed from text such as `"max_dim(self, dim) -> values, indices"`.
/// A tensor argument marked `?` may be undefined, and one marked `!` is written to. Without an arrow, the first output
/// is called `result`.
class Schema {
 public:
  constexpr Schema(const char* text) {
    const std::string_view all = text;
    const size_t open = position_of('(', all);
    const size_t close = position_of(')', all);
    const size_t arrow = position_of('>', all);
    if (close == all.size() || open > close) detail::throw_bad_definition("write a schema as name(argument, ...)");
    if (open >= name_.size()) detail::throw_bad_definition("an operator's name may have at most 47 characters");
    for (size_t i = 0; i < open; ++i) name_[i] = all[i];
    arguments_ = detail::NameList(all.substr(open + 1, close - open - 1));
    outputs_ = detail::NameList(arrow == all.size() ? "result" : all.substr(arrow + 1));
  }

  constexpr const char* name() const { return name_.data(); }
  constexpr const detail::NameList& arguments() const { return arguments_; }
  constexpr const detail::NameList& outputs() const { return outputs_; }

 private:
  static constexpr size_t position_of(char wanted, std::string_view text) {
    size_t position = 0;
    while (position < text.size() && text[position] != wanted) ++position;
    return position;
  }

  std::array<char, 48> name_{};
  detail::NameList arguments_;
  detail::NameList outputs_;
};

}  // namespace wick
