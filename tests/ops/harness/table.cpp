#include "tests/ops/harness/table.h"

namespace wick::test {
namespace {

void put(Row& row, const Operand& operand) {
  if (row.operands.size() <= operand.position) row.operands.resize(operand.position + 1);
  row.operands[operand.position] = operand;
}

}  // namespace

Tensor substitute(const Operand& operand, const Binding& binding) { return binding.inputs[operand.position]; }

Tensors substitute(const Operands& list, const Binding& binding) {
  Tensors tensors;
  for (const Operand& operand : list) tensors.push_back(substitute(operand, binding));
  return tensors;
}

Scalar substitute(const Number& number, const Binding& /*binding*/) { return number.value; }

TensorOptions substitute(Options /*options*/, const Binding& binding) { return binding.options; }

void declare(Row& row, const Operand& operand) {
  put(row, operand);
  declare_constant(row, operand.is_absent ? "none" : str('x', operand.position));
}

void declare(Row& row, const Operands& list) {
  for (const Operand& operand : list) declare(row, operand);
}

void declare(Row& row, const Number& number) {
  put(row,
      {.position = number.position, .low = number.value.toDouble(), .dtype = number.value.type(), .is_number = true});
  declare_constant(row, str(number.value));
}

void declare(Row& row, const Ints& list) { declare_constant(row, str(IntArrayRef(list))); }

void declare_constant(Row& row, const std::string& text) {
  row.arguments += (row.arguments.empty() ? "" : ", ") + text;
}

Row& Table::start(const char* name) {
  rows_.emplace_back().name = name;
  return rows_.back();
}

}  // namespace wick::test
