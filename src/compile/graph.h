#pragma once

#include "src/dispatch/fusion.h"

// Note [Graphs]: a graph is a list of kernel launches on views of buffers. View operators have no nodes, and an
// in-place write is a node whose output is in a buffer that earlier nodes have written. So only the order of the list
// orders reads and writes. A backward pass is a separate graph: the tensors that autograd saves are outputs of the
// forward graph and inputs of the backward one.
//
// Note [Assumptions]: a pass never changes an existing buffer, view or call; it only adds new ones. It must test any
// fact about sizes through `assume`, and compute any new spec through `derive`. The graph records those that involve
// dynamic values, so it can be adapted to a trace with other sizes without running the passes again.

namespace wick::compiler {

using BufferId = size_t;
using ViewId = size_t;
using ShapeId = size_t;
inline constexpr size_t kNone = SIZE_MAX;

enum class Role : int8_t {
  /// Memory that is older than the trace and differs from call to call, such as an argument.
  Input,
  /// Memory that is older than the trace and is likely to be the same in each call, such as a weight.
  External,
  /// A C++ number that was passed to an operator in place of a tensor.
  Literal,
  Temporary,
  /// No memory at all, like a meta tensor. Only the specs of its views are used.
  Meta,
};

struct Buffer {
  Role role = Role::Temporary;
  Device device = kCPU;
  size_t nbytes = 0;
  /// An input or an external covers only the bytes that its views reach. This is the offset of its first view within
  /// those bytes.
  int64_t anchor = 0;
  /// Identifies the contents of an external or a constant across graphs. It is a hash, and only decides what is cached.
  size_t origin = 0;
  /// Whether a temporary's size changes from call to call, or the part of an input that is used. Such an input covers
  /// its whole storage.
  bool is_dynamic = false;
  Storage literal{};
  /// Whether it holds a C++ number: a literal, or a number that became an input because it changes between calls.
  bool is_number = false;
  /// An external that is likely to change between calls, so that no constant should be computed from it.
  bool is_variable = false;
  /// An output that only autograd is likely to hold, and only until the backward pass.
  bool is_saved = false;
};

/// A dtype, sizes and strides, which any number of views may share.
struct Shape {
  /// Its offset is 0.
  TensorSpec spec;
  bool is_dynamic = false;
};

struct View {
  /// `kNone` for an undefined tensor of the trace, to which no node refers.
  BufferId buffer;
  ShapeId shape;
  /// In elements.
  int64_t offset = 0;
  bool has_dynamic_offset = false;
};

/// The arguments of any number of calls, with every tensor replaced by an undefined one.
struct Arguments {
  std::vector<IValue> values;
  bool is_dynamic = false;
};

/// When a node runs. Those in `Constants` run only when an external has changed, and those in `Main` run in every call.
enum class Stage : int8_t { Constants, Main };

/// A `fusion::Task` on views. `kNone` stands for an undefined tensor.
struct Node {
  /// Calls `visit(view)` on each view that is defined, by reference.
  template <class Self, class Visit>
  static void for_each_view(Self& node, const Visit& visit) {
    for (auto* list : {&node.inputs, &node.operands, &node.outputs, &node.results}) {
      for (auto& view : *list) {
        if (view != kNone) visit(view);
      }
    }
    if (node.packed != kNone) visit(node.packed);
  }

  std::vector<ViewId> reads() const;
  std::vector<ViewId> writes() const;
  /// Whether the node calls that operator, with nothing fused to it.
  bool is(const Operator& other) const { return op == &other && is_plain(); }
  bool is_plain() const { return op != nullptr && program.empty() && method.name.empty() && !custom_kernel; }
  /// Whether running it again on the same inputs would change nothing.
  bool is_pure() const;

  const Operator* op = nullptr;
  /// The position in `Graph::calls` of the operator's arguments.
  size_t call = kNone;
  /// One for each tensor among the arguments.
  std::vector<ViewId> inputs{};
  std::vector<ViewId> outputs{};
  /// The positions of the inputs that the operator changes.
  std::vector<size_t> mutated{};

  fusion::Program program{};
  std::vector<ViewId> operands{};
  std::vector<ViewId> results{};

  fusion::Method method{};
  ViewId packed = kNone;
  /// Whether the node packs its one input for `method`, instead of calling the operator.
  bool is_packing = false;
  /// The kernel that a custom backend gave the node. `method.name` is then its name.
  std::function<void(TensorList outputs, TensorList inputs)> custom_kernel{};

  /// Where the kernel runs.
  Device device = kCPU;
  Stage stage = Stage::Main;
};

/// A temporary that the program still holds when the trace ends.
struct Output {
  BufferId traced;
  /// A view of the buffer that holds its final value, which differs from `traced` if a pass has renamed it.
  ViewId view;
};

struct Graph {
  using Fact = std::function<bool(const Graph&)>;
  using Derivation = std::function<TensorSpec(TensorSpec)>;

  /// The values that each call takes from its trace: see Note [Dynamic graphs].
  struct Dynamic {
    bool empty() const { return shapes.empty() && calls.empty() && offsets.empty() && temporaries.empty(); }

    std::vector<ShapeId> shapes;
    std::vector<size_t> calls;
    std::vector<ViewId> offsets;
    std::vector<BufferId> temporaries;
  };

  /// The view's spec without its offset.
  const TensorSpec& shape(ViewId view) const { return shapes[views[view].shape].spec; }
  TensorSpec spec(ViewId view) const;
  int64_t byte_offset(ViewId view) const {
    return views[view].offset * static_cast<int64_t>(elementSize(shape(view).dtype));
  }
  BufferId buffer_of(ViewId view) const { return views[view].buffer; }
  Role role_of(ViewId view) const { return buffers[buffer_of(view)].role; }
  const std::vector<IValue>& arguments_of(const Node& node) const { return calls[node.call].values; }
  /// Such a node is never fused.
  bool has_complex_view(const Node& node) const;

  bool has_dynamic_shape(ViewId view) const { return shapes[views[view].shape].is_dynamic; }
  /// Whether its shape, its offset or its buffer is dynamic.
  bool is_dynamic(ViewId view) const;
  /// Whether its arguments or any of its views are.
  bool is_dynamic(const Node& node) const;

  /// Returns whether the fact holds. If it does and is about dynamic values, it becomes a guard, which must also hold
  /// for each trace that the graph serves.
  bool assume(bool is_about_dynamic_values, const Fact& fact);
  bool assume_same_sizes(ViewId a, ViewId b);
  /// Assumes that both views start at the same byte of their buffers.
  bool assume_same_offset(ViewId a, ViewId b);
  /// Assumes that both views have the same dtype, offset, sizes and strides.
  bool assume_same_spec(ViewId a, ViewId b);
  /// Assumes that the view covers each element of its buffer exactly once.
  bool assume_whole(ViewId view);
  /// Assumes that the node's non-tensor arguments, apart from one named `sizes`, keep their values.
  void assume_settings(const Node& node);

  /// Adds a view whose shape is computed from that of `source`. It starts where `source` does, or covers a new
  /// temporary on the same device.
  ViewId derive_view(ViewId source, const Derivation& derivation);
  ViewId derive_temporary(ViewId source, const Derivation& derivation);
  /// Adds a view with the same spec on another buffer.
  ViewId move_view(ViewId view, BufferId buffer);
  /// Adds a buffer with the same size and device.
  BufferId add_buffer_like(BufferId buffer, Role role = Role::Temporary);
  /// Adds a static view with the spec's offset.
  ViewId add_view(BufferId buffer, const TensorSpec& spec);
  /// Adds a view of the bytes that the buffer has now.
  ViewId add_bytes_view(BufferId buffer);
  ViewId add_number(double value);
  /// Makes a node for an operator whose kernel ignores any non-tensor arguments.
  Node make_node(const Operator& op, std::vector<ViewId> operands, ViewId output, Stage stage);

  /// Derives again all that depends on the dynamic values, after they have changed. Returns whether the guards hold. If
  /// they do not, the graph must not run until a later call has returned true.
  bool propagate();

  std::vector<Buffer> buffers;
  std::vector<Shape> shapes;
  std::vector<View> views;
  std::vector<Arguments> calls;
  Dynamic dynamic;
  /// Sorted by stage.
  std::vector<Node> nodes;
  /// The first view of each input.
  std::vector<ViewId> inputs;
  std::vector<Output> outputs;
  /// The number of buffers that come from the trace. The passes added the rest.
  size_t traced_buffer_count = 0;
  bool is_backward = false;
  /// Whether it is a backward pass, or a forward pass that autograd recorded.
  bool trains = false;
  /// The name of each pass that changed the graph, and its number of changes.
  std::vector<std::pair<std::string_view, size_t>> changes;

 private:
  using Step = std::function<bool(Graph&)>;

  /// Runs a derivation now, and also in `propagate` if it is dynamic.
  void derive(bool is_dynamic, Step step);
  ShapeId derive_shape(ViewId source, const Derivation& derivation);

  /// The guards and the derivations, in the order in which the passes made them: see Note [Assumptions].
  std::vector<Step> guards_and_derivations_;
};

}  // namespace wick::compiler
