#pragma once

#include <wick/core/ivalue.h>

namespace wick::jit {

/// Splits Python's source into tokens. A copy looks ahead.
class Lexer {
 public:
  enum class Kind : uint8_t { Name, Number, String, Symbol, Newline, End };

  explicit Lexer(std::string_view source);

  Kind kind() const { return kind_; }
  std::string_view text() const { return text_; }
  uint32_t line() const { return line_; }
  /// That of the present token's line, or -1 at the end.
  int64_t indent() const { return kind_ == Kind::End ? -1 : indent_; }

  void advance();
  /// Moves past a name or a symbol if it is next. `expect` throws if it is not.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  void expect_end_of_line();
  /// These throw unless such a token is next.
  std::string take_name();
  std::string take_string();
  IValue take_number();

  [[noreturn]] void reject_token(std::string_view wanted) const;

 private:
  /// Moves to the first token of the next line that has any.
  void start_line();
  void skip_blanks();
  size_t length_of_string() const;
  size_t length_of_number() const;

  std::string_view rest_;
  Kind kind_ = Kind::Newline;
  std::string_view text_;
  uint32_t line_ = 1;
  int64_t indent_ = 0;
  int64_t open_brackets_ = 0;
};

}  // namespace wick::jit
