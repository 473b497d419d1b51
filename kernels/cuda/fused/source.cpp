#include "kernels/cuda/fused/source.h"

#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>

#include "src/core/visit_dtype.h"

namespace wick::gpu {
namespace {

const char* along_text(int64_t step) {
  return step == 1 ? "Along::Contiguous" : step == 0 ? "Along::Broadcast" : "Along::Strided";
}

std::string operand_text(const Tensor& operand, size_t position, int64_t step) {
  if (operand.is_cpu()) return fmt::format("at.template number<T>({})", position);
  return fmt::format("at.template load<T, {}, {}>({})", type_name(operand.scalar_type()), along_text(step), position);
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

std::string source_of(const fusion::Task& task, const std::string& arguments_type, IntArrayRef steps) {
  // A pack's operands are loaded, the program runs for each lane, and its results are stored.
  std::string before;
  std::string lane;
  std::string after;
  size_t count = 0;
  const auto define = [&](const std::string& text) {
    lane += fmt::format("      const Number<T> v{} = {};\n", count++, text);
  };
  for (const Tensor& operand : task.operands) {
    before += fmt::format("    const Pack x{} = {};\n", count, operand_text(operand, count, steps[count]));
    define(fmt::format("x{}[lane]", count));
  }
  for (const fusion::Instruction& instruction : task.program.instructions) define(instruction_text(instruction));
  for (size_t i = 0; i < task.results.size(); ++i) {
    const size_t position = task.operands.size() + i;
    before += fmt::format("    Pack y{};\n", i);
    lane += fmt::format("      y{}[lane] = v{}.value;\n", i, task.program.results[i]);
    after += fmt::format("    at.template store<{}, {}>({}, y{});\n", type_name(task.results[i].scalar_type()),
                         along_text(steps[position]), position, i);
  }
  return fmt::format(R"(#include "kernels/cuda/fused/device/prelude.cuh"

using namespace wick;
using namespace wick::gpu;
using T = {};

extern "C" __global__ void __launch_bounds__({}) fused(const __grid_constant__ {} arguments) {{
  arguments.run([]<class At>(const At& at) {{
    using Pack = Values<T, At::kWidth>;
{}    Pack last;
#pragma unroll
    for (int lane = 0; lane < At::kWidth; ++lane) {{
{}      last[lane] = v{}.value;
    }}
{}    return last;
  }});
}}
)",
                     type_name(task.program.type), kLargestFusedBlock, arguments_type, before, lane, count - 1, after);
}

}  // namespace wick::gpu
