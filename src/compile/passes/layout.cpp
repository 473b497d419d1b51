#include <wick/dispatch/op.h>
#include <wick/ops/convolution.h>
#include <wick/ops/copy.h>
#include <wick/ops/normalization.h>
#include <wick/ops/pooling.h>

#include "src/compile/passes/editing.h"
#include "src/compile/passes/passes.h"

#include <algorithm>

// A node that is converted to channels last writes a new buffer, and is followed by a copy to its old one. Nodes that
// accept either layout read the new buffer, so most of the copies end up as dead code.

namespace wick::compiler {
namespace {

/// Fewer channels leave a vector's lanes idle.
constexpr int64_t kFewestChannels = 16;

/// Whether the output must have the memory format of the first input.
bool follows_input(const Node& node) {
  return node.is(ops::max_pool2d) || node.is(ops::avg_pool2d) || node.is(ops::adaptive_avg_pool2d) ||
         node.is(ops::batch_norm_inference);
}

bool is_pointwise(const Node& node) { return node.is_plain() && node.op->has(Tags::Pointwise) && !node.is(ops::copy); }

class Relayout {
 public:
  explicit Relayout(Graph& graph)
      : graph_(graph), uses_(graph), is_wanted_(graph.buffers.size()), moved_(graph.buffers.size(), {kNone, kNone}) {}

  size_t run() {
    for (size_t i = graph_.nodes.size(); i-- > 0;) mark_wanted_inputs(graph_.nodes[i]);
    size_t count = 0;
    for (Node node : graph_.nodes) {
      const bool moves = is_candidate(node) && take_moved_inputs(node);
      const std::vector<ViewId> old_outputs = node.outputs;
      for (ViewId& output : node.outputs) {
        if (moves && graph_.shape(output).dim() == 4) output = move(output);
      }
      nodes_.push_back(node);
      for (size_t i = 0; i < old_outputs.size(); ++i) {
        if (old_outputs[i] != node.outputs[i]) add_copy(node.outputs[i], old_outputs[i]);
      }
      count += moves ? 1 : 0;
    }
    graph_.nodes = std::move(nodes_);
    return count;
  }

 private:
  struct Moved {
    ViewId from;
    ViewId to;
  };

  bool is_candidate(const Node& node) const {
    const fusion::Fuser* fuser = fusion::fuser_for(node.device);
    return fuser != nullptr && fuser->prefers_channels_last() && node.stage == Stage::Main &&
           (node.is(ops::conv2d) || follows_input(node) || is_pointwise(node)) && uses_.owns_outputs(node) &&
           graph_.shape(node.outputs[0]).dim() == 4 && isFloatingType(graph_.shape(node.outputs[0]).dtype);
  }

  bool wants_output_moved(const Node& node) const {
    const TensorSpec& spec = graph_.shape(node.outputs[0]);
    return is_wanted_[graph_.buffer_of(node.outputs[0])] && spec.sizes[1] >= kFewestChannels &&
           !spec.is_contiguous(MemoryFormat::ChannelsLast);
  }

  void mark_wanted_inputs(const Node& node) {
    if (!is_candidate(node)) return;
    if ((is_pointwise(node) || node.is(ops::batch_norm_inference)) && !wants_output_moved(node)) return;
    for (const ViewId view : node.inputs) {
      if (view != kNone) is_wanted_[graph_.buffer_of(view)] = true;
      if (!is_pointwise(node)) return;
    }
  }

  /// Replaces the view by its channels-last version, if there is one.
  bool take_moved(ViewId& view) {
    const auto [from, to] = moved_[graph_.buffer_of(view)];
    if (from == kNone || !graph_.assume_same_spec(view, from)) return false;
    view = to;
    return true;
  }

  /// Switches the node's inputs to their channels-last versions, and returns whether its outputs should be channels
  /// last too.
  bool take_moved_inputs(Node& node) {
    if (follows_input(node)) {
      // With one pixel the two formats have equivalent strides, and the kernel would choose a contiguous output.
      const ViewId to = moved_[graph_.buffer_of(node.inputs[0])].to;
      const auto looks_moved = [to](const Graph& any) {
        return any.shape(to).suggest_memory_format() == MemoryFormat::ChannelsLast;
      };
      return to != kNone && graph_.assume(graph_.has_dynamic_shape(to), looks_moved) && take_moved(node.inputs[0]);
    }
    if (node.is(ops::conv2d)) {
      take_moved(node.inputs[0]);
      return wants_output_moved(node);
    }
    if (!wants_output_moved(node)) return false;
    std::vector<ViewId*> unmoved;
    for (ViewId& input : node.inputs) {
      if (!take_moved(input)) unmoved.push_back(&input);
    }
    if (unmoved.size() == node.inputs.size()) return false;
    for (ViewId* input : unmoved) {
      if (graph_.shape(*input).sizes != graph_.shape(node.outputs[0]).sizes) continue;
      const ViewId source = std::exchange(*input, channels_last(*input));
      add_copy(source, *input);
    }
    return true;
  }

  ViewId channels_last(ViewId view) {
    return graph_.derive_temporary(view, [](const TensorSpec& shape) {
      return TensorSpec::dense(shape.sizes, shape.dtype, MemoryFormat::ChannelsLast);
    });
  }

  ViewId move(ViewId output) { return (moved_[graph_.buffer_of(output)] = {output, channels_last(output)}).to; }

  void add_copy(ViewId from, ViewId to) { nodes_.push_back(graph_.make_node(ops::copy, {from}, to, Stage::Main)); }

  Graph& graph_;
  Uses uses_;
  /// Whether a convolution or a pooling would read the buffer, perhaps after other nodes, if it were channels last.
  std::vector<bool> is_wanted_;
  std::vector<Moved> moved_;
  std::vector<Node> nodes_;
};

}  // namespace

size_t keep_channels_last(Graph& graph) {
  // In training, the batch norms lose more by it than the convolutions gain.
  if (graph.trains) return 0;
  const size_t count = Relayout(graph).run();
  if (count > 0) remove_dead_code(graph);
  return count;
}

}  // namespace wick::compiler
