#pragma once

#include "src/jit/code.h"
#include "src/jit/exported/serialized.h"

namespace wick::jit {

/// Makes the body of a function from the nodes of a graph.
class GraphReader {
 public:
  GraphReader(const Json& graph, Function& function, Program& program, uint64_t& depth)
      : graph_(graph), function_(function), program_(program), depth_(depth) {}

  /// Gives the next slot to one of the graph's inputs. A token, which only orders effects, stays None.
  Slot add_input(const Json& argument, bool is_token = false);
  /// Reads the nodes, once every input has been added.
  void read_nodes();
  Expression value_of(const Json& argument);
  Expression named_value(const Json& name);

  /// Appends a statement that is no node.
  void append(Statement statement);
  /// Appends the last one.
  void finish(Expression result);

 private:
  void read_node(const Json& node);
  Expression call_of(std::string_view target);
  Expression list_of(const Json& elements, FunctionRef<Expression(const Json&)> element);
  Expression device_of(const Json& device);
  Expression nested_graph(const Json& graph);
  /// Gives the next slot to a value. Those of a list of tensors are unpacked by a statement that is added to `later`.
  Slot define(const Json& argument, Block& later);
  Slot define_name(const Json& name);

  const Json& graph_;
  Function& function_;
  Program& program_;
  uint64_t& depth_;
  std::unordered_map<std::string_view, Slot> slots_;
  /// The first input on each device, as the graph was exported.
  std::vector<std::pair<Device, Slot>> anchors_;
  bool has_writes_ = false;
};

}  // namespace wick::jit
