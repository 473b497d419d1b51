#include "kernels/cuda/fused/source.h"

#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>

#include "src/core/visit_dtype.h"

namespace wick::gpu {
namespace {

std::string operand_text(const Tensor& operand, size_t position) {
  if (operand.is_cpu()) return fmt::format("at.template number<T>({})", position);
  return fmt::format("at.template load<T, {}>({})", type_name(operand.scalar_type()), position);
}

std::string instruction_text(const fusion::Instruction& instruction) {
  std::string text;
  for (const size_t argument : instruction.arguments) text += fmt::format("{}v{}", text.empty() ? "" : ", ", argument);
  if (instruction.op != &ops::copy) text = fmt::format("formulas::{}_functor::apply({})", instruction.op->name(), text);
  if (!isReducedFloatingType(instruction.dtype)) return text;
  return fmt::format("rounded<{}>({})", type_name(instruction.dtype), text);
}

}  // namespace

const char* type_name(ScalarType dtype) {
  if (!kBasicDtypes.contains(dtype)) reject_dtype(dtype);
  return dtype_info(dtype).cpp_type;
}

std::string source_of(const fusion::Task& task, const std::string& arguments_type) {
  std::string body;
  size_t count = 0;
  const auto define = [&](const std::string& text) {
    body += fmt::format("    const Number<T> v{} = {};\n", count++, text);
  };
  for (const Tensor& operand : task.operands) define(operand_text(operand, count));
  for (const fusion::Instruction& instruction : task.program.instructions) define(instruction_text(instruction));
  for (size_t i = 0; i < task.results.size(); ++i) {
    body += fmt::format("    at.template store<{}>({}, v{});\n", type_name(task.results[i].scalar_type()),
                        task.operands.size() + i, task.program.results[i]);
  }
  return fmt::format(R"(#include "kernels/cuda/fused/device/prelude.cuh"

using namespace wick;
using namespace wick::gpu;
using T = {};

extern "C" __global__ void fused(const __grid_constant__ {} arguments) {{
  arguments.run([](const auto& at) {{
{}    return v{};
  }});
}}
)",
                     type_name(task.program.type), arguments_type, body, count - 1);
}

}  // namespace wick::gpu
