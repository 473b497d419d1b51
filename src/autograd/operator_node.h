#pragma once

#include <wick/dispatch/operator.h>

#include "src/autograd/saved_tensor.h"

#include <mutex>

namespace wick::autograd {

/// The node for a call of any operator. It has an edge for each tensor among the arguments, in their order, and a
/// port for each output up to the last differentiable one. It runs the operator's formulas.
class OperatorNode final : public NodeImpl {
 public:
  /// Saves what the formulas need of the arguments. The call has yet to run.
  OperatorNode(const detail::Call& call, ArrayRef<IValue> arguments);
  /// Adds the ports, and saves what the formulas need of the outputs.
  void finish(std::span<const Tensor> outputs);
  /// Whether that output's gradient flows into this node. It is known after `finish`.
  bool differentiates(size_t output) const;

  std::string name() const override;
  void apply(std::span<Tensor> gradients, std::span<PendingGradient> pending) override;
  bool is_part() const override { return op_.has(Tags::Part); }
  Tensor part_of(const Tensor& whole) const override;
  void release_saved() override;
  void release_recomputed() override;

 private:
  using Formula = detail::Formula;

  /// A saved parameter of a formula: a plain value, or tensors. The gradients that a formula takes have none.
  struct Parameter {
    IValue plain;
    optional<SavedTensor> tensor;
    optional<std::vector<SavedTensor>> list;
  };

  /// Calls `visit(source, parameter)` on the saved parameters of each formula that some edge needs.
  template <class Visit>
  void for_each_parameter(const Visit& visit);
  /// Whether `holds(edge)` for an edge of one of the formula's inputs.
  template <class Predicate>
  bool any_edge_of(const Formula& formula, const Predicate& holds) const;
  bool is_needed(const Formula& formula) const;

  /// The value that a formula gets for the gradient of an output, and for a saved parameter.
  IValue gradient_for(Formula::Source source, std::span<const Tensor> gradients) const;
  IValue value_of(Formula::Source source, const Parameter& parameter);
  IValue unpack(Formula::Source source, const Parameter& parameter);
  void check_formulas_cover(std::span<const PendingGradient> pending) const;

  const Operator& op_;
  /// The edges of argument i are [first_edge_[i], first_edge_[i + 1]).
  std::array<uint32_t, detail::NameList::kCapacity + 1> first_edge_{};
  /// Whether the call overwrote a tensor in place without reading it. The last edge then leads to that tensor's old
  /// value, whose gradient is zero.
  bool overwrites_ = false;

  /// Guards the rest, since threads may run one graph at once.
  std::mutex mutex_;
  std::vector<Parameter> parameters_;
  bool released_ = false;
};

}  // namespace wick::autograd
