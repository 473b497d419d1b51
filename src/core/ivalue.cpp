#include <wick/core/ivalue.h>

#include "src/core/check.h"
#include "src/core/type_name.h"

namespace wick {

IValue::IValue(Tensor tensor) : held_(std::move(tensor)) {}
IValue::IValue(const Scalar& number) : held_(number) {}
IValue::IValue(ScalarType dtype) : held_(dtype) {}
IValue::IValue(Device device) : held_(device) {}
IValue::IValue(std::string text) : held_(std::move(text)) {}
IValue::IValue(const char* text) : IValue(std::string(text)) {}
IValue::IValue(IntArrayRef integers) : IValue(integers.vec()) {}
IValue::IValue(std::vector<int64_t> integers) : held_(std::move(integers)) {}
IValue::IValue(std::vector<double> reals) : held_(std::move(reals)) {}
IValue::IValue(std::vector<Tensor> tensors) : held_(std::move(tensors)) {}

bool IValue::isTensor() const { return held_.type() == typeid(Tensor); }
bool IValue::isScalar() const { return held_.type() == typeid(Scalar); }
bool IValue::isBool() const { return isScalar() && toScalar().type() == kBool; }
bool IValue::isInt() const { return isScalar() && toScalar().type() == kLong; }
bool IValue::isDouble() const { return isScalar() && toScalar().type() == kDouble; }
bool IValue::isString() const { return held_.type() == typeid(std::string); }
bool IValue::isIntList() const { return held_.type() == typeid(std::vector<int64_t>); }
bool IValue::isDoubleList() const { return held_.type() == typeid(std::vector<double>); }
bool IValue::isTensorList() const { return held_.type() == typeid(std::vector<Tensor>); }

const Tensor& IValue::toTensor() const {
  expect(typeid(Tensor));
  return *std::any_cast<Tensor>(&held_);
}

const std::string& IValue::toStringRef() const {
  expect(typeid(std::string));
  return *std::any_cast<std::string>(&held_);
}

int64_t IValue::toInt() const {
  check(!isDouble(), "IValue", "it holds the real number {}, not an integer; use toDouble", toScalar());
  return toScalar().toLong();
}

Scalar IValue::toScalar() const { return to<Scalar>(); }
bool IValue::toBool() const { return toScalar().toBool(); }
double IValue::toDouble() const { return toScalar().toDouble(); }
ScalarType IValue::toScalarType() const { return to<ScalarType>(); }
Device IValue::toDevice() const { return to<Device>(); }
std::vector<int64_t> IValue::toIntVector() const { return to<std::vector<int64_t>>(); }

// A file does not keep the kind of an empty list, which comes back as one of integers.
std::vector<double> IValue::toDoubleVector() const {
  return isIntList() && toIntVector().empty() ? std::vector<double>() : to<std::vector<double>>();
}
std::vector<Tensor> IValue::toTensorVector() const {
  return isIntList() && toIntVector().empty() ? std::vector<Tensor>() : to<std::vector<Tensor>>();
}

List<int64_t> IValue::toIntList() const { return toIntVector(); }
List<double> IValue::toDoubleList() const { return toDoubleVector(); }
List<Tensor> IValue::toTensorList() const { return toTensorVector(); }

void IValue::expect(const std::type_info& type) const {
  if (held_.type() == type) return;
  fail("IValue", "it holds {}, not a {}; ask for what was stored",
       isNone() ? "nothing" : "a " + type_name(held_.type()), type_name(type));
}

}  // namespace wick
