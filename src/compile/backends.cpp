#include "src/compile/backends.h"

#include "src/compile/binding.h"
#include "src/core/check.h"
#include "src/core/fork_safe_mutex.h"
#include "src/core/new_tensor.h"

#include <algorithm>
#include <map>

namespace wick {
namespace compiler {
namespace {

struct Backends {
  std::map<std::string, CompileBackend> by_name{{"default", {}}, {"eager", {}}};
};

Backends& backends() {
  // Never destroyed, since a static object's destructor may still compile.
  static auto* const instance = new Backends;
  return *instance;
}

/// The built-in kernel of a node. It has its own type so that a node whose kernel the backend kept can be recognised.
struct BuiltinKernel {
  void operator()(TensorList outputs, TensorList inputs) const {
    launch_kernel(*node.op, node.device, arguments, inputs, outputs);
  }

  Node node;
  std::vector<IValue> arguments;
};

std::vector<GraphTensor> exported(const Graph& graph, const std::vector<ViewId>& views) {
  std::vector<GraphTensor> tensors(views.size());
  for (size_t i = 0; i < views.size(); ++i) {
    if (views[i] == kNone) continue;
    const BufferId buffer = graph.buffer_of(views[i]);
    tensors[i] = {static_cast<int64_t>(buffer), graph.spec(views[i]), graph.buffers[buffer].device};
  }
  return tensors;
}

CapturedGraph exported(const Graph& graph) {
  std::vector<ViewId> outputs;
  std::ranges::transform(graph.outputs, std::back_inserter(outputs), &Output::view);
  CapturedGraph shown{{}, exported(graph, graph.inputs), {}, {}};
  (graph.is_backward ? shown.gradients : shown.outputs) = exported(graph, outputs);
  for (const Node& node : graph.nodes) {
    shown.nodes.push_back({node.op->name(), exported(graph, node.inputs), exported(graph, node.outputs),
                           graph.arguments_of(node), graph.is_backward, BuiltinKernel{node, graph.arguments_of(node)}});
  }
  return shown;
}

std::vector<ViewId> imported(Graph& graph, const std::vector<GraphTensor>& tensors, const GraphNode& owner) {
  std::vector<ViewId> views;
  for (const GraphTensor& tensor : tensors) {
    if (tensor.buffer < 0) {
      views.push_back(kNone);
      continue;
    }
    const auto buffer = static_cast<BufferId>(tensor.buffer);
    require(buffer < graph.buffers.size() && storage_bytes(tensor.spec) <= graph.buffers[buffer].nbytes,
            "the backend gave {} a tensor {} that buffer {} does not hold; use the graph's own tensors", owner.name,
            tensor.spec.sizes, buffer);
    views.push_back(graph.add_view(buffer, tensor.spec));
  }
  return views;
}

/// Whether the node's tensors have the dtypes, layouts and devices that they had in the trace, which the operator's
/// rule accepted.
bool is_as_traced(const Graph& graph, const Node& node, const Node& traced) {
  const auto is_alike = [&graph](ViewId a, ViewId b) {
    if (a == kNone || b == kNone) return a == b;
    return graph.shape(a).dtype == graph.shape(b).dtype && graph.spec(a).same_layout(graph.spec(b)) &&
           graph.buffers[graph.buffer_of(a)].device == graph.buffers[graph.buffer_of(b)].device;
  };
  return std::ranges::equal(node.inputs, traced.inputs, is_alike) &&
         std::ranges::equal(node.outputs, traced.outputs, is_alike);
}

Node imported(Graph& graph, const GraphNode& given) {
  require(given.kernel != nullptr, "the backend left {} without a kernel; give it one, or remove the node", given.name);
  const auto* own = given.kernel.target<BuiltinKernel>();
  Node node = own != nullptr ? own->node : Node{.method = {given.name}, .custom_kernel = given.kernel};
  node.inputs = imported(graph, given.inputs, given);
  node.outputs = imported(graph, given.outputs, given);
  require(own == nullptr || is_as_traced(graph, node, own->node),
          "the backend gave {} other kinds of tensors than its kernel takes; give it a kernel for them", given.name);
  return node;
}

}  // namespace

CompileBackend find_backend(const std::string& name) {
  const std::scoped_lock lock(fork_safe_mutex<Backends>());
  const auto found = backends().by_name.find(name);
  check(found != backends().by_name.end(), "compile",
        R"(there is no backend "{}"; use "default" or "eager", or call register_compile_backend first)", name);
  return found->second;
}

void run_backend(const CompileBackend& backend, Graph& graph) {
  CapturedGraph shown = exported(graph);
  backend(shown);
  graph.nodes.clear();
  in_name_of("compile", [&] {
    for (const GraphNode& node : shown.nodes) graph.nodes.push_back(imported(graph, node));
  });
}

}  // namespace compiler

void register_compile_backend(const std::string& name, CompileBackend backend) {
  check(backend != nullptr, "register_compile_backend", "the backend is empty; pass a function");
  const std::scoped_lock lock(fork_safe_mutex<compiler::Backends>());
  check(compiler::backends().by_name.emplace(name, std::move(backend)).second, "register_compile_backend",
        R"(there is a backend "{}" already; choose another name)", name);
}

}  // namespace wick
