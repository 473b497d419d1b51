#include <wick/core/grad_mode.h>
#include <wick/ops/optimizer.h>
#include <wick/optim/lbfgs.h>

#include "python/binding/callbacks.h"
#include "src/autograd/stored_grad.h"
#include "src/core/check.h"
#include "src/nn/gradients.h"
#include "src/ops/composite.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>

#include <deque>

// The optimizers' arithmetic, on parameter groups and state that are Python's dicts in PyTorch's layout.

namespace wick::python {
namespace {

using namespace nb::literals;

/// Reads the entries of a parameter group, or of a parameter's state.
class Entries {
 public:
  Entries(const char* optimizer, nb::handle mapping) : optimizer_(optimizer), mapping_(mapping) {}

  template <class T>
  T get(const char* key) const {
    const nb::object entry = mapping_[key];
    T value{};
    if (!nb::try_cast(entry, value))
      fail_as(Error::Kind::Type, optimizer_, "'{}' cannot be {}; correct it", key, nb::repr(entry).c_str());
    return value;
  }
  double number(const char* key) const { return get<double>(key); }
  bool flag(const char* key) const { return static_cast<bool>(nb::bool_(mapping_[key])); }

 private:
  const char* optimizer_;
  nb::handle mapping_;
};

/// What a fused step keeps for each parameter.
struct StateLayout {
  /// The keys of the tensors that have the parameter's shape. Null stands for one that the options do not need.
  std::array<const char*, 3> keys;
  bool counts_steps = true;
  /// What those tensors start as.
  double initial = 0;
};

/// The lists that an optimizer's primitive takes. Each part of a complex number is a parameter by itself.
struct Batch {
  std::vector<Tensor> params;
  std::vector<Tensor> grads;
  std::array<std::vector<Tensor>, 3> states;
  /// The number of this step; or, where steps are not counted, whether the state is new.
  std::vector<int64_t> numbers;
};

/// One step of a parameter group. A step that is refused leaves the state as it was.
class GroupStep : public Entries {
 public:
  GroupStep(const char* name, nb::handle group, nb::handle state) : Entries(name, group), name_(name), state_(state) {}

  /// Calls `launch` for each device, without the GIL.
  void run(const StateLayout& layout, FunctionRef<void(const Batch&)> launch) {
    const NoGradGuard no_grad;
    const bool maximizes = flag("maximize");
    std::vector<Tensor> stepped = get<std::vector<Tensor>>("params");
    std::erase_if(stepped, [](const Tensor& parameter) { return !autograd::stored_grad(parameter).defined(); });
    nn::for_each_device(stepped, [&](TensorList members) {
      created_.clear();
      counted_.clear();
      try {
        Batch batch;
        for (const Tensor& parameter : members) add(batch, parameter, layout, maximizes);
        const WithoutGil released;
        in_name_of(name_, [&] { launch(batch); });
      } catch (...) {
        for (const Tensor& steps : counted_) steps.sub_(1);
        for (const auto& [kept, key] : created_) nb::del(kept[key]);
        throw;
      }
    });
  }

 private:
  void add(Batch& batch, const Tensor& parameter, const StateLayout& layout, bool maximizes) {
    const Tensor& grad = autograd::stored_grad(parameter);
    batch.params.push_back(as_reals(parameter));
    batch.grads.push_back(as_reals(maximizes ? -grad : grad.resolve_conj()));
    if (layout.keys[0] == nullptr) return;

    const nb::object kept = state_[wrap(parameter)];
    const size_t created_before = created_.size();
    if (layout.counts_steps) {
      const Tensor steps = entry(kept, "step", [] { return zeros({}, TensorOptions(kFloat).device(kCPU)); });
      counted_.push_back(steps.add_(1));
      batch.numbers.push_back(steps.item<int64_t>());
    }
    for (size_t list = 0; list < layout.keys.size(); ++list) {
      if (layout.keys[list] == nullptr) continue;
      // Squares of gradients underflow in float16, and running means stall in bfloat16.
      batch.states[list].push_back(as_reals(entry(kept, layout.keys[list], [&] {
        const Tensor fresh = empty_like(parameter, widened(parameter.scalar_type()));
        as_reals(fresh).fill_(layout.initial);
        return fresh;
      })));
    }
    if (!layout.counts_steps) batch.numbers.push_back(created_.size() > created_before ? 1 : 0);
  }

  /// A tensor of a parameter's state, which is made on first use.
  Tensor entry(const nb::object& kept, const char* key, FunctionRef<Tensor()> make) {
    const nb::object found = nb::cast<nb::dict>(kept).get(key, nb::none());
    if (is_tensor(found)) return tensor_of(found);
    if (!found.is_none()) fail_as(Error::Kind::Type, name_, "the state '{}' is not a tensor; make it one", key);
    Tensor made = make();
    kept[key] = wrap(made);
    created_.emplace_back(kept, key);
    return made;
  }

  const char* name_;
  nb::handle state_;
  std::vector<std::pair<nb::object, const char*>> created_;
  std::vector<Tensor> counted_;
};

const char* key_if(bool is_needed, const char* key) { return is_needed ? key : nullptr; }

void step_sgd(nb::handle group, nb::handle state) {
  GroupStep step("SGD", group, state);
  const double momentum = step.number("momentum");
  step.run({.keys = {key_if(momentum != 0, "momentum_buffer")}, .counts_steps = false},
           [momentum, lr = step.number("lr"), dampening = step.number("dampening"), decay = step.number("weight_decay"),
            nesterov = step.flag("nesterov")](const Batch& batch) {
             ops::sgd_step(batch.params, batch.grads, batch.states[0], /*skip=*/Tensor(), /*is_first=*/batch.numbers,
                           lr, momentum, dampening, decay, nesterov);
           });
}

void step_adam(nb::handle group, nb::handle state) {
  const bool is_decoupled = Entries("Adam", group).flag("decoupled_weight_decay");
  const ops::AdamStepOp& primitive = is_decoupled ? ops::adamw_step : ops::adam_step;
  GroupStep step(is_decoupled ? "AdamW" : "Adam", group, state);
  step.run({.keys = {"exp_avg", "exp_avg_sq", key_if(step.flag("amsgrad"), "max_exp_avg_sq")}},
           [&primitive, lr = step.number("lr"), betas = step.get<std::array<double, 2>>("betas"),
            eps = step.number("eps"), decay = step.number("weight_decay")](const Batch& batch) {
             primitive(batch.params, batch.grads, batch.states[0], batch.states[1], batch.states[2], /*skip=*/Tensor(),
                       /*steps=*/batch.numbers, lr, betas[0], betas[1], eps, decay);
           });
}

void step_rmsprop(nb::handle group, nb::handle state) {
  GroupStep step("RMSprop", group, state);
  const double momentum = step.number("momentum");
  step.run({.keys = {"square_avg", key_if(momentum > 0, "momentum_buffer"), key_if(step.flag("centered"), "grad_avg")}},
           [momentum, lr = step.number("lr"), alpha = step.number("alpha"), eps = step.number("eps"),
            decay = step.number("weight_decay")](const Batch& batch) {
             ops::rmsprop_step(batch.params, batch.grads, batch.states[0], /*grad_avgs=*/batch.states[2],
                               /*momentum_buffers=*/batch.states[1], /*skip=*/Tensor(), lr, alpha, eps, decay,
                               momentum);
           });
}

void step_adagrad(nb::handle group, nb::handle state) {
  GroupStep step("Adagrad", group, state);
  step.run({.keys = {"sum"}, .initial = step.number("initial_accumulator_value")},
           [lr = step.number("lr"), lr_decay = step.number("lr_decay"), eps = step.number("eps"),
            decay = step.number("weight_decay")](const Batch& batch) {
             ops::adagrad_step(batch.params, batch.grads, batch.states[0], /*skip=*/Tensor(), /*steps=*/batch.numbers,
                               lr, lr_decay, eps, decay);
           });
}

/// Calls `visit(key, field)` for each field of the state of LBFGS, of which there are only two before an iteration.
template <class Visit>
void for_each_field(optim::LBFGSParamState& state, const Visit& visit) {
  visit("func_evals", state.func_evals());
  visit("n_iter", state.n_iter());
  if (state.n_iter() == 0) return;
  visit("d", state.d());
  visit("t", state.t());
  visit("old_dirs", state.old_dirs());
  visit("old_stps", state.old_stps());
  visit("ro", state.ro());
  visit("H_diag", state.H_diag());
  visit("prev_flat_grad", state.prev_flat_grad());
  visit("prev_loss", state.prev_loss());
}

using History = std::deque<Tensor>;

optim::LBFGSParamState read_lbfgs_state(const nb::dict& kept) {
  optim::LBFGSParamState state;
  if (kept.empty()) return state;
  const Entries entries("LBFGS", kept);
  for_each_field(state, [&]<class T>(const char* key, T& field) {
    if constexpr (std::is_same_v<T, History>) {
      const auto tensors = entries.get<std::vector<Tensor>>(key);
      field.assign(tensors.begin(), tensors.end());
    } else if (static_cast<void*>(&field) != &state.H_diag() || is_tensor(kept[key])) {
      field = entries.get<T>(key);
    }
  });
  check(state.old_dirs().size() == state.ro().size() && state.old_stps().size() == state.ro().size(), "LBFGS",
        "its state has histories of different lengths; load one that LBFGS saved");
  return state;
}

void write_lbfgs_state(optim::LBFGSParamState& state, nb::dict& kept) {
  for_each_field(state, [&]<class T>(const char* key, const T& field) {
    if constexpr (std::is_same_v<T, History>) {
      kept[key] = std::vector<Tensor>(field.begin(), field.end());
    } else {
      kept[key] = field;
    }
  });
  // Until there is a history, PyTorch has the number 1 for the Hessian's scale.
  if (state.n_iter() > 0 && !state.H_diag().defined()) kept["H_diag"] = 1;
}

void step_lbfgs(nb::handle group, nb::dict kept, const nb::callable& closure) {
  const Entries entries("LBFGS", group);
  optim::LBFGS optimizer(entries.get<std::vector<Tensor>>("params"),
                         optim::LBFGSOptions(entries.number("lr"))
                             .max_iter(entries.get<int64_t>("max_iter"))
                             .max_eval(entries.get<optional<int64_t>>("max_eval"))
                             .tolerance_grad(entries.number("tolerance_grad"))
                             .tolerance_change(entries.number("tolerance_change"))
                             .history_size(entries.get<int64_t>("history_size"))
                             .line_search_fn(entries.get<optional<std::string>>("line_search_fn")));
  auto owned = std::make_unique<optim::LBFGSParamState>(read_lbfgs_state(kept));
  optim::LBFGSParamState& state = *owned;
  optimizer.state()[optimizer.parameters().at(0).unsafeGetTensorImpl()] = std::move(owned);
  {
    const WithoutGil released;
    optimizer.step([&closure] {
      const double loss = with_gil([&closure] { return nb::cast<double>(call_back(closure)); });
      return scalar_tensor(loss, TensorOptions(kDouble).device(kCPU));
    });
  }
  write_lbfgs_state(state, kept);
}

}  // namespace

void bind_optimizers(nb::module_& module) {
  module.def("step_sgd", step_sgd, "group"_a, "state"_a, "Takes a step of SGD for one parameter group.");
  module.def("step_adam", step_adam, "group"_a, "state"_a, "Takes a step of Adam or AdamW for one parameter group.");
  module.def("step_rmsprop", step_rmsprop, "group"_a, "state"_a, "Takes a step of RMSprop for one parameter group.");
  module.def("step_adagrad", step_adagrad, "group"_a, "state"_a, "Takes a step of Adagrad for one parameter group.");
  module.def("step_lbfgs", step_lbfgs, "group"_a, "state"_a, "closure"_a,
             "Takes a step of LBFGS. The state is that of the first parameter, and the closure returns a float.");
  module.def(
      "unscale_each",
      [](const std::vector<Tensor>& gradients, double inv_scale) { return nn::unscale_each(gradients, inv_scale); },
      "gradients"_a, "inv_scale"_a, nb::call_guard<WithoutGil>(),
      "Multiplies the gradients by inv_scale, and returns a bool tensor: whether any is now infinite or NaN.");
}

}  // namespace wick::python
