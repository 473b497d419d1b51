// On a small tensor with strides, an ordinary kernel takes longer to plan its loops than to run them. These kernels
// plan once, when they are bound.

#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>

#include "kernels/common/pointwise.h"
#include "kernels/cpu/simd/convert.h"
#include "kernels/cpu/simd/fused/evaluator.h"
#include "kernels/cpu/simd/fused/kernels.h"
#include "src/core/new_tensor.h"
#include "src/core/visit_dtype.h"

#include <algorithm>
#include <numeric>

namespace wick::cpu::WICK_SIMD {
namespace {

/// With more elements the planning does not show.
constexpr int64_t kMostElementsOfSmallCall = 2 * kTileElements;

/// A copy of one rectangle.
struct BlockCopy {
  void run(const Tensor& out) const {
    convert({static_cast<char*>(out.impl().data()) + byte_offset, to.dtype, to.column_stride, to.row_stride},
            {static_cast<char*>(source.impl().data()), from.dtype, from.column_stride, from.row_stride}, rows, columns);
  }

  Tensor source;
  Block to;
  Block from;
  int64_t rows;
  int64_t columns;
  /// Where the rectangle starts in the output.
  int64_t byte_offset;
};

/// Copies the sources one after another along `dim`, or a single source to the whole output.
fusion::Kernel bind_copies(const Tensor& out, TensorList sources, optional<int64_t> dim) {
  std::vector<BlockCopy> copies;
  TensorSpec part{out.sizes(), out.strides(), out.scalar_type()};
  int64_t byte_offset = 0;
  for (const Tensor& source : sources) {
    if (source.numel() == 0) continue;
    if (dim) part.sizes[*dim] = source.size(*dim);
    const Iteration iteration(alias_of(out, part), &source);
    if (iteration.sizes.size() > 2) return {};
    const auto block_of = [](const Iteration::Operand& operand) {
      return Block{nullptr, operand.dtype, operand.strides[0], operand.strides[1]};
    };
    copies.push_back({source, block_of(iteration.operands[0]), block_of(iteration.operands[1]), iteration.sizes[1],
                      iteration.sizes[0], byte_offset});
    if (dim) byte_offset += part.sizes[*dim] * part.strides[*dim] * static_cast<int64_t>(out.element_size());
  }
  return [out, copies = std::move(copies)] {
    for (const BlockCopy& copy : copies) copy.run(out);
  };
}

/// Runs the call as a program of one instruction.
fusion::Kernel bind_formula(const Operator& op, const Tensor& out, std::vector<Tensor> inputs) {
  if (!out.is_floating_point() || out.sizes().size() > fusion::kMaxRank) return {};
  const ScalarType type = widened(out.scalar_type());
  const auto is_flat = [&](const Tensor& tensor) {
    return tensor.scalar_type() == type && tensor.numel() == out.numel() && tensor.is_contiguous();
  };
  if (is_flat(out) && std::ranges::all_of(inputs, is_flat)) return {};
  fusion::Task task;
  task.program = {type, {{&op, std::vector<size_t>(inputs.size()), out.scalar_type()}}, {inputs.size()}};
  std::vector<size_t>& arguments = task.program.instructions[0].arguments;
  std::iota(arguments.begin(), arguments.end(), 0);
  task.operands = std::move(inputs);
  task.results = {out};
  return [evaluator = Evaluator(task)] { evaluator.run_all(); };
}

}  // namespace

fusion::Kernel bind_small_call(const fusion::Task& task) {
  if (task.outputs.size() != 1 || task.outputs[0].numel() > kMostElementsOfSmallCall) return {};
  const Tensor& out = task.outputs[0];
  if (task.op == &ops::copy) return bind_copies(out, task.arguments[0].tensors(), nullopt);
  if (task.op == &ops::cat) return bind_copies(out, task.arguments[0].tensors(), task.arguments[1].toInt());
  if (!is_in_pointwise_table(*task.op)) return {};
  std::vector<Tensor> inputs;
  inputs.reserve(task.arguments.size());
  for (const IValue& argument : task.arguments) inputs.push_back(argument.toTensor());
  return bind_formula(*task.op, out, std::move(inputs));
}

}  // namespace wick::cpu::WICK_SIMD
