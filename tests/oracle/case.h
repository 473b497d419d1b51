#pragma once

#include <wick/wick.h>

#include <string>
#include <vector>

// What PyTorch did with some arguments. tests/oracle/record writes these, one to a line.

namespace wick::test {

struct Argument {
  enum class Kind : uint8_t { None, Tensor, Bool, Int, Real, Text, Dtype, List, Named };

  /// The item of that name. Throws if there is none.
  const Argument& operator[](std::string_view name) const;
  /// Every tensor in it, in order.
  std::vector<Tensor*> tensors();

  Kind kind = Kind::None;
  Tensor tensor;
  Scalar number;
  std::string text;
  ScalarType dtype = ScalarType::Undefined;
  std::vector<Argument> items;
  /// For `Named`, one for each item.
  std::vector<std::string> names;
};

struct Expected {
  TensorSpec spec;
  std::vector<double> values;
};

struct Case {
  enum class Form : uint8_t { Functional, Random, InPlace, Out };

  /// Parses a line, and makes its tensors on `device`.
  Case(const std::string& line, Device device);

  /// Such as "add.Tensor" or "nn::LSTM".
  std::string subject;
  Form form;
  /// A list. For `Out`, the tensors to write to come first.
  Argument arguments;
  /// PyTorch's message, if it threw.
  optional<std::string> refusal;
  /// Operands overlap in a way that PyTorch lets pass. The results are those without the overlap.
  bool may_throw = false;
  /// Whether a result may be contiguous where PyTorch's is not.
  bool may_be_contiguous = false;
  std::vector<Expected> results;
  /// Empty, or one for each argument that requires grad.
  std::vector<Expected> gradients;
};

/// The lines of a gzipped file.
std::vector<std::string> read_lines(const std::string& path);

std::ostream& operator<<(std::ostream& out, const Argument& argument);

}  // namespace wick::test
