#pragma once

#include <wick/core/dims.h>
#include <wick/core/scalar.h>

namespace wick::detail {

/// The argument of `tensor`: a number, nested brace lists of numbers, or a view of a contiguous container.
class WICK_API TensorLiteral {
 public:
  /// An empty list.
  TensorLiteral() = default;
  TensorLiteral(std::initializer_list<TensorLiteral> items);

  template <class T>
    requires std::is_constructible_v<Scalar, T>
  TensorLiteral(T number)
      : sizes_(),
        numbers_{Scalar(number)},
        type_((sizeof(T) < sizeof(int) || isComplexType(kScalarTypeOf<T>)) && kScalarTypeOf<T> != ScalarType::Undefined
                  ? kScalarTypeOf<T>
                  : numbers_.front().type()) {}

  template <class Container, class T = std::remove_cvref_t<decltype(*std::data(std::declval<const Container&>()))>>
    requires(kScalarTypeOf<T> != ScalarType::Undefined)
  TensorLiteral(const Container& values)
      : sizes_{static_cast<int64_t>(std::size(values))}, elements_(std::data(values)), type_(kScalarTypeOf<T>) {}

  TensorLiteral(const std::vector<bool>& values);

  IntArrayRef sizes() const { return sizes_; }
  /// The type of `elements`, or else the highest type among `numbers`.
  ScalarType type() const { return type_; }
  /// A container's elements, or null.
  const void* elements() const { return elements_; }
  /// The numbers in row-major order, if `elements` is null.
  ArrayRef<Scalar> numbers() const { return numbers_; }

 private:
  Dims sizes_{0};
  std::vector<Scalar> numbers_;
  const void* elements_ = nullptr;
  ScalarType type_ = kDouble;
};

}  // namespace wick::detail
