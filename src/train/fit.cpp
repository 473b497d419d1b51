#include <wick/train/fit.h>

#include <wick/core/grad_mode.h>
#include <wick/core/warning.h>

#include "src/autocast/state.h"
#include "src/core/arithmetic.h"
#include "src/core/check.h"
#include "src/io/errors.h"
#include "src/optim/parameters.h"
#include "src/train/accumulation.h"
#include "src/train/checkpoint.h"
#include "src/train/frozen_weights.h"
#include "src/train/interrupts.h"
#include "src/train/progress.h"
#include "src/train/run_model.h"
#include "src/train/structure.h"
#include "src/train/weight_update.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>

namespace wick {
namespace train {
namespace {

using Clock = std::chrono::steady_clock;
using Cursor = detail::AnyBatches::Cursor;

void check_options(const FitOptions& options, const detail::AnyBatches& batches) {
  check(options.accumulate() > 0, "fit", "accumulate is {}; a step needs at least 1 batch", options.accumulate());
  check(!options.validation() || options.validation().input_count() == batches.input_count(), "fit",
        "the batches of validation have {} inputs, and those of training {}; give them data of the same form",
        options.validation().input_count(), batches.input_count());
  check(options.epochs() >= 0, "fit", "epochs is {}; it may not be negative", options.epochs());
  check(options.max_grad_norm().value_or(1) > 0, "fit", "max_grad_norm is {}; it must be above 0",
        options.max_grad_norm().value_or(1));
  check(std::ranges::count(options.callbacks(), nullptr) == 0, "fit", "a callback is null; leave it out");
}

void check_optimizer(const nn::Module& model, const optim::Optimizer& optimizer) {
  std::unordered_set<const void*> own;
  for (const Tensor& parameter : model.parameters()) own.insert(parameter.unsafeGetTensorImpl());
  const auto is_own = [&own](const Tensor& parameter) { return own.contains(parameter.unsafeGetTensorImpl()); };
  check(std::ranges::any_of(distinct_parameters(optimizer), is_own), "fit",
        "the optimizer has none of the model's {} parameters, so the model would not change; make it from this model's "
        "parameters(), after any clone or replacement of layers",
        own.size());
}

bool computes_in_float16(const nn::Module& model) {
  return autocast::state().on(device_of(model).value_or(kCPU).type()) == kHalf;
}

/// Counts the infinities and NaNs in each weight. A model may have some on purpose, as in a mask.
OrderedDict<std::string, int64_t> count_non_finite(const nn::Module& model) {
  OrderedDict<std::string, int64_t> counts;
  for (const auto& weight : model.state_dict()) {
    if (isIntegralType(weight->scalar_type(), /*include_bool=*/true)) continue;
    counts.insert(weight.key(), weight->numel() - weight->isfinite().sum().item<int64_t>());
  }
  return counts;
}

/// All ranks take each step together, with or without a batch, and base every decision on all-reduced values.
class Trainer final : public Training {
 public:
  Trainer(const detail::AnyModel& model, const Criterion& loss, optim::Optimizer& optimizer,
          const detail::AnyBatches& batches, const FitOptions& options)
      : model_(model.module()),
        optimizer_(optimizer),
        batches_(batches),
        options_(options),
        scorer_("fit", model, loss, options.metrics()),
        scaler_(GradScalerOptions().enabled(computes_in_float16(model_))) {}

  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;
  ~Trainer() override { context_.reset_weights(); }

  History run() {
    context_.broadcast_from_rank_0(model_.state_dict());
    non_finite_at_start_ = count_non_finite(model_);
    notify(&Callback::on_fit_begin);
    progress_.restart_clock();
    while (epoch() <= options_.epochs() && all_ranks_continue() && run_epoch()) {
    }
    if (position_.steps_in_epoch > 0 && history().ending != Ending::Finished) notify(&Callback::on_interrupt);
    broadcast_buffers();
    report_ending();
    notify(&Callback::on_fit_end);
    // No rank returns before rank 0 has written its files.
    std::vector<double> nothing(1);
    context_.all_reduce_sum(nothing);
    return history();
  }

  nn::Module& model() override { return model_; }
  optim::Optimizer& optimizer() override { return optimizer_; }
  const History& history() const override { return position_.history; }
  const Scores& scores() const override { return scores_; }
  int64_t steps() const override { return position_.steps; }
  int rank() const override { return context_.rank(); }
  void stop() override { is_asked_to_stop_ = true; }
  void save_checkpoint(const std::string& path) override { pending_saves_.emplace_back(path, nullptr); }
  void save_checkpoint_without(FrozenWeights& frozen, const std::string& path) override {
    pending_saves_.emplace_back(path, &frozen);
  }

  void announce(const std::string& text) override {
    if (options_.verbose()) return progress_.say(text);
    if (rank() == 0) warn(Warning("fit: " + text));
  }

  void resume_from(const std::string& path) override {
    check(!has_begun_, "resume_from", "training has begun; call it in on_fit_begin");
    path_to_resume_ = path;
  }

  Monitor monitor(const std::string& name) const override {
    const bool validates = static_cast<bool>(options_.validation());
    if (name.empty()) return {validates ? "val_loss" : "loss"};
    const std::string plain = validates && name.starts_with("val_") ? name.substr(4) : name;
    const auto metric = std::ranges::find(options_.metrics(), plain, &Metric::name);
    const bool is_metric = metric != options_.metrics().end();
    check(is_metric || plain == "loss", "fit", "a callback monitors '{}', but the scores are {}{}", name,
          io::sample_of(score_names()), validates ? ", also after 'val_'; name one" : "; name one, or add validation");
    return {name, is_metric && metric->higher_is_better};
  }

 private:
  /// The epoch in progress, counted from 1.
  int64_t epoch() const { return std::ssize(history().epochs) + 1; }
  std::string place() const {
    const int64_t step = position_.steps_in_epoch;
    return step > 0 ? fmt::format("step {} of epoch {}", step, epoch()) : fmt::format("epoch {}", epoch() - 1);
  }
  std::vector<std::string> score_names() const { return scorer_.means_of(scorer_.zero()).keys(); }

  optional<int64_t> own_steps_per_epoch() const {
    const optional<size_t> count = batches_.count();
    return count ? optional(ceil_div(static_cast<int64_t>(*count), options_.accumulate())) : nullopt;
  }

  Checkpoint checkpoint() {
    return {options_.epochs(),
            own_steps_per_epoch(),
            model_,
            optimizer_,
            scaler_,
            keyed(options_.callbacks()),
            context_,
            score_names(),
            position_,
            config_,
            [this](const Scores& scores) { return validation_loss_changed(scores); }};
  }

  /// If the loss differs, this validates a second time, to tell a changed loss or changed data from random validation.
  bool validation_loss_changed(const Scores& scores) const {
    if (!options_.validation() || !scores.contains("val_loss")) return false;
    const auto validate = [this] {
      Totals totals = scorer_.evaluate(options_.validation(), [] { return true; });
      context_.all_reduce_sum(totals.sums);
      return totals.mean();
    };
    // Another thread count, device or batch size changes a loss by less than the 1% that is used below.
    const auto differ = [](double a, double b, double share) { return std::abs(a - b) > share * std::abs(b); };
    const Tensor generator = default_generator().get_state();
    const double loss = validate();
    const bool has_changed = differ(loss, scores["val_loss"], 1e-2) && !differ(validate(), loss, 1e-5);
    default_generator().set_state(generator);
    return has_changed;
  }

  void run_callbacks(void (Callback::*event)(Training&)) {
    for (const auto& callback : options_.callbacks()) {
      const std::vector<double> rates = rates_of(optimizer_.param_groups());
      (*callback.*event)(*this);
      config_.observe(*callback, rates, optimizer_);
    }
  }

  /// Runs the callbacks for an event between steps, and then does what they have asked for.
  void notify(void (Callback::*event)(Training&)) {
    run_callbacks(event);
    if (!std::exchange(has_begun_, true)) begin();
    if (!pending_saves_.empty()) require_finite_weights();
    for (const auto& [path, frozen] : std::exchange(pending_saves_, {})) {
      checkpoint().save(path, frozen != nullptr ? frozen->current_fingerprints(model_) : Settings());
    }
  }

  /// Runs after `on_fit_begin`, in which callbacks may still set up the optimizer.
  void begin() {
    check_optimizer(model_, optimizer_);
    config_ = OptimizerConfig(optimizer_, keyed(options_.callbacks()));
    if (!path_to_resume_) return;
    const optional<std::vector<std::string>> changes = checkpoint().load(*path_to_resume_);
    if (!changes) return;
    position_.history.resumed_from = *path_to_resume_;
    std::string text = fmt::format("Resuming from {}, after {}.", *path_to_resume_, place());
    if (!changes->empty()) {
      constexpr size_t kMostShown = 4;
      const auto last = changes->begin() + std::min(changes->size(), kMostShown);
      text += fmt::format(" As the program now asks, {}{}.", fmt::join(changes->begin(), last, "; "),
                          last == changes->end() ? "" : "; and more");
      first_changed_step_ = steps() + 1;
    }
    announce(text);
  }

  [[noreturn]] void refuse_to_resume(const std::string& cause, const char* remedy) const {
    fail("fit", "cannot resume from {}: {}; {}, or {}", *path_to_resume_, cause, remedy, kStartAfresh);
  }

  [[noreturn]] void diverge(const std::string& symptom) const {
    throw TrainingDiverged(symptom + "; lower the learning rate, set max_grad_norm, or look for NaN in the data",
                           history());
  }

  void require_finite_weights() const {
    for (const auto& count : count_non_finite(model_)) {
      const int64_t* before = non_finite_at_start_.find(count.key());
      if (before != nullptr && *count > *before)
        diverge(fmt::format("'{}' is no longer finite after {}", count.key(), place()));
    }
  }

  /// Each rank's batch norms have seen only its own batches.
  void broadcast_buffers() const { context_.broadcast_from_rank_0(model_.named_buffers()); }

  /// Sums `count` over the ranks. Returns false, and sets the ending, if any rank was stopped or interrupted.
  bool all_ranks_continue(double& count) {
    std::vector<double> votes{count, is_asked_to_stop_ ? 1.0 : 0.0, InterruptScope::is_raised() ? 1.0 : 0.0};
    context_.all_reduce_sum(votes);
    count = votes[0];
    if (votes[1] > 0) position_.history.ending = Ending::Stopped;
    if (votes[2] > 0) position_.history.ending = Ending::Interrupted;
    return history().ending == Ending::Finished;
  }

  bool all_ranks_continue() {
    double nothing = 0;
    return all_ranks_continue(nothing);
  }

  Cursor start_epoch() {
    const Tensor generator = default_generator().get_state();
    const std::vector<double> rates = rates_of(optimizer_.param_groups());
    Cursor next = batches_.start({{.number = history().epochs.size(), .from_start = false}});
    position_ = {.history = std::move(position_.history),
                 .steps = steps(),
                 .totals = scorer_.zero(),
                 .lr = rates.empty() ? NAN : rates[0],
                 .generator_at_start = generator,
                 .batches = batching_of(batches_, options_.accumulate(), context_)};
    return next;
  }

  /// Draws the epoch's order again, and skips the batches that are done.
  Cursor resume_epoch() {
    const auto refuse = [this](const std::string& change) {
      refuse_to_resume(
          fmt::format("it stops after {} and {}, so examples would be skipped or repeated", place(), change),
          "finish that epoch with the earlier batch size, accumulate, data and number of ranks");
    };
    const Tensor generator = default_generator().get_state();
    default_generator().set_state(position_.generator_at_start);
    Cursor next = batches_.start({{.number = history().epochs.size(), .from_start = true}});
    const Settings batching = batching_of(batches_, options_.accumulate(), context_);
    for (const std::string& key : differing_keys(position_.batches, batching)) {
      if (position_.batches.contains(key)) refuse(describe_change(key, key, position_.batches, batching));
    }
    std::vector<double> passed{0};
    optional<detail::Batch> batch;
    for (int64_t done = 0; done / options_.accumulate() < position_.steps_in_epoch && (batch = next()); ++done)
      passed[0] += examples_in("fit", *batch);
    context_.all_reduce_sum(passed);
    if (passed[0] != position_.totals.examples()) {
      refuse(fmt::format("the batch size has changed: those steps had {} examples and now have {}",
                         position_.totals.examples(), passed[0]));
    }
    default_generator().set_state(generator);
    return next;
  }

  /// Returns whether the epoch was finished.
  bool run_epoch() {
    if (position_.steps_in_epoch == 0) notify(&Callback::on_epoch_begin);
    last_timed_ = Clock::now();
    const Cursor next = position_.steps_in_epoch == 0 ? start_epoch() : resume_epoch();
    if (const optional<int64_t> steps = own_steps_per_epoch()) steps_per_epoch_ = steps;
    while (true) {
      const Tensor generator = default_generator().get_state();
      optional<detail::Batch> batch = next();
      double batch_count = batch ? 1 : 0;
      const bool goes_on = all_ranks_continue(batch_count);
      if (goes_on && batch_count > 0) {
        take_step(std::move(batch), next);
      } else if (goes_on && finish_epoch()) {
        return true;
      } else {
        // A resumed run will fetch that batch, or validate, again.
        default_generator().set_state(generator);
        return false;
      }
    }
  }

  /// The step takes `batch`, and then batches from `next`. A rank whose batches have run out has none.
  void take_step(optional<detail::Batch> batch, const Cursor& next) {
    GradientAccumulation accumulation(optimizer_, scaler_, context_);
    for (int64_t taken = 1; batch; ++taken) {
      const bool is_last = taken == options_.accumulate();
      accumulation.add(scorer_.run(*batch, /*is_read_next=*/is_last), is_last);
      batch = is_last ? nullopt : next();
    }
    accumulation.finish();
    ++position_.steps;
    ++position_.steps_in_epoch;
    const Totals totals = update_weights(accumulation);
    if (totals.weight() > 0 && std::exchange(position_.has_old_weights, false)) position_.totals.reweight_like(totals);
    position_.totals += totals;
    count_time();
    scores_ = scorer_.means_of(position_.totals);
    progress_.show_step(epoch(), position_.steps_in_epoch, steps_per_epoch_, scores_);
    notify(&Callback::on_step_end);
  }

  [[noreturn]] void reject_loss(double loss) const {
    const std::string symptom = fmt::format("the loss is {} at {}", loss, place());
    // The weights had diverged before they were saved, so advice about the learning rate would not help.
    if (steps() == first_changed_step_) refuse_to_resume(symptom + ", before any update", "look for NaN in the data");
    diverge(symptom);
  }

  /// The step's totals over all ranks, once its scores have been read. Throws if the step has diverged.
  Totals checked_totals(const GradientAccumulation& accumulation) const {
    Totals totals = scorer_.zero();
    for (const BatchScores& batch : accumulation.batches()) totals += scorer_.totals_of(batch);
    context_.all_reduce_sum(totals.sums);
    if (totals.weight() > 0 && !std::isfinite(totals.mean())) reject_loss(totals.mean());
    return totals;
  }

  /// A step that has no weight, or that has diverged, changes nothing. If its scores are still on a GPU, that decides,
  /// and the host reads them only after it has queued the whole step.
  Totals update_weights(GradientAccumulation& accumulation) {
    const WeightUpdate update(optimizer_, scaler_, options_.max_grad_norm());
    const std::vector<LazyNumber*> numbers = accumulation.numbers();
    if (std::ranges::all_of(numbers, &LazyNumber::is_known)) {
      Totals totals = checked_totals(accumulation);
      if (totals.weight() == 0) return totals;
      run_callbacks(&Callback::on_before_optimizer_step);
      update.apply();
      return totals;
    }
    run_callbacks(&Callback::on_before_optimizer_step);
    update.apply_if_finite(accumulation.mean_loss(), numbers);
    Totals totals = checked_totals(accumulation);
    if (totals.weight() == 0) optimizer_.zero_grad();
    return totals;
  }

  void count_time() {
    const Clock::time_point now = Clock::now();
    position_.seconds += std::chrono::duration<double>(now - std::exchange(last_timed_, now)).count();
  }

  /// Returns false if validation is interrupted.
  bool finish_epoch() {
    check(position_.totals.examples() > 0, "fit",
          "the loader gives no examples; check the dataset's size and drop_last");
    check(position_.totals.weight() > 0, "fit", "every target is ignored; check the dataset and ignore_index");
    broadcast_buffers();
    require_finite_weights();
    scores_ = scorer_.means_of(position_.totals);
    if (options_.validation()) {
      Totals totals = scorer_.evaluate(options_.validation(), [] { return !InterruptScope::is_raised(); });
      if (!all_ranks_continue()) return false;
      context_.all_reduce_sum(totals.sums);
      check(totals.examples() > 0, "fit", "validation has no examples; check the dataset's size and drop_last");
      for (const auto& score : scorer_.means_of(totals)) scores_.insert("val_" + score.key(), *score);
    }
    count_time();
    if (!std::isnan(position_.lr)) scores_.insert("lr", position_.lr);
    scores_.insert("seconds", position_.seconds);
    progress_.show_epoch(epoch(), scores_);
    if (options_.validation() && !std::isfinite(scores_["val_loss"])) {
      progress_.say("The validation loss is not finite, so this epoch cannot be the best; look for NaN in its data.");
    }
    position_.history.epochs.push_back(scores_);
    steps_per_epoch_ = std::exchange(position_.steps_in_epoch, 0);
    notify(&Callback::on_epoch_end);
    return true;
  }

  void report_ending() {
    if (history().ending == Ending::Finished) return;
    progress_.say(
        fmt::format("{} after {}.", history().ending == Ending::Stopped ? "Stopped" : "Interrupted", place()));
  }

  detail::DistributedContext& find_context() {
    auto* const context = dynamic_cast<detail::DistributedContext*>(&optimizer_);
    return context != nullptr ? *context : single_process_;
  }

  std::ostream* choose_output() const {
    if (!options_.verbose() || context_.rank() != 0) return nullptr;
    return options_.output() != nullptr ? options_.output() : &std::cout;
  }

  nn::Module& model_;
  optim::Optimizer& optimizer_;
  const detail::AnyBatches& batches_;
  const FitOptions& options_;
  Scorer scorer_;
  GradScaler scaler_;
  detail::DistributedContext single_process_;
  detail::DistributedContext& context_ = find_context();
  /// `mpirun` gives each rank a terminal, wherever its own output goes.
  Progress progress_{choose_output(), /*may_redraw=*/context_.world_size() == 1, options_.epochs()};

  Position position_{.history = {}, .totals = scorer_.zero()};
  OptimizerConfig config_;
  /// The first step after a checkpoint whose settings the program has changed.
  optional<int64_t> first_changed_step_;
  OrderedDict<std::string, int64_t> non_finite_at_start_;
  Scores scores_;
  optional<int64_t> steps_per_epoch_;
  Clock::time_point last_timed_;
  bool has_begun_ = false;
  bool is_asked_to_stop_ = false;
  optional<std::string> path_to_resume_;
  /// The path of each checkpoint that a callback has asked for, and the weights to leave out of it, if any.
  std::vector<std::pair<std::string, FrozenWeights*>> pending_saves_;
};

}  // namespace
}  // namespace train

TrainingDiverged::TrainingDiverged(std::string message, History history)
    : Error("fit", std::move(message)), history_(std::move(history)) {}

History detail::run_fit(const AnyModel& model, const Criterion& loss, optim::Optimizer& optimizer,
                        const AnyBatches& batches, const FitOptions& options) {
  train::check_options(options, batches);
  const train::InterruptScope interrupts;
  const train::ModeGuard training(model.module(), /*training=*/true);
  const AutoGradMode with_grad(true);
  return train::Trainer(model, loss, optimizer, batches, options).run();
}

}  // namespace wick
