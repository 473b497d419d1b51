#include "src/jit/script/lexer.h"

#include "src/io/errors.h"

#include <algorithm>
#include <charconv>

namespace wick::jit {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_in_name(char c) {
  return c == '_' || is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || static_cast<uint8_t>(c) >= 0x80;
}

/// Takes what follows a backslash.
char take_escape(std::string_view& text) {
  const bool is_hex = text[0] == 'x';
  const std::string_view digits = text.substr(is_hex ? 1 : 0, is_hex ? 2 : 3);
  unsigned code = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hex ? 16 : 8);
  if (error == std::errc()) {
    text.remove_prefix(end - text.data());
    return static_cast<char>(code);
  }
  const char letter = text[0];
  text.remove_prefix(1);
  const size_t known = std::string_view("abfnrtv").find(letter);
  return known == std::string_view::npos ? letter : "\a\b\f\n\r\t\v"[known];
}

}  // namespace

Lexer::Lexer(std::string_view source) : rest_(source) { advance(); }

void Lexer::advance() {
  if (kind_ == Kind::Newline) start_line();
  skip_blanks();
  size_t length = 1;
  if (rest_.empty() || rest_[0] == '\n') {
    // The last line may lack its end.
    kind_ = rest_.empty() && (kind_ == Kind::Newline || kind_ == Kind::End) ? Kind::End : Kind::Newline;
    length = 0;
  } else if (is_digit(rest_[0])) {
    kind_ = Kind::Number;
    length = length_of_number();
  } else if (is_in_name(rest_[0])) {
    kind_ = Kind::Name;
    length = std::ranges::find_if_not(rest_, is_in_name) - rest_.begin();
  } else if (rest_[0] == '"' || rest_[0] == '\'') {
    kind_ = Kind::String;
    length = length_of_string();
  } else {
    constexpr std::array<std::string_view, 9> kPairs{"->", "==", "!=", "<=", ">=", "//", "**", "<<", ">>"};
    kind_ = Kind::Symbol;
    length += std::ranges::count(kPairs, rest_.substr(0, 2));
    if (rest_[0] == '(' || rest_[0] == '[' || rest_[0] == '{') ++open_brackets_;
    if (rest_[0] == ')' || rest_[0] == ']' || rest_[0] == '}') --open_brackets_;
  }
  text_ = rest_.substr(0, length);
  rest_.remove_prefix(length);
}

void Lexer::start_line() {
  const char* start = rest_.data();
  for (skip_blanks(); rest_.starts_with('\n'); skip_blanks()) {
    ++line_;
    rest_.remove_prefix(1);
    start = rest_.data();
  }
  indent_ = rest_.data() - start;
}

void Lexer::skip_blanks() {
  while (!rest_.empty()) {
    const char c = rest_[0];
    if (c == '#') {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    } else if (c == ' ' || c == '\t' || c == '\r' || (c == '\n' && open_brackets_ > 0)) {
      line_ += c == '\n' ? 1 : 0;
      rest_.remove_prefix(1);
    } else {
      return;
    }
  }
}

size_t Lexer::length_of_string() const {
  size_t end = 1;
  while (end < rest_.size() && rest_[end] != rest_[0]) end += rest_[end] == '\\' ? 2 : 1;
  require(end < rest_.size(), "the string in line {} does not end", line_);
  return end + 1;
}

size_t Lexer::length_of_number() const {
  size_t end = 1;
  const auto is_sign_of_exponent = [&] { return (rest_[end] == '-' || rest_[end] == '+') && rest_[end - 1] == 'e'; };
  while (end < rest_.size() && (is_in_name(rest_[end]) || rest_[end] == '.' || is_sign_of_exponent())) ++end;
  return end;
}

bool Lexer::accept(std::string_view text) {
  if (text_ != text) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) reject_token(io::excerpt(text));
}

void Lexer::expect_end_of_line() {
  if (kind_ != Kind::Newline) reject_token("the end of the line");
  advance();
}

std::string Lexer::take_name() {
  if (kind_ != Kind::Name) reject_token("a name");
  std::string name(text_);
  advance();
  return name;
}

std::string Lexer::take_string() {
  if (kind_ != Kind::String) reject_token("a string");
  std::string decoded;
  for (std::string_view quoted = text_.substr(1, text_.size() - 2); !quoted.empty();) {
    const char c = quoted[0];
    quoted.remove_prefix(1);
    decoded += c == '\\' && !quoted.empty() ? take_escape(quoted) : c;
  }
  advance();
  return decoded;
}

IValue Lexer::take_number() {
  const bool is_imaginary = text_.ends_with('j');
  const char* const first = text_.data();
  const char* const end = first + text_.size() - (is_imaginary ? 1 : 0);
  // The lowest integer is written as the negation of one that only fits without a sign.
  uint64_t integer = 0;
  double real = 0;
  const auto whole = std::from_chars(first, end, integer);
  const auto fractional = std::from_chars(first, end, real);
  if (fractional.ptr != end || fractional.ec != std::errc()) reject_token("a number");
  advance();
  if (is_imaginary) return std::complex(0.0, real);
  return whole.ptr == end && whole.ec == std::errc() ? IValue(static_cast<int64_t>(integer)) : IValue(real);
}

void Lexer::reject_token(std::string_view wanted) const {
  reject("line {} has {} where {} belongs", line_, text_.empty() ? "nothing" : io::excerpt(text_), wanted);
}

}  // namespace wick::jit
