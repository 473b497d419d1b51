#pragma once

#include <wick/wick.h>

#include <string>
#include <vector>

// What PyTorch did with some arguments. tests/oracle/record writes these, one to a line.

namespace wick::test {

struct Argument {
  enum class Kind : uint8_t { None, Tensor, Bool, Int, Real, Complex, Text, Dtype, Format, List, Named };

  /// The item of that name. Throws if there is none.
  const Argument& operator[](std::string_view name) const;
  /// Every tensor in it, in order.
  std::vector<Tensor*> tensors();

  Kind kind = Kind::None;
  Tensor tensor;
  Scalar number;
  std::string text;
  ScalarType dtype = ScalarType::Undefined;
  MemoryFormat format = MemoryFormat::Preserve;
  std::vector<Argument> items;
  /// For `Named`, one for each item.
  std::vector<std::string> names;
};

struct Expected {
  TensorSpec spec;
  /// A complex element is two of them.
  std::vector<double> values;
};

struct Case {
  enum class Form : uint8_t { Functional, Random, InPlace, Out };

  /// Parses a line, and makes its tensors on `device`.
  Case(const std::string& line, Device device);

  /// Such as "add.Tensor" or "nn::LSTM".
  std::string subject;
  Form form;
  /// A list, or for a function they may be named. For `Out`, the tensors to write to come first.
  Argument arguments;
  /// PyTorch's message, if it threw.
  optional<std::string> refusal;
  /// Operands overlap in a way that PyTorch lets pass. The results are those without the overlap.
  bool may_throw = false;
  /// Whether a result may be contiguous where PyTorch's is not.
  bool may_be_contiguous = false;
  /// Whether the results may have any strides.
  bool has_any_strides = false;
  /// Whether only absolute values are compared, since each vector of a factorization may have any sign or phase.
  bool has_any_phases = false;
  std::vector<Expected> results;
  /// Empty, or one for each argument that requires grad.
  std::vector<Expected> gradients;
};

/// The lines of a gzipped file.
std::vector<std::string> read_lines(const std::string& path);

std::ostream& operator<<(std::ostream& out, const Argument& argument);

}  // namespace wick::test
