#include "src/train/scorer.h"

#include <wick/core/grad_mode.h>
#include <wick/cuda.h>
#include <wick/ops/operators.h>
#include <wick/ops/reduce.h>
#include <wick/ops/ternary.h>

#include "src/autocast/state.h"
#include "src/core/check.h"
#include "src/cuda/late_error.h"
#include "src/ops/composite.h"
#include "src/train/run_model.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

namespace wick::train {
namespace {

LazyNumber number_in(const char* op, const Tensor& mean, const std::string& name) {
  check(mean.defined(), op, "the {} is an undefined tensor; have it return one number for a batch", name);
  check(mean.numel() == 1, op, "the {} has sizes {}; have it return one number for a batch, such as the mean", name,
        mean.sizes());
  return LazyNumber(mean);
}

/// The target, with `kIgnoredTarget` in the place of any other `ignore_index`.
Tensor with_usual_marks(const Tensor& target, optional<int64_t> ignore_index) {
  if (ignore_index.value_or(kIgnoredTarget) == kIgnoredTarget || !holds_indices(target)) return target;
  const Tensor classes = target.to(kLong);
  return classes.masked_fill(classes == *ignore_index, kIgnoredTarget);
}

using Classification = LossObserver::Classification;

/// The calls that metrics follow. Beside one on the batch's own target, those on other classes are extra terms, such as
/// a teacher's labels or a contrastive loss.
std::vector<Classification> scored_calls(std::vector<Classification> calls, const Tensor& target) {
  const auto is_on_target = [&target](const Classification& call) {
    return target.defined() && call.target.is_alias_of(target) && call.target.numel() == target.numel();
  };
  if (std::ranges::any_of(calls, is_on_target)) std::erase_if(calls, std::not_fn(is_on_target));
  return calls;
}

/// A loss that only adjusts the scores, as by a margin, does not change what the model predicts. One that reorders them
/// may keep their sizes too: by sorting the examples, or by transposing a sequence that is as long as a row of scores.
Tensor predictions_in(const Classification& call, const Tensor& output, const Tensor& target) {
  const bool may_be_transposed = output.dim() > 2 && output.size(1) == output.size(-1);
  if (may_be_transposed || !call.scores.spec().same_layout(output.spec())) return call.scores;
  if (call.target.is_same(target) || call.scores.is_set_to(output)) return output;
  if (!target.defined() || call.target.numel() != target.numel()) return call.scores;
  const Tensor is_in_order = (call.target.flatten() == target.flatten().to(call.target.options())).all();
  if (!is_in_order.is_cpu()) return where(is_in_order, output, call.scores);
  return is_in_order.item<bool>() ? output : call.scores;
}

}  // namespace

void Totals::add(size_t score, double weight, double mean) {
  sums[1 + (2 * score)] += weight;
  // The mean of nothing is NaN.
  sums[2 + (2 * score)] += weight > 0 ? weight * mean : 0;
}

void Totals::operator+=(const Totals& other) { std::ranges::transform(sums, other.sums, sums.begin(), std::plus()); }

void Totals::reweight_like(const Totals& later) {
  for (size_t score = 0; 2 + (2 * score) < sums.size(); ++score) {
    if (weight(score) != examples() || later.weight(score) == 0) continue;
    const double weight_of_example = later.weight(score) / later.examples();
    sums[1 + (2 * score)] *= weight_of_example;
    sums[2 + (2 * score)] *= weight_of_example;
  }
}

void BatchScores::list_numbers(std::vector<LazyNumber*>& numbers) {
  numbers.insert(numbers.end(), {&count.targets, &count.weight, &loss});
  for (Mean& mean : metrics) numbers.insert(numbers.end(), {&mean.weight, &mean.value});
  for (LazyNumber& probability : probabilities) numbers.push_back(&probability);
}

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
  scores.insert("loss", totals.mean());
  for (size_t i = 0; i < metrics_.size(); ++i) scores.insert(metrics_[i].name, totals.mean(i + 1));
  return scores;
}

Scorer::Outcome Scorer::run(const detail::Batch& batch, bool is_read_next) const {
  const double examples = examples_in(op_, batch);
  Outcome outcome{Tensor(), {.examples = examples}};
  if (examples == 0) return outcome;
  if (loss_.ignore_index && holds_indices(batch.target) && batch.target.is_cpu() &&
      !count_kept(batch.target, *loss_.ignore_index).may_be_positive()) {
    return outcome;
  }

  const bool is_pinned = device_ && device_->is_cuda() && has_pinned_memory(batch);
  try {
    score(is_pinned && !is_read_next ? with_own_pinned_memory(batch) : batch, outcome);
  } catch (const detail::LateError&) {
    // It may be about another batch.
    throw;
  } catch (const std::exception&) {
    // What has thrown would not have been called, had the host known that there are no targets.
    if (!lacks_targets(batch, outcome.scores.count.targets)) throw;
    return {Tensor(), {.examples = examples}};
  }
  // Reading the scores would then not wait, although the GPU has yet to read the loader's memory.
  if (is_pinned && is_read_next && outcome.scores.loss.is_known()) cuda::current_stream(device_->index()).synchronize();
  return outcome;
}

bool Scorer::lacks_targets(const detail::Batch& batch, LazyNumber targets) const {
  if (targets.is_known()) {
    if (!loss_.ignore_index || !holds_indices(batch.target)) return false;
    targets = count_kept(batch.target, *loss_.ignore_index);
  }
  LazyNumber::read_all({&targets});
  return targets.value() == 0;
}

void Scorer::score(const detail::Batch& batch, Outcome& outcome) const {
  const auto [inputs, target] = moved_to(op_, device_, batch);
  LossTerms terms(/*keeps_scores=*/std::ranges::any_of(metrics_, &Metric::follows_loss), target, batch.target);
  const Tensor output = model_(inputs);
  check(output.defined(), op_, "the model's output is an undefined tensor; have forward return one");
  // A model that returns one number has computed the loss itself. Any other's own losses are not what is scored.
  if (output.dim() > 0) terms.clear();
  const Tensor loss = loss_(output, target);

  const NoGradGuard no_grad;
  const autocast::Override off;
  LossTerms::Count& count = outcome.scores.count;
  if (loss_.count) {
    count.targets = count.weight = number_in(op_, loss_.count(output.detach(), target), "loss's count");
  } else {
    count = terms.count(loss_, output, outcome.scores.examples);
  }
  if (count.weight.may_be_positive()) {
    outcome.loss = loss;
    outcome.scores.loss = number_in(op_, loss, "loss");
  }
  if (count.targets.may_be_positive()) add_metrics(outcome.scores, output.detach(), target, terms);
  outcome.scores.probabilities = terms.probabilities();
}

Totals Scorer::totals_of(const BatchScores& scores) const {
  for (const LazyNumber& probability : scores.probabilities)
    in_name_of("binary_cross_entropy", [&] { ops::check_range(probability.tensor(), ops::Range::Probability); });
  const double weight = scores.count.weight.value();
  check(weight >= 0 && std::isfinite(weight), op_,
        "the loss is a mean over a weight of {}; make its count and its class weights finite, and 0 or more", weight);
  Totals totals = zero();
  totals.sums[0] = scores.examples;
  totals.add(0, weight, scores.loss.value());
  if (scores.count.targets.value() == 0) return totals;
  for (const BatchScores::Mean& mean : scores.metrics)
    totals.add(mean.metric + 1, mean.weight.value(), mean.value.value());
  return totals;
}

void Scorer::add_metrics(BatchScores& batch, const Tensor& output, const Tensor& target, const LossTerms& terms) const {
  const LazyNumber& targets = batch.count.targets;
  // This is a copy, since a metric may itself call a loss.
  const std::vector<Classification> calls = scored_calls(terms.classifications(), target);
  const optional<int64_t> ignore_index =
      loss_.ignore_index || calls.empty() ? loss_.ignore_index : calls[0].ignore_index;
  for (size_t i = 0; i < metrics_.size(); ++i) {
    const Metric& metric = metrics_[i];
    const bool counts = metric.count != nullptr;
    const auto add = [&](const Tensor& scores, const Tensor& wanted, const LazyNumber& weight) {
      const Tensor given = counts ? with_usual_marks(wanted, ignore_index) : wanted;
      batch.metrics.push_back({i, counts ? number_in(op_, metric.count(scores, given), metric.name) : weight,
                               number_in(op_, metric.mean(scores, given), metric.name)});
    };
    if (!metric.follows_loss || calls.empty()) {
      add(output, target, targets);
      continue;
    }
    for (const Classification& call : calls) {
      add(predictions_in(call, output, target), call.target,
          !counts && holds_indices(call.target) ? terms.count_kept_in(call.target, call.ignore_index) : targets);
    }
  }
}

Totals Scorer::evaluate(const detail::AnyBatches& batches, FunctionRef<bool()> goes_on) const {
  const ModeGuard evaluating(model_.module(), /*training=*/false);
  const NoGradGuard no_grad;
  Totals totals = zero();
  const detail::AnyBatches::Cursor next = batches.start();
  for (optional<detail::Batch> batch; goes_on() && (batch = next());) {
    BatchScores scores = run(*batch, /*is_read_next=*/true).scores;
    std::vector<LazyNumber*> numbers;
    scores.list_numbers(numbers);
    LazyNumber::read_all(numbers);
    totals += totals_of(scores);
  }
  return totals;
}

}  // namespace wick::train
