#pragma once

#include "src/dispatch/fusion.h"

// Note [Graphs]: a graph is a list of kernel launches on views of buffers. View operators leave no node, and a write in
// place is a node whose output lies in a buffer that others have written. So the order of the list is all that orders
// reads and writes. The forward and the backward pass are one graph, and what is saved for backward is simply a buffer
// that both use.
//
// Note [Assumptions]: buffers, views and calls never change; a pass only adds to them. Whatever it learns from their
// sizes it learns through `assume`, and whatever it adds it computes through `derive`. The graph keeps both, and can so
// be fitted to a trace that has other sizes without running the passes again.

namespace wick::compiler {

using BufferId = size_t;
using ViewId = size_t;
inline constexpr size_t kNone = SIZE_MAX;

enum class Role : int8_t {
  /// An argument of the function. Offsets count from its first element, unless it is pinned.
  Input,
  /// The storage of a tensor that the function reaches by itself, such as a weight.
  External,
  /// Numbers from the program's text.
  Literal,
  /// The gradient of a result.
  Seed,
  Temporary,
  /// No memory, for a view of which only the spec matters.
  Absent,
};

struct Buffer {
  Role role = Role::Temporary;
  Device device = kCPU;
  size_t nbytes = 0;
  /// The number of an input or a seed.
  size_t position = kNone;
  /// Lies on an external or a literal.
  Tensor tensor{};
  /// An input that is addressed from the start of its storage, as `as_strided` does.
  bool is_pinned = false;
  /// An external that an optimizer is likely to change between calls, or whose changes cannot be seen.
  bool is_restless = false;
  /// An input or an external whose version the function moves.
  bool is_versioned = false;
};

struct View {
  BufferId buffer;
  TensorSpec spec;
};

/// Constants are computed when an external changes, and not at each call.
enum class Stage : int8_t { Constants, Forward, Backward };

/// A set of seeds, or of the results that they belong to.
using Seeds = uint64_t;
inline constexpr size_t kMostSeeds = 64;
inline Seeds seed_bit(size_t position) { return Seeds{1} << position; }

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
  Stage stage = Stage::Forward;
  /// What it writes is zero if all of these are.
  Seeds seeds = 0;
};

/// A tensor that the function returns.
struct Result {
  enum class Kind : int8_t { Undefined, New, Input, External, EarlierResult };

  Kind kind = Kind::Undefined;
  /// For the last three kinds, which one it is.
  size_t position = kNone;
  ViewId view = kNone;
  /// If it is new and requires grad, the view of its gradient.
  ViewId seed = kNone;
  /// Another tensor that the caller has lies on its storage.
  bool is_shared = false;
  /// Autograd knows it as a view of the input or the external that it lies on.
  bool is_view = false;
  /// The other results that are computed from it.
  Seeds descendants = 0;
  /// Those whose gradients pass through some step that its own does, itself included.
  Seeds kin = 0;
};

/// An input or an external that results have a gradient for.
struct Source {
  bool is_input;
  size_t position;
  Seeds reached_from = 0;
  ViewId gradient = kNone;
};

struct Graph {
  using Fact = std::function<bool(const Graph&)>;

  const TensorSpec& spec(ViewId view) const { return views[view].spec; }
  BufferId buffer_of(ViewId view) const { return views[view].buffer; }
  Role role_of(ViewId view) const { return buffers[buffer_of(view)].role; }
  bool has_backward() const { return !sources.empty(); }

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

  /// Takes the sizes, numbers and externals of a trace that has this graph's structure. Says whether the passes'
  /// assumptions still hold; if not, the graph is of no further use.
  bool fit_to(const Graph& trace);

  std::vector<Buffer> buffers;
  std::vector<View> views;
  /// Arguments, with each tensor left undefined.
  std::vector<std::vector<Value>> calls;
  /// Sorted by stage.
  std::vector<Node> nodes;
  /// The function's arguments.
  std::vector<ViewId> inputs;
  std::vector<Result> results;
  std::vector<Source> sources;
  /// What each pass that ran has changed.
  std::vector<std::pair<std::string_view, size_t>> changes;

 private:
  /// See Note [Assumptions].
  std::vector<std::function<bool(Graph&)>> reasoning_;
};

/// Gives each node its `seeds`.
void mark_seeds(Graph& graph);

}  // namespace wick::compiler
