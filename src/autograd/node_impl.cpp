#include "src/autograd/node_impl.h"

#include <wick/ops/create.h>

#include "src/autograd/stream_order.h"

#include <algorithm>

namespace wick::autograd {
namespace {

constinit thread_local uint64_t nodes_created = 0;

/// A hook may hold a tensor, whose node may have hooks of its own. To avoid recursion, nested calls only queue their
/// hooks, and the outermost call frees them all.
void release_hooks(std::vector<std::shared_ptr<Hook>> hooks) {
  constinit thread_local std::vector<std::shared_ptr<Hook>>* waiting = nullptr;
  if (waiting != nullptr) {
    std::ranges::move(hooks, std::back_inserter(*waiting));
    return;
  }
  waiting = &hooks;
  while (!hooks.empty()) {
    const std::shared_ptr<Hook> next = std::move(hooks.back());
    hooks.pop_back();
  }
  waiting = nullptr;
}

}  // namespace

Node::~Node() = default;

Port::Port(const Tensor& tensor) : spec(tensor.spec()), device(tensor.device()), stream(stream_number(device)) {}

Tensor Port::zeros() const {
  return spec.dtype == ScalarType::Undefined ? Tensor() : wick::zeros(spec.sizes, dtype(spec.dtype).device(device));
}

NodeImpl::NodeImpl() : priority(nodes_created++) {
  if (is_active(modes::kDefer)) compiled_call = deferral::current_call();
}

NodeImpl::~NodeImpl() {
  // If this is the last reference to the next node, its edges are taken over first. Otherwise destroying a long chain
  // would recurse and overflow the stack.
  while (!edges.empty()) {
    const std::shared_ptr<NodeImpl> next = std::move(edges.back().node);
    edges.pop_back();
    if (next.use_count() != 1 || next->edges.empty()) continue;
    for (Edge& edge : next->edges) edges.push_back(std::move(edge));
    next->edges.clear();
  }
  for (Port& port : ports) {
    if (!port.hooks.empty()) release_hooks(std::move(port.hooks));
  }
}

bool is_exclusive(const Tensor& tensor) {
  return tensor.impl().use_count() == 1 && tensor.storage().use_count() == 1 &&
         !tensor.storage().impl().is_borrowed() && !tensor.requires_grad();
}

}  // namespace wick::autograd
