#include "src/train/scorer.h"

#include <wick/core/grad_mode.h>

#include "src/autocast/state.h"
#include "src/core/check.h"
#include "src/train/running.h"

#include <algorithm>
#include <set>

namespace wick::train {
namespace {

double number_in(const char* op, const Tensor& mean, const std::string& name) {
  check(mean.defined(), op, "the {} is an undefined tensor; have it return the mean over a batch", name);
  check(mean.numel() == 1, op, "the {} has sizes {}; have it return the mean over a batch", name, mean.sizes());
  return mean.item<double>();
}

}  // namespace

void Totals::operator+=(const Totals& other) { std::ranges::transform(sums, other.sums, sums.begin(), std::plus()); }

Scorer::Scorer(const char* op, const detail::AnyModel& model, const Criterion& loss, const std::vector<Metric>& metrics)
    : op_(op), model_(model), loss_(loss), metrics_(metrics), device_(device_of(model.module())) {
  check(loss != nullptr, op, "the loss is an empty function; pass one");
  std::set<std::string> taken{"", "epoch", "loss", "lr", "seconds"};
  for (const Metric& metric : metrics) {
    check(metric.mean != nullptr, op, "the metric '{}' has an empty function; give it one", metric.name);
    check(taken.insert(metric.name).second && !metric.name.starts_with("val_"), op,
          "a metric cannot be called '{}', as the history has a use for that; rename it", metric.name);
  }
}

Scores Scorer::means_of(const Totals& totals) const {
  Scores scores("score");
  scores.insert("loss", totals.loss());
  for (size_t i = 0; i < metrics_.size(); ++i) scores.insert(metrics_[i].name, totals.sums[i + 2] / totals.examples());
  return scores;
}

Scorer::Outcome Scorer::run(const data::Example<>& batch) const {
  const auto [input, target] = moved_to(op_, device_, batch);
  const auto examples = static_cast<double>(input.dim() == 0 ? 1 : input.size(0));
  if (examples == 0) return {Tensor(), zero()};
  const Tensor output = model_(input);
  Outcome outcome{loss_(output, target), zero()};
  outcome.totals.sums = {examples, examples * number_in(op_, outcome.loss, "loss")};
  const NoGradGuard no_grad;
  const autocast::Override off;
  for (const Metric& metric : metrics_) {
    outcome.totals.sums.push_back(examples * number_in(op_, metric.mean(output.detach(), target), metric.name));
  }
  return outcome;
}

Totals Scorer::evaluate(const detail::AnyBatches& batches, FunctionRef<bool()> goes_on) const {
  const ModeGuard evaluating(model_.module(), /*training=*/false);
  const NoGradGuard no_grad;
  Totals totals = zero();
  const detail::AnyBatches::Cursor next = batches.start();
  for (optional<data::Example<>> batch; goes_on() && (batch = next());) totals += run(*batch).totals;
  return totals;
}

}  // namespace wick::train
