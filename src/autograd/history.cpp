#include "src/autograd/history.h"

#include "src/autograd/accumulator.h"
#include "src/autograd/view_nodes.h"
#include "src/core/check.h"

namespace wick::autograd {
namespace {

Edge own_edge(const Tensor& tensor) {
  if (!tensor.impl().tracked) return {};
  const History& history = *find_history(tensor);
  return history.edge.node ? history.edge : Edge{history.accumulator};
}

}  // namespace

History::~History() {
  if (accumulator) accumulator->abandon();
}

History* find_history(const Tensor& tensor) { return static_cast<History*>(tensor.impl().autograd.get()); }

History& history_of(const Tensor& tensor) {
  if (find_history(tensor) == nullptr) tensor.impl().autograd = std::make_unique<History>();
  return *find_history(tensor);
}

Accumulator& accumulator_of(const Tensor& tensor) {
  History& history = history_of(tensor);
  if (!history.accumulator) history.accumulator = std::make_shared<Accumulator>(tensor);
  return *history.accumulator;
}

Tensor base_of(const Tensor& view) {
  Tensor base(view.impl().base);
  // After `set_data` on the base, the two no longer share a storage, and so are unrelated.
  return base.defined() && base.is_alias_of(view) ? base : Tensor();
}

Edge edge_of(const Tensor& tensor) {
  if (!tensor.requires_grad()) return {};
  const Tensor base = base_of(tensor);
  if (!base.requires_grad()) return own_edge(tensor);
  History& base_history = history_of(base);
  const std::scoped_lock lock(base_history.mutex);
  const History& history = history_of(tensor);
  if (!history.edge.node || history.generation != base_history.generation) {
    set_edge(tensor, {make_view_node(tensor, base, own_edge(base))});
  }
  return history.edge;
}

void set_edge(const Tensor& tensor, Edge edge) {
  History& history = history_of(tensor);
  if (history.retains_grad) {
    history.edge.node->ports[history.edge.port].retainer = nullptr;
    edge.node->ports[edge.port].retainer = history.accumulator;
  }
  history.edge = std::move(edge);
  const Tensor base = base_of(tensor);
  history.generation = base.requires_grad() ? history_of(base).generation : history.generation + 1;
  if (!tensor.impl().tracked) tensor.impl().tracked = true;  // Tested first, since other threads may be reading it.
}

void check_writable(const Tensor& target, std::string_view op) {
  const Tensor base = base_of(target);
  const Tensor& root = base.defined() ? base : target;
  check(!root.impl().tracked || find_history(root)->edge.node, op,
        "the tensor {} is {}a leaf that requires grad, and cannot be changed in place; use a NoGradGuard, or clone it "
        "first",
        target.sizes(), base.defined() ? "a view of " : "");
  // A write to an untracked view is harmless if no other tensor shares its storage. A deferred kernel that reads it
  // also holds the storage, so any such kernel runs first.
  if (root.impl().untracked_view)
    deferral::await(root.storage(), Access::Write, {deferral::Cause::Kind::RunsAtOnce, op});
  check(
      !root.impl().untracked_view || root.storage().use_count() == (base.defined() ? 2 : 1), op,
      "the tensor {} is a view taken while gradients were off, or a result that shares its memory, so autograd cannot "
      "follow a write to it; clone it, or take the view and write to it in the same mode",
      target.sizes());
}

void record_write(const Tensor& target, Edge edge) {
  const Tensor base = base_of(target);
  if (!base.defined()) return set_edge(target, std::move(edge));
  set_edge(base, {make_copy_slices_node(target, std::move(edge), base, own_edge(base))});
}

void rebind(const Tensor& tensor, const Tensor& like) {
  tensor.impl().rebind(like.storage(), like.spec());
  History* history = find_history(tensor);
  if (history == nullptr || !history->accumulator) return;
  Port& port = history->accumulator->ports[0];
  if (port.spec.sizes == tensor.sizes() && port.spec.dtype == tensor.scalar_type() && port.device == tensor.device()) {
    port.spec = tensor.spec();
    return;
  }
  // Existing graphs send gradients of the old sizes, dtype or device, so they keep the old accumulator.
  const auto replacement = std::make_shared<Accumulator>(tensor);
  replacement->ports[0].hooks = std::move(port.hooks);
  replacement->hook = std::move(history->accumulator->hook);
  replacement->grad = history->accumulator->grad;
  replacement->frozen = history->accumulator->frozen.load();
  std::exchange(history->accumulator, replacement)->abandon(replacement);
  ++history->generation;
}

}  // namespace wick::autograd
