#include "src/autograd/operator_node.h"

#include <wick/core/grad_mode.h>

#include "src/autograd/history.h"
#include "src/core/check.h"
#include "src/core/dtype_info.h"

#include <algorithm>
#include <cctype>

namespace wick::autograd {
namespace {

using Kind = detail::Formula::Source::Kind;

std::span<const uint8_t> inputs_of(const detail::Formula& formula) {
  return {formula.inputs.data(), formula.input_count};
}

/// The number of the formula's parameters that are arguments or outputs, and so must be saved.
size_t saved_count(const detail::Formula& formula) {
  return formula.source_count - std::ranges::count(std::span(formula.sources).first(formula.source_count), Kind::Grad,
                                                   &detail::Formula::Source::kind);
}

/// Saves an argument, as a copy if the call is about to write to its storage.
SavedTensor save_argument(const Tensor& tensor, const detail::Call& call) {
  const auto shares_storage = [&tensor](const Tensor& other) {
    return tensor.defined() && other.defined() && tensor.is_alias_of(other);
  };
  bool written = call.form == Form::InPlace && shares_storage(call.outputs[0]);
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    written |= call.op.schema().arguments().is_mutated(i) && std::ranges::any_of(call.inputs[i], shares_storage);
  }
  if (!written) return SavedTensor(tensor);
  const NoGradGuard no_grad;
  return SavedTensor(tensor.clone());
}

TensorSpec spec_of(const Tensor& tensor) { return tensor.defined() ? tensor.spec() : TensorSpec(); }

/// Whether the formula takes gradients, but only those of outputs that the program did not use. Its result is then
/// zero.
bool takes_only_zeros(const detail::Formula& formula, std::span<const Tensor> gradients) {
  for (size_t output = 0; output < gradients.size(); ++output) {
    if (((formula.named_gradients >> output) & 1U) != 0 && gradients[output].defined()) return false;
  }
  return formula.named_gradients != 0;
}

/// Adds one formula's result to the gradient of an input, for which there may be several formulas. Each may leave
/// broadcasting for the engine to undo, or not, so their sizes can differ.
void add_term(Tensor& sum, Tensor term, const Edge& edge) {
  if (!sum.defined()) {
    sum = std::move(term);
  } else if (term.defined()) {
    const Dims& sizes = edge.node->ports[edge.port].spec.sizes;
    sum = sum.sum_to_size(sizes).add(term.sum_to_size(sizes));
  }
}

bool holds_complex(const IValue& value) {
  return value.isTensor() ? value.toTensor().defined() && value.toTensor().is_complex() : value.isComplexDouble();
}

/// Evaluates a formula that was written for real numbers: see Note [Complex numbers].
void evaluate_holomorphic(const detail::Formula& formula, std::vector<IValue>& values, std::vector<Tensor>& results) {
  const auto is_gradient = [&formula](size_t i) { return formula.sources[i].kind == Kind::Grad; };
  bool has_complex_factor = false;
  for (size_t i = 0; i < values.size(); ++i) has_complex_factor |= !is_gradient(i) && holds_complex(values[i]);
  for (size_t i = 0; has_complex_factor && i < values.size(); ++i) {
    if (is_gradient(i) && holds_complex(values[i])) values[i] = values[i].toTensor().conj();
  }
  formula.evaluate(values.data(), results);
  if (has_complex_factor) std::ranges::transform(results, results.begin(), &Tensor::conj);
}

}  // namespace

template <class Predicate>
bool OperatorNode::any_edge_of(const Formula& formula, const Predicate& holds) const {
  for (const size_t input : inputs_of(formula)) {
    for (size_t edge = first_edge_[input]; edge < first_edge_[input + 1]; ++edge) {
      if (holds(edge)) return true;
    }
  }
  return false;
}

bool OperatorNode::is_needed(const Formula& formula) const {
  return any_edge_of(formula, [this](size_t edge) { return edges[edge].node != nullptr; });
}

template <class Visit>
void OperatorNode::for_each_parameter(const Visit& visit) {
  if (parameters_.empty()) return;
  Parameter* parameter = parameters_.data();
  for (const Formula& formula : op_.formulas()) {
    if (!is_needed(formula)) continue;
    for (size_t i = 0; i < formula.source_count; ++i) {
      if (formula.sources[i].kind != Kind::Grad) visit(formula.sources[i], *parameter++);
    }
  }
}

OperatorNode::OperatorNode(const detail::Call& call, ArrayRef<IValue> arguments) : op_(call.op) {
  overwrites_ = call.form == Form::InPlace && call.outputs[0].requires_grad();
  edges.reserve(arguments.size() + 1);
  for (size_t i = 0; i < arguments.size() && op_.is_differentiable(); ++i) {
    for (const Tensor& input : call.inputs[i]) {
      edges.push_back(edge_of(input));
      overwrites_ &= !input.is_same(call.outputs[0]);
    }
    first_edge_[i + 1] = edges.size();
  }
  if (overwrites_) edges.push_back(edge_of(call.outputs[0]));

  size_t count = 0;
  for (const Formula& formula : op_.formulas()) count += is_needed(formula) ? saved_count(formula) : 0;
  parameters_.resize(count);
  for_each_parameter([&](Formula::Source source, Parameter& parameter) {
    if (source.kind != Kind::Argument) return;
    const IValue& argument = arguments[source.position];
    if (argument.isTensor()) {
      if (source.spec_only) {
        parameter.plain = spec_of(argument.toTensor());
      } else {
        parameter.tensor = save_argument(argument.toTensor(), call);
      }
    } else if (!argument.isTensorList()) {
      parameter.plain = argument;
    } else if (source.spec_only) {
      std::vector<TensorSpec> specs;
      std::ranges::transform(argument.tensors(), std::back_inserter(specs), spec_of);
      parameter.plain = std::move(specs);
    } else {
      parameter.list.emplace();
      for (const Tensor& each : argument.tensors()) parameter.list->push_back(save_argument(each, call));
    }
  });
}

void OperatorNode::finish(std::span<const Tensor> outputs) {
  size_t count = outputs.size();
  while (count > 1 && !op_.is_differentiable(count - 1)) --count;
  ports.reserve(count);
  for (const Tensor& output : outputs.first(count))
    output.defined() ? ports.emplace_back(output) : ports.emplace_back();
  for_each_parameter([outputs](Formula::Source source, Parameter& parameter) {
    if (source.kind != Kind::Output) return;
    if (source.spec_only) {
      parameter.plain = spec_of(outputs[source.position]);
    } else {
      parameter.tensor.emplace(outputs[source.position]);
    }
  });
}

bool OperatorNode::differentiates(size_t output) const {
  // An output after the last differentiable one has no port.
  if (!op_.is_differentiable(output)) return false;
  const ScalarType dtype = ports[output].spec.dtype;
  return dtype != ScalarType::Undefined && has_gradient(dtype);
}

std::string OperatorNode::name() const {
  std::string name;
  bool starts_word = true;
  for (const char c : std::string_view(op_.name())) {
    if (c != '_') name += starts_word ? static_cast<char>(std::toupper(c)) : c;
    starts_word = c == '_';
  }
  return name + "Backward0";
}

IValue OperatorNode::gradient_for(Formula::Source source, std::span<const Tensor> gradients) const {
  if (gradients[source.position].defined()) return gradients[source.position];
  return source.is_optional ? IValue() : ports[source.position].zeros();
}

IValue OperatorNode::value_of(Formula::Source source, const Parameter& parameter) {
  const std::scoped_lock lock(mutex_);
  IValue value = unpack(source, parameter);
  if (source.is_optional && !value.toTensor().defined()) value = nullopt;
  return value;
}

IValue OperatorNode::unpack(Formula::Source source, const Parameter& parameter) {
  if (!parameter.tensor && !parameter.list) return parameter.plain;
  check(!released_, "backward",
        "the tensors that {} saved were freed by an earlier backward; pass retain_graph=true to that call", op_.name());
  if (source.kind == Kind::Output) {
    const bool has_history = GradMode::is_enabled() && differentiates(source.position);
    return parameter.tensor->unpack(has_history ? Edge{shared_from_this(), source.position} : Edge(), op_.name());
  }
  const Edge* edge = edges.data() + first_edge_[source.position];
  if (parameter.tensor) return parameter.tensor->unpack(*edge, op_.name());
  std::vector<Tensor> list;
  for (const SavedTensor& saved : *parameter.list) list.push_back(saved.unpack(*edge++, op_.name()));
  return list;
}

void OperatorNode::check_formulas_cover(std::span<const PendingGradient> pending) const {
  const detail::NameList& names = op_.schema().arguments();
  for (size_t i = 0; i < names.size(); ++i) {
    const auto covers = [i](const Formula& formula) { return std::ranges::count(inputs_of(formula), i) > 0; };
    for (size_t edge = first_edge_[i]; edge < first_edge_[i + 1]; ++edge) {
      check(!pending[edge].wanted || std::ranges::any_of(op_.formulas(), covers), "backward",
            "{} has no derivative with respect to {}; detach that tensor first", op_.name(), names[i]);
    }
  }
}

void OperatorNode::apply(std::span<Tensor> gradients, std::span<PendingGradient> pending) {
  check_formulas_cover(pending);
  const Tensor& grad = gradients[0];
  if (overwrites_ && pending.back().wanted) pending.back().gradient = grad.new_zeros({}).expand(grad.sizes());

  std::vector<IValue> values;
  std::vector<Tensor> results;
  const Parameter* next = parameters_.data();
  for (const Formula& formula : op_.formulas()) {
    if (!is_needed(formula)) continue;
    const Parameter* parameters = std::exchange(next, next + saved_count(formula));
    if (!any_edge_of(formula, [pending](size_t edge) { return pending[edge].wanted; })) continue;
    if (takes_only_zeros(formula, gradients)) continue;
    values.clear();
    values.reserve(formula.source_count);
    for (size_t i = 0; i < formula.source_count; ++i) {
      const Formula::Source source = formula.sources[i];
      values.push_back(source.kind == Kind::Grad ? gradient_for(source, gradients) : value_of(source, *parameters++));
    }
    results.clear();
    if (op_.has(Tags::Holomorphic) && isComplexType(ports[0].spec.dtype)) {
      evaluate_holomorphic(formula, values, results);
    } else {
      formula.evaluate(values.data(), results);
    }

    size_t taken = 0;
    for (const size_t input : inputs_of(formula)) {
      for (size_t edge = first_edge_[input]; edge < first_edge_[input + 1]; ++edge) {
        check(taken < results.size(), "backward",
              "a formula of {} returned too few gradients; return one for each input", op_.name());
        if (pending[edge].wanted) add_term(pending[edge].gradient, std::move(results[taken]), edges[edge]);
        ++taken;
      }
    }
  }
}

Tensor OperatorNode::part_of(const Tensor& whole) const {
  std::vector<IValue> arguments{whole};
  // The first saved parameter is the tensor, which `whole` replaces.
  for (size_t i = 1; i < parameters_.size(); ++i) arguments.push_back(parameters_[i].plain);
  return op_.call(arguments).front();
}

void OperatorNode::release_saved() {
  const std::scoped_lock lock(mutex_);
  released_ = true;
  for (Parameter& parameter : parameters_) {
    if (parameter.tensor) parameter.tensor.emplace(Tensor());
    if (parameter.list) parameter.list->clear();
  }
}

void OperatorNode::release_recomputed() {
  const std::scoped_lock lock(mutex_);
  for (const Parameter& parameter : parameters_) {
    if (parameter.tensor) parameter.tensor->release_recomputed();
    if (parameter.list) std::ranges::for_each(*parameter.list, &SavedTensor::release_recomputed);
  }
}

}  // namespace wick::autograd
