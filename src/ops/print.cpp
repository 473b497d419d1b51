// Prints a tensor character for character as LibTorch does, uneven indents included, so that a program's output does
// not change with the library.

#include <wick/core/grad_mode.h>
#include <wick/ops/complex.h>
#include <wick/tensor.h>

#include "src/core/check.h"
#include "src/core/deferral.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <iostream>
#include <limits>
#include <span>

namespace wick {
namespace {

using Values = std::span<const double>;

constexpr int64_t kLineWidth = 80;

/// How to print numbers that stand together, so that they line up.
struct Notation {
  enum class Kind : int8_t { Whole, Fixed, Scientific };

  Kind kind;
  int width;
  /// A common factor, which is printed once above the numbers.
  double scale = 1;

  std::string format(double value) const {
    if (kind == Kind::Whole) return fmt::format("{:>{}g}", value, width);
    if (kind == Kind::Fixed) return fmt::format("{:>{}.4f}", value / scale, width);
    return fmt::format("{:>{}.4e}", value, width);
  }
};

/// The digits before the point: 3 for 100, 0 for 0.1 and -1 for 0.01.
int digits_of(double magnitude) { return magnitude == 0 ? 1 : static_cast<int>(std::floor(std::log10(magnitude))) + 1; }

Notation notation_for(Values values) {
  double smallest = std::numeric_limits<double>::infinity();
  double largest = 0;
  bool all_whole = true;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    smallest = std::min(smallest, std::abs(value));
    largest = std::max(largest, std::abs(value));
    all_whole &= value == std::ceil(value);
  }
  const int fewest = digits_of(std::min(smallest, largest));
  const int most = digits_of(largest);

  // Each width leaves room for a sign.
  constexpr int kScientificWidth = 11;  // -1.2345e+67
  constexpr int kFractionWidth = 6;     // -.1234
  if (all_whole) {
    return most > 9 ? Notation{Notation::Kind::Scientific, kScientificWidth}
                    : Notation{Notation::Kind::Whole, most + 1};
  }
  if (most - fewest > 4) {
    const bool long_exponent = std::abs(most) > 99 || std::abs(fewest) > 99;
    return {Notation::Kind::Scientific, kScientificWidth + (long_exponent ? 1 : 0)};
  }
  if (most > 5 || most < 0) return {Notation::Kind::Fixed, kFractionWidth + 1, std::pow(10.0, most - 1)};
  return {Notation::Kind::Fixed, kFractionWidth + std::max(most, 1)};
}

std::string column_text(Values values) {
  const Notation notation = notation_for(values);
  std::string text = notation.scale == 1 ? "" : fmt::format("{} *\n", notation.scale);
  for (const double value : values) text += notation.format(value) + '\n';
  return text;
}

/// A matrix that is too wide for a line is cut into blocks of columns.
std::string matrix_text(Values values, int64_t columns, const std::string& indent) {
  const Notation notation = notation_for(values);
  const bool is_scaled = notation.scale != 1;
  const int64_t rows = std::ssize(values) / columns;
  const int64_t block = (kLineWidth - std::ssize(indent)) / (notation.width + 1);
  std::string text;
  for (int64_t first = 0; first < columns; first += block) {
    const int64_t last = std::min(first + block, columns);
    if (block < columns) text += fmt::format("{}Columns {} to {}{}", first == 0 ? "" : "\n", first + 1, last, indent);
    if (is_scaled) text += fmt::format("{} *\n{}", notation.scale, indent);
    for (int64_t row = 0; row < rows; ++row) {
      if (row > 0) text += is_scaled ? indent + ' ' : indent;
      for (int64_t column = first; column < last; ++column) {
        text += notation.format(values[(row * columns) + column]) + (column + 1 < last ? ' ' : '\n');
      }
    }
  }
  return text;
}

/// Each matrix in the last two dimensions, under its position counted from 1, such as "(2,1,.,.)".
std::string matrices_text(Values values, IntArrayRef sizes) {
  const size_t outer_rank = sizes.size() - 2;
  const int64_t area = sizes[outer_rank] * sizes.back();
  std::string text;
  for (int64_t matrix = 0; matrix * area < std::ssize(values); ++matrix) {
    std::string position;
    int64_t rest = matrix;
    for (size_t dim = outer_rank; dim-- > 0; rest /= sizes[dim]) {
      position.insert(0, fmt::format("{},", (rest % sizes[dim]) + 1));
    }
    text += fmt::format("{}({}.,.) = \n", matrix == 0 ? "" : "\n", position);
    text += matrix_text(values.subspan(matrix * area, area), sizes.back(), " ");
  }
  return text;
}

std::string elements_text(const Tensor& tensor) {
  const deferral::ReaderName name("printing a tensor");
  if (tensor.numel() == 0) return "";
  const NoGradGuard no_grad;
  // LibTorch drops the imaginary parts.
  if (tensor.is_complex())
    return "real:\n" + elements_text(real(tensor)) + "imaginary:\n" + elements_text(imag(tensor));
  const Tensor reals = tensor.to(kCPU, kDouble).contiguous();
  const Values values(static_cast<const double*>(elements_to_read(reals, "<<")), reals.numel());
  if (tensor.dim() == 0) return fmt::format("{}\n", values.front());
  if (tensor.dim() == 1) return column_text(values);
  return tensor.dim() == 2 ? matrix_text(values, tensor.size(1), "") : matrices_text(values, tensor.sizes());
}

/// Such as "[ CPUFloatType{2,3} ]".
std::string type_text(const Tensor& tensor) {
  std::string sizes;
  for (const int64_t size : tensor.sizes()) sizes += fmt::format("{}{}", sizes.empty() ? "" : ",", size);
  return fmt::format("[ {}{{{}}} ]", tensor.toString(), sizes);
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Tensor& tensor) {
  const std::string text = tensor.defined() ? elements_text(tensor) + type_text(tensor) : "[ Tensor (undefined) ]";
  return out.write(text.data(), std::ssize(text));
}

std::string DeprecatedTypeProperties::toString() const {
  std::string place = str(device_);
  for (char& letter : place) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return fmt::format("{}{}Type", place, wick::toString(dtype_));
}

std::ostream& operator<<(std::ostream& out, DeprecatedTypeProperties type) { return out << type.toString(); }

std::string Tensor::toString() const { return defined() ? type().toString() : "UndefinedType"; }

void Tensor::print() const {
  std::cerr << (defined() ? str('[', toString(), ' ', sizes(), "]\n") : "[UndefinedTensor]\n");
}

void print(const Tensor& tensor) { std::cout << tensor; }

}  // namespace wick
