#pragma once

#include "tests/oracle/case.h"

#include <algorithm>
#include <cctype>

// From recorded arguments to the types that functions and options take.

namespace wick::test {

template <class T>
struct Converter;

template <class T>
T as(const Argument& argument) {
  return Converter<T>::from(argument);
}

/// Numbers, and what is made from one.
template <class T>
struct Converter {
  static T from(const Argument& argument) {
    WICK_CHECK(argument.kind == Argument::Kind::Bool || argument.kind == Argument::Kind::Int ||
                   argument.kind == Argument::Kind::Real,
               argument, " is no number");
    if constexpr (std::is_same_v<T, Scalar>) {
      return argument.number;
    } else {
      return argument.number.to<T>();
    }
  }
};

template <>
struct Converter<Tensor> {
  static Tensor from(const Argument& argument) { return argument.tensor; }
};

template <>
struct Converter<std::string> {
  static std::string from(const Argument& argument) { return argument.text; }
};

template <>
struct Converter<ScalarType> {
  static ScalarType from(const Argument& argument) { return argument.dtype; }
};

template <class T>
struct Converter<optional<T>> {
  static optional<T> from(const Argument& argument) {
    return argument.kind == Argument::Kind::None ? nullopt : optional(as<T>(argument));
  }
};

template <class T>
struct Converter<std::vector<T>> {
  static std::vector<T> from(const Argument& argument) {
    std::vector<T> all;
    std::ranges::transform(argument.items, std::back_inserter(all), as<T>);
    return all;
  }
};

template <class T>
struct Converter<List<T>> : Converter<std::vector<T>> {};

template <class T>
struct Converter<std::tuple<T, T>> {
  static std::tuple<T, T> from(const Argument& argument) {
    return {as<T>(argument.items.at(0)), as<T>(argument.items.at(1))};
  }
};

template <size_t D, class T>
struct Converter<ExpandingArray<D, T>> {
  static ExpandingArray<D, T> from(const Argument& argument) {
    std::array<T, D> values;
    for (size_t i = 0; i < D; ++i) values[i] = as<T>(argument.items.empty() ? argument : argument.items.at(i));
    return values;
  }
};

/// Python's "nearest-exact" is the word `kNearestExact`, and so on. A list is the first alternative.
template <class First, class... Others>
struct Converter<std::variant<First, Others...>> {
  static std::variant<First, Others...> from(const Argument& argument) {
    if constexpr (!std::is_empty_v<First>) {
      if (argument.kind != Argument::Kind::Text) return as<First>(argument);
    }
    optional<std::variant<First, Others...>> found;
    const auto consider = [&]<class Word>(std::type_identity<Word> /*word*/) {
      if constexpr (std::is_empty_v<Word>) {
        if (letters_of(typeid(Word).name()).ends_with("enumtypek" + letters_of(argument.text) + 'e')) found = Word();
      }
    };
    (consider(std::type_identity<First>()), ..., consider(std::type_identity<Others>()));
    WICK_CHECK(found, "no word is spelled ", argument.text);
    return *found;
  }

 private:
  static std::string letters_of(std::string text) {
    std::erase_if(text, [](unsigned char c) { return std::isalpha(c) == 0; });
    std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
    return text;
  }
};

template <>
struct Converter<indexing::TensorIndex> {
  static indexing::TensorIndex from(const Argument& argument) {
    const auto bound = [&argument](const char* name) { return as<optional<int64_t>>(argument[name]); };
    switch (argument.kind) {
      case Argument::Kind::None:
        return indexing::None;
      case Argument::Kind::Tensor:
        return argument.tensor;
      case Argument::Kind::Bool:
        return as<bool>(argument);
      case Argument::Kind::Int:
        return as<int64_t>(argument);
      case Argument::Kind::Named:
        return indexing::Slice(bound("start"), bound("stop"), bound("step"));
      default:
        return argument.text.c_str();
    }
  }
};

}  // namespace wick::test
