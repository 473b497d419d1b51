#pragma once

#include "src/dispatch/fusion.h"

// Note [Graphs]: a graph is a list of kernel launches on views of buffers. View operators leave no node, and a write in
// place is a node whose output lies in a buffer that others have written. So the order of the list is all that orders
// reads and writes. A backward pass is a graph of its own: what autograd saves is an output of the one, and an input of
// the other.
//
// Note [Assumptions]: buffers, views and calls never change; a pass only adds to them. Whatever it learns from their
// sizes it learns through `assume`, and whatever it adds it computes through `derive`. The graph keeps both, and can so
// be fitted to a trace that has other sizes without running the passes again.

namespace wick::compiler {

using BufferId = size_t;
using ViewId = size_t;
inline constexpr size_t kNone = SIZE_MAX;

enum class Role : int8_t {
  /// Memory from outside that differs from call to call, such as an argument.
  Input,
  /// Memory from outside that is likely to be the same in each call, such as a weight.
  External,
  /// A number that an operator was given in a tensor's place.
  Literal,
  Temporary,
  /// No memory, for a view of which only the spec matters.
  Absent,
};

struct Buffer {
  Role role = Role::Temporary;
  Device device = kCPU;
  size_t nbytes = 0;
  /// An input or an external has only the bytes that its views reach. This is where the first view starts among those.
  int64_t anchor = 0;
  Storage literal{};
  /// A literal, or an input that would be one if it did not change.
  bool is_number = false;
  /// An external that is likely to change between calls, so that no constant should be computed from it.
  bool is_variable = false;
  /// An output that only autograd is likely to hold, and only until the backward pass.
  bool is_saved = false;
};

struct View {
  BufferId buffer;
  TensorSpec spec;
};

/// Constants are computed when an external changes, and not at each call.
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
  /// Whether it calls that operator, with nothing fused to it.
  bool is(const Operator& other) const { return op == &other && is_plain(); }
  bool is_plain() const { return op != nullptr && program.empty() && method.name.empty() && !foreign; }
  /// Whether running it again on the same inputs would change nothing.
  bool is_pure() const;

  const Operator* op = nullptr;
  /// The operator's other arguments, in `Graph::calls`.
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
  /// The node does not call the operator, but packs its one input for `method`.
  bool is_packing = false;
  /// The kernel that the user's backend gave it, whose name is that of `method`.
  std::function<void(TensorList outputs, TensorList inputs)> foreign{};

  /// Where the kernel runs.
  Device device = kCPU;
  Stage stage = Stage::Main;
};

/// A temporary of the trace that is held beyond it.
struct Output {
  BufferId traced;
  /// Lies on the buffer that has its bytes in the end.
  ViewId view;
};

struct Graph {
  using Fact = std::function<bool(const Graph&)>;

  const TensorSpec& spec(ViewId view) const { return views[view].spec; }
  BufferId buffer_of(ViewId view) const { return views[view].buffer; }
  Role role_of(ViewId view) const { return buffers[buffer_of(view)].role; }

  /// Says whether the fact holds, and if it does, makes it a condition for fitting the graph to another trace.
  bool assume(const Fact& fact);
  bool assume_same_sizes(ViewId a, ViewId b);
  /// The same dtype, and the same elements if they were in one buffer.
  bool assume_same_spec(ViewId a, ViewId b);
  /// That the view has each element of its buffer once.
  bool assume_whole(ViewId view);
  /// That the node's other arguments, but for any sizes, stay as they are.
  void assume_settings(const Node& node);

  /// A view of `buffer`, or else of a new temporary on `device` that it fills.
  ViewId derive(BufferId buffer, std::function<TensorSpec(const Graph&)> spec);
  ViewId derive(Device device, std::function<TensorSpec(const Graph&)> spec);
  /// The same view of another buffer.
  ViewId move_view(ViewId view, BufferId buffer);
  /// A new buffer of the same size.
  BufferId add_twin(BufferId buffer, Role role = Role::Temporary);
  ViewId add_number(double value);
  /// A node of an operator whose other arguments, if any, its kernel ignores.
  Node make_node(const Operator& op, std::vector<ViewId> operands, ViewId output, Stage stage);

  /// Takes the sizes and numbers of a trace that has this graph's structure. Says whether the passes'
  /// assumptions still hold; if not, the graph is of no further use.
  bool fit_to(const Graph& trace);

  std::vector<Buffer> buffers;
  std::vector<View> views;
  /// Arguments, with each tensor left undefined.
  std::vector<std::vector<IValue>> calls;
  /// Sorted by stage.
  std::vector<Node> nodes;
  /// The first view of each input.
  std::vector<ViewId> inputs;
  std::vector<Output> outputs;
  /// The first buffers are those of the trace, and the others are the passes'.
  size_t traced_buffer_count = 0;
  bool is_backward = false;
  /// Whether it is a backward pass, or may have one.
  bool trains = false;
  /// What each pass that ran has changed.
  std::vector<std::pair<std::string_view, size_t>> changes;

 private:
  /// See Note [Assumptions].
  std::vector<std::function<bool(Graph&)>> reasoning_;
};

}  // namespace wick::compiler
