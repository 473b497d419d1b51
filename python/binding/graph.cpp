// The backward graph in Python: its nodes, and the hooks and custom functions that they hold.

#include <wick/core/grad_mode.h>

#include "python/binding/callbacks.h"
#include "src/autograd/accumulator.h"
#include "src/autograd/custom_function.h"
#include "src/autograd/history.h"

#include <nanobind/stl/pair.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace wick::python {
namespace {

using autograd::AutogradContext;
using autograd::Edge;
using autograd::NodeImpl;
using autograd::PendingGradient;
using SharedNode = std::shared_ptr<NodeImpl>;

/// Until a graph holds a Python object, the garbage collector need not look at any.
bool graphs_hold_objects = false;

SharedObject share_with_graph(nb::object object) {
  graphs_hold_objects = true;
  return share(std::move(object));
}

/// Calls all of a tensor's hooks, which are one callable object.
struct TensorHooks {
  Tensor operator()(const Tensor& gradient) const {
    return with_gil([&] { return nb::cast<Tensor>(call_back(object.get(), gradient)); });
  }

  SharedObject object;
};

/// Calls the methods `before` and `after` of the object that has all of a node's hooks. They return None or new
/// gradients.
struct NodeHooks {
  void operator()(std::span<Tensor> gradients, std::span<PendingGradient> pending, FunctionRef<void()> apply) const {
    const nb::handle hooks = object.get();
    std::vector<Tensor> incoming;
    with_gil(
        [&] { replace(incoming, call_back(hooks.attr("before"), std::vector(gradients.begin(), gradients.end()))); });
    std::copy_n(incoming.begin(), std::min(incoming.size(), gradients.size()), gradients.begin());
    if (std::ranges::any_of(gradients, &Tensor::defined)) apply();

    std::vector<Tensor> outgoing(pending.size());
    std::ranges::transform(pending, outgoing.begin(), &PendingGradient::gradient);
    with_gil([&] { replace(outgoing, call_back(hooks.attr("after"), outgoing, incoming)); });
    for (size_t i = 0; i < std::min(outgoing.size(), pending.size()); ++i) pending[i].gradient = outgoing[i];
  }

  static void replace(std::vector<Tensor>& gradients, nb::handle others) {
    if (!others.is_none()) gradients = tensors_in(others);
  }

  SharedObject object;
};

/// One call of a subclass of `Function`, whose `ctx` runs the backward.
class PythonFunction final : public autograd::CustomFunction {
 public:
  PythonFunction(std::string name, nb::object context)
      : name_(*names().insert(std::move(name)).first), context_(share_with_graph(std::move(context))) {}

  PyObject* context() const { return context_.get(); }
  const std::string& name() const override { return name_; }

  std::vector<Tensor> backward(AutogradContext* /*context*/, std::vector<Tensor>& gradients) override {
    return with_gil(
        [&] { return tensors_in(call_back(nb::handle(context()).attr("_run_backward"), std::move(gradients))); });
  }

 private:
  /// The GIL guards it.
  static std::unordered_set<std::string>& names() {
    static auto& all = *new std::unordered_set<std::string>;
    return all;
  }

  const std::string& name_;
  SharedObject context_;
};

// These three give an object that the graph holds, or null.

PyObject* hooks_of(const autograd::Port& port) {
  for (const auto& hook : port.hooks) {
    if (const auto* hooks = hook ? hook->target<TensorHooks>() : nullptr) return hooks->object.get();
  }
  return nullptr;
}

PyObject* hooks_of(const NodeImpl& node) {
  const auto* hooks = node.hook ? node.hook->target<NodeHooks>() : nullptr;
  return hooks != nullptr ? hooks->object.get() : nullptr;
}

PyObject* context_of(const NodeImpl& node) {
  const auto* function = dynamic_cast<const PythonFunction*>(autograd::custom_function_of(node));
  return function != nullptr ? function->context() : nullptr;
}

/// Finds the nodes that one owner alone keeps alive. No other thread can reach those, and their Python objects are as
/// good as the owner's own. A node that anything else refers to may still be needed, and hides all that is behind it.
class OwnedNodes {
 public:
  /// Counts one of the owner's references, or one of such a node's.
  template <class Node>
  void add(const std::shared_ptr<Node>& node) {
    if (!node) return;
    const long owners = node.use_count();
    if (owners == 1 || ++references_[node.get()] == owners) unvisited_.push_back(node.get());
  }

  int traverse(visitproc visit, void* arg) {
    while (!unvisited_.empty()) {
      const NodeImpl& node = *unvisited_.back();
      unvisited_.pop_back();
      for (const autograd::Port& port : node.ports) Py_VISIT(hooks_of(port));
      Py_VISIT(hooks_of(node));
      Py_VISIT(context_of(node));
      for (const Edge& edge : node.edges) add(edge.node);
    }
    return 0;
  }

 private:
  std::vector<const NodeImpl*> unvisited_;
  std::unordered_map<const NodeImpl*, long> references_;
};

/// What an object of `wick.autograd.graph.Node` holds.
struct NodeHandle {
  SharedNode node;
};

int traverse_handle(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  if (!graphs_hold_objects || !nb::inst_ready(self)) return 0;
  OwnedNodes owned;
  owned.add(nb::inst_ptr<NodeHandle>(self)->node);
  return owned.traverse(visit, arg);
}

using PythonEdge = std::pair<optional<NodeHandle>, size_t>;

PythonEdge python_edge(const Edge& edge) { return {edge.node ? optional(NodeHandle{edge.node}) : nullopt, edge.port}; }

nb::object or_none(void* object) { return object != nullptr ? nb::borrow(static_cast<PyObject*>(object)) : nb::none(); }

void bind_nodes(nb::module_& module) {
  static PyType_Slot slots[] = {{Py_tp_traverse, reinterpret_cast<void*>(traverse_handle)}, {0, nullptr}};
  nb::class_<NodeHandle>(module, "NodeHandle", "A reference to a node of the backward graph.", nb::type_slots(slots))
      .def(
          "address", [](const NodeHandle& self) { return reinterpret_cast<uintptr_t>(self.node.get()); },
          "A number that no other living node has.")
      .def(
          "name", [](const NodeHandle& self) { return self.node->name(); }, "Such as MulBackward0.")
      .def(
          "edges",
          [](const NodeHandle& self) {
            std::vector<PythonEdge> edges(self.node->edges.size());
            std::ranges::transform(self.node->edges, edges.begin(), python_edge);
            return edges;
          },
          "The node and the port that each input's gradient goes to.")
      .def(
          "context", [](const NodeHandle& self) { return or_none(context_of(*self.node)); },
          "The ctx of a custom function, or None.")
      .def(
          "leaf",
          [](const NodeHandle& self) {
            const nb::object leaf = or_none(autograd::wrapper_of_leaf(*self.node));
            return leaf.is_none() ? leaf : wrap(tensor_of(leaf));
          },
          "The tensor whose gradient the node accumulates, or None.")
      .def(
          "hooks",
          [](const NodeHandle& self, nb::object fresh) {
            if (PyObject* hooks = hooks_of(*self.node)) return nb::borrow(hooks);
            self.node->hook = std::make_shared<autograd::NodeHook>(NodeHooks{share_with_graph(fresh)});
            return fresh;
          },
          nb::arg("fresh"), "The object that has the node's hooks. It is `fresh` if there was none.")
      .def(
          "tensor_hooks",
          [](const NodeHandle& self, size_t number, nb::object fresh) {
            autograd::Port& port = self.node->ports.at(number);
            if (PyObject* hooks = hooks_of(port)) return nb::borrow(hooks);
            port.hooks.push_back(std::make_shared<autograd::Hook>(TensorHooks{share_with_graph(fresh)}));
            return fresh;
          },
          nb::arg("port"), nb::arg("fresh"), "The same for the hooks of the tensor whose gradient comes to a port.");

  module.def(
      "gradient_edge", [](const Tensor& tensor) { return python_edge(autograd::edge_of(tensor)); }, nb::arg("tensor"),
      "The node and the port that a tensor's gradient goes to.");
}

/// What a `ctx` knows of its node, which owns it.
class FunctionState {
 public:
  explicit FunctionState(const std::shared_ptr<AutogradContext>& context) : context_(context) {}

  std::vector<Tensor> saved_tensors() const {
    const std::shared_ptr<AutogradContext> context = context_.lock();
    if (!context) throw Error("saved_tensors", "the graph that held them has been freed; keep one of the outputs");
    // Python's `backward` may build a graph on them, even though this pass records none.
    const AutoGradMode with_history(true);
    return context->get_saved_variables();
  }

 private:
  std::weak_ptr<AutogradContext> context_;
};

std::vector<Tensor> apply_function(std::string name, nb::object context, const nb::tuple& arguments,
                                   const nb::callable& forward) {
  detail::FunctionArguments listed;
  for (const nb::handle argument : arguments) is_tensor(argument) ? listed.add(tensor_of(argument)) : listed.add(0);
  const auto run = [&forward](const std::shared_ptr<AutogradContext>& marks) {
    const nb::object results = with_gil([&] { return call_back(forward, FunctionState(marks)); });
    marks->save_for_backward(tensors_in(results[1]));
    marks->mark_dirty(tensors_in(results[2]));
    marks->mark_non_differentiable(tensors_in(results[3]));
    marks->set_materialize_grads(nb::cast<bool>(results[4]));
    return tensors_in(results[0]);
  };
  return autograd::apply_function(std::make_unique<PythonFunction>(std::move(name), std::move(context)), listed, run);
}

}  // namespace

int traverse_history(const Tensor& tensor, visitproc visit, void* arg) {
  const autograd::History* history = graphs_hold_objects ? autograd::find_history(tensor) : nullptr;
  if (history == nullptr) return 0;
  OwnedNodes owned;
  owned.add(history->edge.node);
  owned.add(history->accumulator);
  return owned.traverse(visit, arg);
}

void bind_graph(nb::module_& module) {
  bind_nodes(module);
  nb::class_<FunctionState>(module, "FunctionState", "A weak reference to the node of a custom function.")
      .def("saved_tensors", &FunctionState::saved_tensors, nb::call_guard<WithoutGil>(),
           "The tensors that forward saved.");
  module.def("apply_function", apply_function, nb::arg("name"), nb::arg("context"), nb::arg("arguments"),
             nb::arg("forward"),
             "Calls forward with a FunctionState, and returns its outputs with their history. It must return the "
             "outputs; the saved, the dirty and the non-differentiable tensors; and whether to materialize gradients.");
}

}  // namespace wick::python
