#pragma once

#include <wick/ops/index.h>

#include <any>
#include <string>

namespace wick {

/// A value of one of a few types, such as a custom function keeps in `saved_data`. Asking for another type throws.
class WICK_API IValue {
 public:
  IValue() = default;
  IValue(std::nullopt_t /*none*/) {}
  IValue(Tensor tensor);
  IValue(const Scalar& number);
  template <class T>
    requires std::is_arithmetic_v<T>
  IValue(T number) : IValue(Scalar(number)) {}
  IValue(ScalarType dtype);
  IValue(Device device);
  IValue(std::string text);
  IValue(const char* text);
  IValue(IntArrayRef integers);
  IValue(std::vector<int64_t> integers);
  IValue(std::vector<double> reals);
  IValue(std::vector<Tensor> tensors);
  template <class T>
  IValue(const optional<T>& value) : IValue(value ? IValue(*value) : IValue()) {}

  bool isNone() const { return !held_.has_value(); }
  bool isTensor() const;
  bool isScalar() const;
  bool isBool() const;
  bool isInt() const;
  bool isDouble() const;
  bool isString() const;
  bool isIntList() const;
  bool isDoubleList() const;
  bool isTensorList() const;

  const Tensor& toTensor() const;
  Scalar toScalar() const;
  bool toBool() const;
  int64_t toInt() const;
  double toDouble() const;
  ScalarType toScalarType() const;
  Device toDevice() const;
  const std::string& toStringRef() const;
  std::vector<int64_t> toIntVector() const;
  std::vector<double> toDoubleVector() const;
  std::vector<Tensor> toTensorVector() const;
  List<int64_t> toIntList() const;
  List<double> toDoubleList() const;
  List<Tensor> toTensorList() const;

  template <class T>
  T to() const {
    if constexpr (std::is_arithmetic_v<T>) {
      return toScalar().to<T>();
    } else {
      expect(typeid(T));
      return *std::any_cast<T>(&held_);
    }
  }
  template <class T>
  optional<T> toOptional() const {
    return isNone() ? optional<T>() : to<T>();
  }

 private:
  void expect(const std::type_info& type) const;

  std::any held_;
};

}  // namespace wick
