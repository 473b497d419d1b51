#include <wick/optim/lbfgs.h>

#include <wick/core/grad_mode.h>
#include <wick/ops.h>

#include "src/ops/composite.h"
#include "src/optim/line_search.h"
#include "src/optim/step.h"

namespace wick::optim {
namespace {

/// All the parameters as one real vector.
class FlatParameters {
 public:
  explicit FlatParameters(const std::vector<Tensor>& parameters) : parameters_(parameters) {}

  Tensor values() const {
    return joined([](const Tensor& parameter) { return parameter; });
  }
  Tensor gradient() const {
    return joined(
        [](const Tensor& parameter) { return parameter.grad().defined() ? parameter.grad() : zeros_like(parameter); });
  }

  void assign(const Tensor& flat) const {
    int64_t start = 0;
    for (const Tensor& parameter : parameters_) {
      const Tensor target = as_reals(parameter);
      target.copy_(flat.narrow(0, start, target.numel()).view(target.sizes()));
      start += target.numel();
    }
  }

 private:
  Tensor joined(FunctionRef<Tensor(const Tensor&)> part_of) const {
    std::vector<Tensor> parts;
    parts.reserve(parameters_.size());
    for (const Tensor& parameter : parameters_) parts.push_back(widen(as_reals(part_of(parameter))).flatten());
    return cat(parts);
  }

  const std::vector<Tensor>& parameters_;
};

double dot_of(const Tensor& a, const Tensor& b) { return a.dot(b).item<double>(); }
double largest_in(const Tensor& vector) { return vector.numel() == 0 ? 0 : vector.abs().max().item<double>(); }

/// Adds the last step to the history, unless the loss did not curve upward along it.
void remember(LBFGSParamState& state, const Tensor& gradient, int64_t history_size) {
  const Tensor change = gradient - state.prev_flat_grad();
  const Tensor step = state.d() * state.t();
  const Tensor curvature = change.dot(step);
  if (curvature.item<double>() <= 1e-10) return;
  state.old_dirs().push_back(change);
  state.old_stps().push_back(step);
  state.ro().push_back(curvature.reciprocal());
  state.H_diag(curvature / change.dot(change));
  for (std::deque<Tensor>* history : {&state.old_dirs(), &state.old_stps(), &state.ro()}) {
    while (std::ssize(*history) > history_size) history->pop_front();
  }
}

/// The two-loop recursion, which multiplies minus the gradient by the inverse Hessian that the history implies.
Tensor direction_from(const LBFGSParamState& state, const Tensor& gradient) {
  Tensor direction = -gradient;
  std::vector<Tensor> shares(state.ro().size());
  for (size_t i = shares.size(); i-- > 0;) {
    shares[i] = state.old_stps()[i].dot(direction) * state.ro()[i];
    direction.addcmul_(state.old_dirs()[i], shares[i], -1);
  }
  if (state.H_diag().defined()) direction.mul_(state.H_diag());
  for (size_t i = 0; i < shares.size(); ++i)
    direction.addcmul_(state.old_stps()[i], shares[i] - (state.old_dirs()[i].dot(direction) * state.ro()[i]));
  return direction;
}

/// A state that was loaded is on the CPU.
void move_to(LBFGSParamState& state, const Tensor& gradient) {
  if (!state.d().defined() || (state.d().device() == gradient.device() && state.d().dtype() == gradient.dtype()))
    return;
  for (Tensor* tensor : {&state.d(), &state.prev_flat_grad(), &state.H_diag()}) {
    if (tensor->defined()) *tensor = tensor->to(gradient);
  }
  for (std::deque<Tensor>* history : {&state.old_dirs(), &state.old_stps(), &state.ro()}) {
    for (Tensor& tensor : *history) tensor = tensor.to(gradient);
  }
}

template <class State>
auto named_vectors(State& state) {
  return std::array{std::pair{"d", &state.d()}, std::pair{"prev_flat_grad", &state.prev_flat_grad()},
                    std::pair{"H_diag", &state.H_diag()}};
}

template <class State>
auto named_histories(State& state) {
  return std::array{std::pair{"old_dirs", &state.old_dirs()}, std::pair{"old_stps", &state.old_stps()},
                    std::pair{"ro", &state.ro()}};
}

}  // namespace

void LBFGSOptions::inherit_and_validate(const OptimizerOptions& /*defaults*/) {
  check_not_negative("LBFGS", "lr", lr());
  check(history_size() > 0, "LBFGS", "history_size is {}; make it positive", history_size());
  check(line_search_fn().value_or("strong_wolfe") == "strong_wolfe", "LBFGS",
        R"(line_search_fn is "{}"; use "strong_wolfe", or leave it out)", line_search_fn().value_or(""));
}

LBFGSOptions::LBFGSOptions(double lr) : lr_(lr) {}

serialize::Fields LBFGSOptions::fields() {
  return {{"lr", &lr()},
          {"max_iter", &max_iter()},
          {"tolerance_grad", &tolerance_grad()},
          {"tolerance_change", &tolerance_change()},
          {"history_size", &history_size()}};
}

void LBFGSOptions::serialize(wick::serialize::OutputArchive& archive) const {
  OptimizerOptions::serialize(archive);
  if (max_eval()) archive.write("max_eval", IValue(*max_eval()));
  if (line_search_fn()) archive.write("line_search_fn", IValue(*line_search_fn()));
}

void LBFGSOptions::serialize(wick::serialize::InputArchive& archive) {
  IValue value;
  max_eval(archive.try_read("max_eval", value) ? value.toOptional<int64_t>() : nullopt);
  line_search_fn(archive.try_read("line_search_fn", value) ? value.toOptional<std::string>() : nullopt);
  OptimizerOptions::serialize(archive);
}

serialize::Fields LBFGSParamState::fields() {
  return {{"func_evals", &func_evals()}, {"n_iter", &n_iter()}, {"t", &t()}, {"prev_loss", &prev_loss()}};
}

void LBFGSParamState::serialize(wick::serialize::OutputArchive& archive) const {
  OptimizerParamState::serialize(archive);
  for (const auto& [name, tensor] : named_vectors(*this)) {
    if (tensor->defined()) archive.write(name, *tensor);
  }
  for (const auto& [name, history] : named_histories(*this)) {
    for (size_t i = 0; i < history->size(); ++i) archive.write(fmt::format("{}.{}", name, i), (*history)[i]);
  }
}

void LBFGSParamState::serialize(wick::serialize::InputArchive& archive) {
  OptimizerParamState::serialize(archive);
  for (const auto& [name, tensor] : named_vectors(*this)) archive.try_read(name, *tensor);
  for (const auto& [name, history] : named_histories(*this)) {
    for (Tensor next; archive.try_read(fmt::format("{}.{}", name, history->size()), next);)
      history->push_back(std::exchange(next, Tensor()));
  }
  require(old_dirs().size() == ro().size() && old_stps().size() == ro().size(),
          "{} has histories of different lengths; save it again", archive.name());
}

LBFGS::LBFGS(const std::vector<OptimizerParamGroup>& param_groups, const LBFGSOptions& defaults)
    : Optimizer(param_groups, defaults.clone()) {
  check(param_groups.size() == 1, "LBFGS", "there are {} parameter groups; pass one", param_groups.size());
}

LBFGS::LBFGS(std::vector<Tensor> params, const LBFGSOptions& defaults)
    : Optimizer(std::move(params), defaults.clone()) {}

std::unique_ptr<OptimizerParamState> LBFGS::new_state() const { return std::make_unique<LBFGSParamState>(); }

Tensor LBFGS::step(LossClosure closure) {
  check(closure != nullptr, "LBFGS", "there is no closure; pass one that computes the loss and its gradients");
  const auto* options =
      param_groups_.size() == 1 ? dynamic_cast<const LBFGSOptions*>(&param_groups_[0].options()) : nullptr;
  check(options != nullptr && !parameters().empty(), "LBFGS",
        "it needs one group, with some parameters and LBFGSOptions");
  const NoGradGuard no_grad;
  auto& state = state_of<LBFGSParamState>(*this, parameters()[0]);
  const FlatParameters flat(parameters());
  int64_t trials_left = options->max_eval().value_or(options->max_iter() * 5 / 4);
  const auto evaluate = [&] {
    const AutoGradMode with_grad(true);
    --trials_left;
    ++state.func_evals();
    return closure();
  };

  Tensor first_loss = evaluate();
  LinePoint here{0, first_loss.item<double>(), 0, flat.gradient()};
  move_to(state, here.gradient);
  for (int64_t iteration = 1; iteration <= options->max_iter() && largest_in(here.gradient) > options->tolerance_grad();
       ++iteration) {
    if (state.d().defined()) remember(state, here.gradient, options->history_size());
    // The first direction has no scale, so the first step is kept short.
    state.t(options->lr() * (++state.n_iter() == 1 ? std::min(1.0, 1 / here.gradient.abs().sum().item<double>()) : 1));
    state.d(direction_from(state, here.gradient)).prev_flat_grad(here.gradient).prev_loss(here.loss);
    here = {0, here.loss, dot_of(here.gradient, state.d()), here.gradient};
    if (here.slope > -options->tolerance_change()) break;

    const Tensor origin = flat.values();
    const auto try_length = [&](double length) -> LinePoint {
      flat.assign(origin.add(state.d(), length));
      const auto loss = evaluate().item<double>();
      const Tensor gradient = flat.gradient();
      return {length, loss, dot_of(gradient, state.d()), gradient};
    };
    if (options->line_search_fn()) {
      here = search_line(try_length, here, state.t(), trials_left, 1e-9 / largest_in(state.d()));
      state.t(here.length);
    }
    // The next step starts from what the closure leaves, since it may project the parameters, as in style transfer.
    if (!options->line_search_fn() && iteration < options->max_iter()) {
      here = try_length(state.t());
    } else {
      flat.assign(origin.add(state.d(), state.t()));
    }
    if (trials_left <= 0 || largest_in(state.d()) * state.t() <= options->tolerance_change() ||
        std::abs(here.loss - state.prev_loss()) < options->tolerance_change())
      break;
  }
  return first_loss;
}

}  // namespace wick::optim
