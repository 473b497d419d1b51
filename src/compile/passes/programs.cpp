#include "src/compile/passes/programs.h"

#include <wick/dispatch/op.h>
#include <wick/dispatch/rules.h>
#include <wick/ops/copy.h>

#include "src/compile/binding.h"
#include "src/core/dim_order.h"
#include "src/core/visit_dtype.h"

#include <algorithm>

namespace wick::compiler {
namespace {

/// Whether the operand is transposed relative to the output. The unfused kernels are faster then, since they copy in
/// square tiles.
bool is_transposed(const TensorSpec& operand, const TensorSpec& out) {
  const Dims strides = broadcast_strides(operand, out.sizes);
  for (size_t inner = 0; inner < strides.size(); ++inner) {
    if (out.strides[inner] != 1 || out.sizes[inner] == 1) continue;
    for (size_t dim = 0; dim < strides.size(); ++dim) {
      if (out.sizes[dim] > 1 && strides[dim] != 0 && strides[dim] < strides[inner]) return true;
    }
  }
  return false;
}

/// The dtype to which a comparison promotes its operands.
ScalarType compared_type(const Graph& graph, const Node& node) {
  std::vector<Tensor> operands;
  std::vector<const Tensor*> pointers;
  operands.reserve(node.inputs.size());
  pointers.reserve(node.inputs.size());
  for (const ViewId view : node.inputs) pointers.push_back(&operands.emplace_back(placeholder_tensor(graph, view)));
  return promoted_type(pointers);
}

}  // namespace

ScalarType instruction_type(const Graph& graph, const Uses& uses, const Node& node) {
  constexpr ScalarType kNo = ScalarType::Undefined;
  const fusion::Fuser* const fuser = fusion::fuser_for(node.device);
  if (!node.is_plain() || node.stage == Stage::Constants || fuser == nullptr || graph.has_complex_view(node))
    return kNo;
  if ((!fuser->has_formula(*node.op) && !node.is(ops::copy)) || !uses.owns_outputs(node)) return kNo;
  const TensorSpec& out = graph.shape(node.outputs[0]);
  const auto is_transposed_view = [&](ViewId view) { return is_transposed(graph.spec(view), out); };
  if (out.sizes.size() > fusion::kMaxRank || std::ranges::any_of(node.inputs, is_transposed_view)) return kNo;
  const ScalarType type = out.dtype == kBool && !node.is(ops::copy) ? compared_type(graph, node) : out.dtype;
  return isFloatingType(type) ? widened(type) : kNo;
}

Node make_program(Graph& graph, const Uses& uses, std::span<const size_t> members, size_t absorbed) {
  const Node& last = graph.nodes[members.back()];
  Node fused{.device = last.device, .stage = last.stage};
  fused.program.type = instruction_type(graph, uses, last);
  const auto member_number = [&](size_t node) -> size_t { return std::ranges::find(members, node) - members.begin(); };
  const auto operand_number = [&](ViewId view) -> size_t {
    const auto is_same = [&](ViewId other) {
      return other == view || (graph.buffer_of(other) == graph.buffer_of(view) && graph.assume_same_spec(other, view));
    };
    return std::ranges::find_if(fused.operands, is_same) - fused.operands.begin();
  };
  for (const size_t member : members) {
    for (const ViewId input : graph.nodes[member].inputs) {
      const bool is_outside = member_number(uses.producer(input)) == members.size();
      if (is_outside && operand_number(input) == fused.operands.size()) fused.operands.push_back(input);
    }
  }
  for (const size_t member : members) {
    const Node& node = graph.nodes[member];
    fusion::Instruction instruction{node.op, {}, graph.shape(node.outputs[0]).dtype};
    for (const ViewId input : node.inputs) {
      const size_t number = member_number(uses.producer(input));
      instruction.arguments.push_back(number < members.size() ? fused.operands.size() + number : operand_number(input));
    }
    fused.program.instructions.push_back(std::move(instruction));
    const BufferId buffer = graph.buffer_of(node.outputs[0]);
    const auto is_outside = [&](size_t reader) {
      return reader != absorbed && member_number(reader) == members.size();
    };
    const bool is_end = member == members.back() && absorbed == kNone;
    if (!is_end && !uses.escapes(buffer) && std::ranges::none_of(uses.readers(buffer), is_outside)) continue;
    fused.program.results.push_back(fused.operands.size() + member_number(member));
    fused.results.push_back(node.outputs[0]);
  }
  return fused;
}

}  // namespace wick::compiler
