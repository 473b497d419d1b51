// The methods of Tensor that read or change its place in the graph.

#include <wick/autograd/backward.h>
#include <wick/core/grad_mode.h>
#include <wick/core/warning.h>

#include "src/autograd/accumulator.h"
#include "src/autograd/history.h"
#include "src/autograd/stored_grad.h"
#include "src/core/check.h"
#include "src/core/dtype_info.h"
#include "src/core/new_tensor.h"

namespace wick {
namespace {

using autograd::Edge;
using autograd::History;

/// The port that receives the tensor's gradient. It lives as long as the tensor's present history.
autograd::Port& port_of(const Tensor& tensor, std::string_view op) {
  const Edge edge = autograd::edge_of(tensor);
  check(edge.node != nullptr, op, "the tensor does not require grad; call requires_grad_() first");
  return edge.node->ports[edge.port];
}

/// Makes `self` what `take_view` returns for it.
template <class TakeView>
Tensor& become_view(const Tensor& self, std::string_view op, const TakeView& take_view) {
  if (self.requires_grad() && GradMode::is_enabled()) autograd::check_writable(self, op);
  // A history must match the tensor's sizes, so the view is recorded even while grad mode is off.
  const bool has_history = !self.is_leaf();
  const AutoGradMode mode(has_history);
  const Tensor view = in_name_of(op, take_view);
  Edge edge = autograd::edge_of(view);
  autograd::rebind(self, view);
  if (has_history) autograd::set_edge(self, std::move(edge));
  return const_cast<Tensor&>(self);
}

}  // namespace

const Tensor& Tensor::requires_grad_(bool wanted) const {
  if (!is_leaf()) {
    check(wanted, "requires_grad_", "only a leaf can stop requiring grad; use detach()");
    return *this;
  }
  if (wanted == impl().tracked) return *this;
  if (wanted) {
    check(kDifferentiableDtypes.contains(scalar_type()), "requires_grad_",
          "a tensor of {} has no gradient; convert it to a floating dtype", scalar_type());
    ++autograd::history_of(*this).generation;
    // A view that becomes a leaf forgets its base, and is the base of any later views.
    impl().base = {};
    impl().untracked_view = false;
    impl().hides_history = false;
  }
  autograd::accumulator_of(*this).frozen = !wanted;
  impl().tracked = wanted;
  return *this;
}

const Tensor& autograd::stored_grad(const Tensor& tensor) {
  static const Tensor kNone;
  const History* history = find_history(tensor);
  return history != nullptr && history->accumulator ? history->accumulator->grad : kNone;
}

const Tensor& Tensor::grad() const {
  const Tensor& gradient = autograd::stored_grad(*this);
  if (gradient.defined() || !requires_grad()) return gradient;
  if (!is_leaf() && !autograd::history_of(*this).retains_grad) {
    detail::warn_once(
        "grad",
        "grad: the tensor is not a leaf, so backward does not keep its gradient; call retain_grad() on it before "
        "backward, or ask the leaf that it was computed from");
  }
  return gradient;
}

Tensor& Tensor::mutable_grad() const { return autograd::accumulator_of(*this).grad; }

std::shared_ptr<autograd::Node> Tensor::grad_fn() const {
  const Edge edge = autograd::edge_of(*this);
  return edge.node && edge.node != autograd::history_of(*this).accumulator ? edge.node : nullptr;
}

bool Tensor::is_leaf() const { return grad_fn() == nullptr; }

void Tensor::backward(const Tensor& gradient, optional<bool> retain_graph, bool create_graph,
                      optional<TensorList> inputs) const {
  check(!inputs || !inputs->empty(), "backward", "the list of inputs is empty; leave it out to reach every leaf");
  autograd::backward({*this}, {gradient}, retain_graph, create_graph, inputs.value_or(TensorList()).vec());
}

void Tensor::retain_grad() const {
  autograd::Port& port = port_of(*this, "retain_grad");
  if (is_leaf()) return;
  autograd::accumulator_of(*this);
  History& history = autograd::history_of(*this);
  history.retains_grad = true;
  port.retainer = history.accumulator;
}

unsigned Tensor::add_hook(std::function<Tensor(const Tensor&)> hook) const {
  auto& hooks = port_of(*this, "register_hook").hooks;
  hooks.push_back(std::make_shared<autograd::Hook>(std::move(hook)));
  return hooks.size() - 1;
}

void Tensor::remove_hook(unsigned position) const {
  auto& hooks = port_of(*this, "remove_hook").hooks;
  check(position < hooks.size(), "remove_hook", "there is no hook {}; pass a number that register_hook returned",
        position);
  hooks[position] = nullptr;
}

Tensor& Tensor::detach_() const {
  if (History* history = autograd::find_history(*this)) {
    history->edge = {};
    history->retains_grad = false;
    if (history->accumulator) history->accumulator->frozen = true;
  }
  impl().tracked = false;
  impl().hides_history = false;
  impl().base = {};
  return const_cast<Tensor&>(*this);
}

Tensor Tensor::data() const {
  Tensor alias = alias_of(*this, spec());
  alias.impl().private_version = std::make_shared<detail::VersionCounter>();
  return alias;
}

void Tensor::set_data(const Tensor& other) const {
  check(!requires_grad() || kDifferentiableDtypes.contains(other.scalar_type()), "set_data",
        "a tensor that requires grad cannot hold {}; pass a floating tensor", other.scalar_type());
  check(is_leaf() || (sizes() == other.sizes() && device() == other.device()), "set_data",
        "a result {} on {} that has a history cannot become {} on {}; detach it first", sizes(), device(),
        other.sizes(), other.device());
  if (!is_alias_of(other)) {
    impl().base = {};
    impl().hides_history = false;
  }
  autograd::rebind(*this, other);
  impl().private_version = other.impl().private_version;
}

bool Tensor::retains_grad() const { return !is_leaf() && autograd::history_of(*this).retains_grad; }
int64_t Tensor::output_nr() const { return static_cast<int64_t>(autograd::edge_of(*this).port); }

Tensor& Tensor::set_() const { return set_(new_empty(0)); }

Tensor& Tensor::set_(const Tensor& source) const {
  check(source.scalar_type() == scalar_type() && source.device() == device(), "set_",
        "the source is {} on {} but must be {} on {}; convert it with .to()", source.scalar_type(), source.device(),
        scalar_type(), device());
  check(!GradMode::is_enabled() || !(requires_grad() || source.requires_grad()), "set_",
        "autograd cannot follow a change of storage, but a tensor requires grad; use a NoGradGuard, or detach it");
  set_data(source);
  return const_cast<Tensor&>(*this);
}

Tensor& Tensor::set_(const Tensor& source, int64_t storage_offset, IntArrayRef size, IntArrayRef stride) const {
  check(source.is_contiguous(), "set_", "the source has the strides {}; make it contiguous", source.strides());
  return set_(source.storage(), source.storage_offset() + storage_offset, size, stride);
}

Tensor& Tensor::set_(const Storage& source) const {
  return set_(source, 0, static_cast<int64_t>(source.nbytes() / itemsize()));
}

Tensor& Tensor::set_(const Storage& source, int64_t storage_offset, IntArrayRef size, IntArrayRef stride) const {
  return set_(in_name_of("set_", [&] {
    const Dims strides = stride.empty() ? TensorSpec::dense(size, scalar_type()).strides : Dims(stride);
    return tensor_on(source, TensorSpec::dense(0, scalar_type())).as_strided(size, strides, storage_offset);
  }));
}

Tensor& Tensor::squeeze_() const {
  return become_view(*this, "squeeze_", [&] { return squeeze(); });
}

Tensor& Tensor::squeeze_(int64_t dim) const { return squeeze_(IntArrayRef(dim)); }

Tensor& Tensor::squeeze_(IntArrayRef dims) const {
  return become_view(*this, "squeeze_", [&] { return squeeze(dims); });
}

Tensor& Tensor::unsqueeze_(int64_t dim) const {
  return become_view(*this, "unsqueeze_", [&] { return unsqueeze(dim); });
}

Tensor& Tensor::transpose_(int64_t dim0, int64_t dim1) const {
  return become_view(*this, "transpose_", [&] { return transpose(dim0, dim1); });
}

Tensor& Tensor::t_() const {
  return become_view(*this, "t_", [&] { return t(); });
}

const Tensor& Tensor::as_strided_(IntArrayRef sizes, IntArrayRef strides, optional<int64_t> storage_offset) const {
  return become_view(*this, "as_strided_", [&] { return as_strided(sizes, strides, storage_offset); });
}

}  // namespace wick
