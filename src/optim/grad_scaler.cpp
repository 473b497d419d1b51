#include <wick/optim/grad_scaler.h>

#include <wick/ops/operators.h>
#include <wick/optim/distributed_context.h>

#include "src/nn/gradients.h"
#include "src/ops/composite.h"
#include "src/optim/parameters.h"
#include "src/optim/step.h"

#include <algorithm>

namespace wick {
namespace {

/// Both the scale and its inverse must be normal numbers in float32.
bool is_usable(double scale) { return scale >= 0x1p-126 && scale <= 0x1p126; }

void require_usable(double scale) {
  require(is_usable(scale), "the scale is {}; it must be positive, and within float32's range", scale);
}

std::vector<Tensor> scaled_gradients(const optim::Optimizer& optimizer) {
  std::vector<Tensor> gradients = nn::gradients_of(distinct_parameters(optimizer));
  for (const Tensor& gradient : gradients) {
    require(gradient.scalar_type() != kHalf,
            "a parameter {} is float16, so its gradient would vanish again; keep it in float32 and use autocast",
            gradient.sizes());
  }
  return gradients;
}

}  // namespace

GradScaler::GradScaler(const GradScalerOptions& options) : options_(options), scale_(options.init_scale()) {
  in_name_of("GradScaler", [this] { validate(); });
}

void GradScaler::validate() const {
  require_usable(scale_);
  require(options_.growth_factor() > 1, "growth_factor is {}; it must be above 1", options_.growth_factor());
  require(options_.backoff_factor() > 0 && options_.backoff_factor() < 1,
          "backoff_factor is {}; it must be between 0 and 1", options_.backoff_factor());
  require(options_.growth_interval() > 0, "growth_interval is {}; it must be at least 1", options_.growth_interval());
}

Tensor GradScaler::scale(const Tensor& loss) const {
  check(loss.defined(), "GradScaler::scale", "the loss is an undefined tensor; pass one that holds a value");
  return is_enabled() ? widen(loss) * scale_ : loss;
}

void GradScaler::unscale_(optim::Optimizer& optimizer) {
  if (!is_enabled()) return;
  in_name_of("GradScaler::unscale_", [&] {
    require(!per_optimizer_.contains(&optimizer), "this optimizer's gradients are unscaled already; call update first");
    // All ranks must see the same overflow.
    if (auto* context = dynamic_cast<detail::DistributedContext*>(&optimizer)) {
      context->synchronize();
      context->note_loss_scale(scale_);
    }
    per_optimizer_.emplace(&optimizer,
                           PerOptimizerState{.found_inf = nn::unscale_each(scaled_gradients(optimizer), 1 / scale_)});
  });
}

bool GradScaler::step(optim::Optimizer& optimizer) {
  if (!is_enabled()) {
    optimizer.step();
    return true;
  }
  if (!per_optimizer_.contains(&optimizer)) unscale_(optimizer);
  PerOptimizerState& state = per_optimizer_.at(&optimizer);
  check(!std::exchange(state.has_stepped, true), "GradScaler::step",
        "this optimizer has taken its step already; call update first");
  return optim::step_unless(optimizer, Tensor(state.found_inf), [&state] {
    state.found_inf = state.found_inf.cpu();
    return state.found_inf.item<bool>();
  });
}

void GradScaler::update(optional<double> new_scale) {
  if (!is_enabled()) return;
  in_name_of("GradScaler::update", [&] {
    require(new_scale || !per_optimizer_.empty(),
            "no gradients have been checked since the last update; call step first");
    if (new_scale) require_usable(*new_scale);
  });
  const auto has_overflowed = [](const auto& entry) { return entry.second.found_inf.template item<bool>(); };
  double wanted = scale_;
  if (new_scale) {
    wanted = *new_scale;
  } else if (std::ranges::any_of(per_optimizer_, has_overflowed)) {
    wanted *= options_.backoff_factor();
    updates_without_overflow_ = 0;
  } else if (++updates_without_overflow_ >= options_.growth_interval()) {
    wanted *= options_.growth_factor();
    updates_without_overflow_ = 0;
  }
  if (is_usable(wanted)) scale_ = wanted;
  per_optimizer_.clear();
}

serialize::Fields GradScaler::fields() {
  return {{"scale", &scale_},
          {"growth_factor", &options_.growth_factor()},
          {"backoff_factor", &options_.backoff_factor()},
          {"growth_interval", &options_.growth_interval()},
          {"_growth_tracker", &updates_without_overflow_}};
}

void GradScaler::save(serialize::OutputArchive& archive) const { archive.write(GradScaler(*this).fields()); }

void GradScaler::load(serialize::InputArchive& archive) {
  archive.read(fields(), [this] { validate(); });
}

}  // namespace wick
