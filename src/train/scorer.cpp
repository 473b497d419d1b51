#include "src/train/scorer.h"

#include <wick/core/grad_mode.h>
#include <wick/ops/operators.h>

#include "src/autocast/state.h"
#include "src/core/check.h"
#include "src/ops/ignore_index.h"
#include "src/train/run_model.h"

#include <algorithm>
#include <set>

namespace wick::train {
namespace {

double number_in(const char* op, const Tensor& mean, const std::string& name) {
  check(mean.defined(), op, "the {} is an undefined tensor; have it return the mean over a batch", name);
  check(mean.numel() == 1, op, "the {} has sizes {}; have it return the mean over a batch", name, mean.sizes());
  return mean.item<double>();
}

/// A mask of the ignored elements of an integer target. Undefined for any other target, or if none is ignored.
Tensor ignored_in(const Tensor& target, optional<int64_t> ignore_index) {
  return ignore_index && target.defined() && !target.is_floating_point() ? target.to(kLong) == *ignore_index : Tensor();
}

/// The number of targets that the loss is the mean over.
double weight_of(const Tensor& ignored, double examples) {
  return ignored.numel() > 0 ? static_cast<double>(ignored.numel() - ignored.sum().item<int64_t>()) : examples;
}

}  // namespace

void Totals::set(size_t score, double weight, double mean) {
  sums[1 + (2 * score)] = weight;
  // The mean of nothing is NaN.
  sums[2 + (2 * score)] = weight > 0 ? weight * mean : 0;
}

void Totals::operator+=(const Totals& other) { std::ranges::transform(sums, other.sums, sums.begin(), std::plus()); }

Scorer::Scorer(const char* op, const detail::AnyModel& model, const Criterion& loss, const std::vector<Metric>& metrics)
    : op_(op), model_(model), loss_(loss), metrics_(metrics), device_(device_of(model.module())) {
  check(loss != nullptr, op, "the loss is an empty function; pass one");
  if (loss.ignore_index != kIgnoredTarget) ignore_index_ = loss.ignore_index;
  std::set<std::string> taken{"", "epoch", "loss", "lr", "seconds"};
  for (const Metric& metric : metrics) {
    check(metric.mean != nullptr, op, "the metric '{}' has an empty function; give it one", metric.name);
    check(taken.insert(metric.name).second && !metric.name.starts_with("val_"), op,
          "a metric cannot be called '{}', as the history has a use for that; rename it", metric.name);
  }
}

Scores Scorer::means_of(const Totals& totals) const {
  Scores scores("score");
  scores.insert("loss", totals.mean());
  for (size_t i = 0; i < metrics_.size(); ++i) scores.insert(metrics_[i].name, totals.mean(i + 1));
  return scores;
}

Scorer::Outcome Scorer::run(const data::Example<>& batch) const {
  const auto [input, target] = moved_to(op_, device_, batch);
  const double examples = examples_in(op_, batch);
  Outcome outcome{Tensor(), zero()};
  outcome.totals.sums[0] = examples;
  if (examples == 0 || weight_of(ignored_in(batch.target, ignore_index_), examples) == 0) return outcome;
  const Tensor output = model_(input);
  latest_ignore_index.reset();
  const Tensor loss = loss_(output, target);
  if (!ignore_index_) ignore_index_ = latest_ignore_index;
  const Tensor ignored = ignored_in(batch.target, ignore_index_);
  const double weight = weight_of(ignored, examples);
  if (weight == 0) return outcome;
  outcome.loss = loss;
  outcome.totals.set(0, weight, number_in(op_, outcome.loss, "loss"));

  const NoGradGuard no_grad;
  const autocast::Override off;
  const Tensor marked = weight < static_cast<double>(ignored.numel())
                            ? target.to(kLong).masked_fill(ignored.to(target.device()), kIgnoredTarget)
                            : target;
  for (size_t i = 0; i < metrics_.size(); ++i) {
    const Metric& metric = metrics_[i];
    const auto apply = [&](const Criterion& function, const Tensor& to) {
      return number_in(op_, function(output.detach(), to), metric.name);
    };
    const bool counts = metric.count != nullptr;
    outcome.totals.set(i + 1, counts ? apply(metric.count, marked) : weight,
                       apply(metric.mean, counts ? marked : target));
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
