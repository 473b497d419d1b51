#include <wick/autograd/function.h>

#include <wick/core/grad_mode.h>
#include <wick/ops/create.h>

#include "src/autograd/custom_function.h"
#include "src/autograd/history.h"
#include "src/autograd/saved_tensor.h"
#include "src/core/check.h"
#include "src/core/dtype_info.h"
#include "src/core/new_tensor.h"
#include "src/core/type_name.h"

#include <algorithm>
#include <mutex>

namespace wick::autograd {
namespace {

bool is_among(const Tensor& tensor, TensorList list) {
  return std::ranges::any_of(list, [&tensor](const Tensor& other) { return other.is_same(tensor); });
}

/// An alias with no history. Autograd refuses in-place writes to it, because it could not track them.
Tensor unwritable_alias(const Tensor& tensor) {
  Tensor alias = alias_of(tensor, tensor.spec());
  alias.impl().untracked_view = true;
  return alias;
}

/// A class that derives from `Function`.
class CppFunction final : public CustomFunction {
 public:
  CppFunction(const std::type_info& type, detail::CustomBackward backward) : type_(type), backward_(backward) {}

  const std::string& name() const override { return type_name(type_); }
  variable_list backward(AutogradContext* context, variable_list& gradients) override {
    return backward_(context, gradients);
  }

 private:
  const std::type_info& type_;
  detail::CustomBackward backward_;
};

}  // namespace

CustomFunction::~CustomFunction() = default;

/// The node of a custom function. It has a port for each output, and an edge for each tensor among the arguments.
class FunctionNode final : public NodeImpl {
 public:
  FunctionNode(std::unique_ptr<CustomFunction> function, const detail::FunctionArguments& arguments)
      : function_(std::move(function)), is_tensor_(arguments.is_tensor) {
    for (const Tensor& input : arguments.tensors) {
      edges.push_back(GradMode::is_enabled() ? edge_of(input) : Edge());
      wanted_.push_back(edges.back().node != nullptr);
    }
  }

  CustomFunction& function() const { return *function_; }

  variable_list run(TensorList inputs, ForwardPass forward) {
    variable_list outputs = [&] {
      const NoGradGuard no_grad;
      return forward({shared_from_this(), &context_});
    }();
    // The marked tensors are moved out of this node. They may be outputs, which are about to hold it, and that would be
    // a cycle.
    const Marks marks = std::exchange(marks_, {});
    for (const Tensor& changed : marks.dirty) {
      check(is_among(changed, inputs) && is_among(changed, outputs), function_name(),
            "a tensor is marked dirty but is not both an input and an output; mark only inputs, and return them");
      changed.impl().count_write(function_name().c_str());
    }
    const bool records = std::ranges::count(wanted_, true) > 0;
    for (const Tensor& output : outputs) ports.emplace_back(output.defined() ? output : empty(0, kCPU));
    for (size_t port = 0; port < outputs.size(); ++port) connect(outputs[port], port, inputs, marks, records);
    if (records) save(marks, outputs);
    return outputs;
  }

  std::string name() const override { return function_name() + "Backward"; }

  void apply(std::span<Tensor> gradients, std::span<PendingGradient> pending) override {
    const std::scoped_lock lock(mutex_);
    variable_list given(gradients.begin(), gradients.end());
    for (size_t i = 0; i < given.size() && materializes_; ++i) {
      if (!given[i].defined()) given[i] = ports[i].zeros();
    }
    for (size_t i = 0; i < pending.size(); ++i) wanted_[i] = pending[i].wanted;

    variable_list results = function_->backward(&context_, given);
    while (results.size() > is_tensor_.size() && !results.back().defined()) results.pop_back();
    check(results.size() == is_tensor_.size(), name(),
          "it returned {} gradients for {} arguments; return one for each, undefined where there is none",
          results.size(), is_tensor_.size());
    for (size_t i = 0, edge = 0; i < results.size(); ++i) {
      check(is_tensor_[i] || !results[i].defined(), name(),
            "it returned a gradient for argument {}, which is not a tensor; return Tensor() there", i);
      if (is_tensor_[i]) pending[edge++].gradient = std::move(results[i]);
    }
  }

  void release_saved() override {
    const std::scoped_lock lock(mutex_);
    released_ |= !saved_.empty();
    saved_.clear();
  }

  void release_recomputed() override {
    const std::scoped_lock lock(mutex_);
    for (const Saved& saved : saved_) saved.tensor.release_recomputed();
  }

 private:
  friend class AutogradContext;

  /// The tensors that `forward` saved, marked dirty or marked non-differentiable.
  struct Marks {
    variable_list saved;
    variable_list dirty;
    variable_list constant;
  };

  struct Saved {
    SavedTensor tensor;
    Edge origin;
    /// The history of an output is this node, which must not hold itself. So an output's `origin` has only the port.
    bool is_output;
  };

  const std::string& function_name() const { return function_->name(); }

  /// Gives an output its history. An input that is returned unchanged is replaced by an alias, so that it keeps its
  /// own.
  void connect(Tensor& output, size_t port, TensorList inputs, const Marks& marks, bool records) {
    if (!output.defined()) return;
    const bool is_dirty = is_among(output, marks.dirty);
    if (!records || !has_gradient(output.scalar_type()) || is_among(output, marks.constant)) {
      if (output.requires_grad() && !is_dirty) output = output.detach();
      return;
    }
    if (is_dirty) {
      check_writable(output, function_name());
      return record_write(output, {shared_from_this(), port});
    }
    if (is_among(output, inputs) || output.requires_grad()) output = unwritable_alias(output);
    set_edge(output, {shared_from_this(), port});
  }

  void save(const Marks& marks, const variable_list& outputs) {
    for (const Tensor& tensor : marks.saved) {
      // A view that was marked dirty reaches this node only through its base, so its edge is built here.
      const auto output = std::ranges::find_if(outputs, [&tensor](const Tensor& each) { return each.is_same(tensor); });
      const bool is_written = tensor.requires_grad() && is_among(tensor, marks.dirty);
      Edge origin =
          is_written ? Edge{shared_from_this(), static_cast<size_t>(output - outputs.begin())} : edge_of(tensor);
      const bool is_output = origin.node.get() == this;
      if (is_output) origin.node = nullptr;
      saved_.push_back({SavedTensor(tensor), std::move(origin), is_output});
    }
  }

  variable_list unpack() {
    check(!released_, "backward",
          "the tensors that {} saved were freed by an earlier backward; pass retain_graph=true to that call",
          function_name());
    variable_list tensors;
    for (const auto& [tensor, origin, is_output] : saved_) {
      tensors.push_back(tensor.unpack(is_output ? Edge{shared_from_this(), origin.port} : origin, function_name()));
    }
    return tensors;
  }

  std::unique_ptr<CustomFunction> function_;
  std::vector<bool> is_tensor_;
  AutogradContext context_{*this};
  Marks marks_;
  bool materializes_ = true;

  /// Guards the rest, since threads may run one graph at once. `backward` may itself differentiate a saved output,
  /// which comes back to this node.
  std::recursive_mutex mutex_;
  std::vector<bool> wanted_;
  std::vector<Saved> saved_;
  bool released_ = false;
};

AutogradContext::AutogradContext(FunctionNode& node) : node_(node) {}

void AutogradContext::save_for_backward(variable_list tensors) { node_.marks_.saved = std::move(tensors); }
variable_list AutogradContext::get_saved_variables() const { return node_.unpack(); }
void AutogradContext::mark_dirty(const variable_list& inputs) { node_.marks_.dirty = inputs; }
void AutogradContext::mark_non_differentiable(const variable_list& outputs) { node_.marks_.constant = outputs; }
void AutogradContext::set_materialize_grads(bool value) { node_.materializes_ = value; }

bool AutogradContext::needs_input_grad(size_t position) const {
  check(position < node_.wanted_.size(), "needs_input_grad",
        "there is no input {} among {} tensors; count only tensors", position, node_.wanted_.size());
  return node_.wanted_[position];
}

variable_list apply_function(std::unique_ptr<CustomFunction> function, const detail::FunctionArguments& arguments,
                             ForwardPass forward) {
  return std::make_shared<FunctionNode>(std::move(function), arguments)->run(arguments.tensors, forward);
}

CustomFunction* custom_function_of(const NodeImpl& node) {
  const auto* custom = dynamic_cast<const FunctionNode*>(&node);
  return custom != nullptr ? &custom->function() : nullptr;
}

}  // namespace wick::autograd

std::vector<wick::Tensor> wick::detail::apply_function(const std::type_info& function,
                                                       const FunctionArguments& arguments, CustomForward forward,
                                                       CustomBackward backward) {
  return autograd::apply_function(std::make_unique<autograd::CppFunction>(function, backward), arguments,
                                  [forward](const auto& context) { return forward(context.get()); });
}
