#include "src/train/optimizer_config.h"

#include "src/core/check.h"
#include "src/optim/parameters.h"
#include "src/train/structure.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace wick::train {
namespace {

using optim::OptimizerOptions;
using optim::OptimizerParamGroup;
using serialize::InputArchive;
using serialize::OutputArchive;

/// The keys under which schedulers save their progress. Every other key is a setting.
constexpr std::array<std::string_view, 5> kProgressKeys{"step_count", "rates", "least_cost", "steps_without_gain",
                                                        "cooldown_left"};
/// The settings of a schedule that version 1 did not save.
constexpr std::array kLaterKeys{"scheduler_class", "fit_period", "fit_monitor"};

std::string group_key(size_t group) { return fmt::format("optimizer.param_groups.{}", group); }

Schedule* as_schedule(const std::shared_ptr<Callback>& callback) { return dynamic_cast<Schedule*>(callback.get()); }

bool same_rate(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

Settings settings_of(const OptimizerOptions& options) {
  OutputArchive archive;
  options.serialize(archive);
  return read_settings(reopened(archive));
}

/// For each option that differs between `before` and `now`, copies the value of `now` into `options`.
void take_changes(const OptimizerOptions& before, const OptimizerOptions& now, OptimizerOptions& options) {
  const Settings asked = settings_of(now);
  const std::vector<std::string> keys = differing_keys(settings_of(before), asked);
  if (keys.empty()) return;
  Settings merged = settings_of(options);
  for (const std::string& key : keys) {
    if (asked.contains(key) && merged.contains(key)) merged[key] = asked[key];
  }
  InputArchive archive = reopened(archive_of(merged));
  options.serialize(archive);
}

}  // namespace

KeyedCallbacks keyed(const std::vector<std::shared_ptr<Callback>>& callbacks) {
  KeyedCallbacks all;
  std::map<std::string, int> counts;
  for (const auto& callback : callbacks) {
    all.insert(fmt::format("callbacks.{}.{}", callback->name(), counts[callback->name()]++), callback);
  }
  return all;
}

std::vector<double> rates_of(const std::vector<OptimizerParamGroup>& groups) try {
  std::vector<double> rates(groups.size());
  std::ranges::transform(groups, rates.begin(), [](const auto& group) { return group.options().get_lr(); });
  return rates;
} catch (const Error&) {
  std::vector<double> unknown(groups.size(), NAN);
  return unknown;
}

OptimizerConfig::OptimizerConfig(const optim::Optimizer& optimizer, const KeyedCallbacks& callbacks)
    : groups_(optimizer.param_groups()) {
  const auto has_gradient = [](const Tensor& parameter) { return parameter.grad().defined(); };
  has_trained_ = !optimizer.state().empty() || std::ranges::any_of(distinct_parameters(optimizer), has_gradient);
  for (const auto& callback : callbacks) {
    const Schedule* schedule = as_schedule(*callback);
    if (schedule == nullptr) continue;
    are_rates_scheduled_ |= schedule->has_set_rates();
    OutputArchive archive;
    schedule->save(archive);
    schedules_.insert(callback.key(), read_settings(reopened(archive)));
  }
}

void OptimizerConfig::observe(const Callback& callback, const std::vector<double>& rates,
                              const optim::Optimizer& optimizer) {
  const std::vector<OptimizerParamGroup>& groups = optimizer.param_groups();
  while (groups_.size() < groups.size()) groups_.push_back(groups[groups_.size()]);
  if (dynamic_cast<const Schedule*>(&callback) != nullptr) return;
  const std::vector<double> now = rates_of(groups);
  const auto [old_rate, new_rate] = std::ranges::mismatch(rates, now, same_rate);
  if (old_rate == rates.end() || new_rate == now.end()) return;
  callbacks_set_rates_ = true;
  if (!rate_setters_.contains(callback.name())) rate_setters_.insert(callback.name(), true);
}

void OptimizerConfig::save(OutputArchive& archive) const {
  for (size_t i = 0; i < groups_.size(); ++i) {
    OutputArchive options;
    groups_[i].options().serialize(options);
    archive.write(group_key(i), options);
  }
  for (const auto& schedule : schedules_) archive.write(schedule.key(), archive_of(*schedule));
  archive.write("callbacks_set_rates", callbacks_set_rates_);
  archive.write("rate_setters", archive_of(rate_setters_));
}

OptimizerConfig OptimizerConfig::read_earlier(const InputArchive& archive) const {
  OptimizerConfig earlier;
  earlier.groups_ = groups_;
  for (size_t i = 0; i < groups_.size(); ++i) {
    if (InputArchive saved; archive.try_read(group_key(i), saved)) earlier.groups_[i].options().serialize(saved);
  }
  for (const char* name : {"schedule", "plateau"}) {
    for (int number = 0;; ++number) {
      const std::string key = fmt::format("callbacks.{}.{}", name, number);
      InputArchive saved;
      if (!archive.try_read(key, saved)) break;
      earlier.schedules_.insert(key, read_settings(saved));
    }
  }
  IValue sets_rates;
  earlier.callbacks_set_rates_ = archive.try_read("callbacks_set_rates", sets_rates) && sets_rates.toBool();
  if (InputArchive saved; archive.try_read("rate_setters", saved)) earlier.rate_setters_ = read_settings(saved);
  return earlier;
}

OptimizerConfig OptimizerConfig::infer_earlier(const InputArchive& checkpoint, double first_rate) const {
  OptimizerConfig earlier = read_earlier(checkpoint);
  const std::vector<double> last_rates = rates_of(earlier.groups_);
  if (std::isfinite(first_rate) && !last_rates.empty()) {
    // If the first rate is below the last, a callback may have been warming up. The last is then the better guess for
    // the rate that the program asked for.
    if (first_rate != rates_of(groups_)[0] && earlier.schedules_.is_empty())
      first_rate = std::max(first_rate, last_rates[0]);
    // The other groups have most likely changed by the same factor as the first.
    const double factor = last_rates[0] > 0 ? first_rate / last_rates[0] : 1;
    for (size_t i = 0; i < last_rates.size(); ++i) {
      earlier.groups_[i].options().set_lr(i == 0 ? first_rate : last_rates[i] * factor);
    }
  }
  for (auto& schedule : earlier.schedules_) {
    if (schedule->contains("step_count")) (*schedule)["step_count"] = 0;
    if (schedule->contains("least_cost")) (*schedule)["least_cost"] = double{INFINITY};
    const Settings* now = schedules_.find(schedule.key());
    for (const char* key : kLaterKeys) {
      if (now != nullptr && now->contains(key) && !schedule->contains(key)) schedule->insert(key, (*now)[key]);
    }
  }
  return earlier;
}

std::vector<std::string> OptimizerConfig::changes_in_schedules(const OptimizerConfig& earlier) const {
  std::vector<std::string> changes;
  for (const auto& before : earlier.schedules_) {
    const Settings* now = schedules_.find(before.key());
    if (now == nullptr) {
      changes.emplace_back("a schedule has been removed");
      continue;
    }
    for (const std::string& key : differing_keys(*before, *now)) {
      if (std::ranges::count(kProgressKeys, key) > 0) continue;
      changes.push_back(describe_change("the schedule's " + key, key, *before, *now));
    }
  }
  for (const auto& now : schedules_) {
    if (!earlier.schedules_.contains(now.key())) changes.emplace_back("a schedule has been added");
  }
  return changes;
}

bool OptimizerConfig::has_stepped_since(const OptimizerConfig& earlier) const {
  return std::ranges::any_of(schedules_, [&earlier](const auto& now) {
    const Settings* before = earlier.schedules_.find(now.key());
    const auto differs = [&](const char* key) { return value_text(*before, key) != value_text(*now, key); };
    return before != nullptr && (differs("step_count") || differs("least_cost"));
  });
}

void OptimizerConfig::replay(const CompletedTraining& completed, optim::Optimizer& optimizer,
                             const KeyedCallbacks& callbacks) const {
  for (size_t i = 0; i < groups_.size(); ++i) {
    OptimizerParamGroup& group = optimizer.param_groups()[i];
    take_changes(*group.options().clone(), groups_[i].options(), group.options());
    group.initial_lr() = groups_[i].initial_lr();
  }
  std::vector<Schedule*> schedules;
  for (const auto& callback : callbacks) {
    if (Schedule* schedule = as_schedule(*callback)) schedules.push_back(schedule);
  }
  const auto take_steps = [&schedules](int64_t steps) {
    for (int64_t step = 0; step < steps; ++step) std::ranges::for_each(schedules, &Schedule::after_step);
  };
  for (const Scores& scores : completed.history.epochs) {
    take_steps(completed.steps_per_epoch);
    for (Schedule* schedule : schedules) schedule->after_epoch(scores);
  }
  take_steps(completed.steps_in_epoch);
}

/// With `is_in_progress`, this config's rates are those that an earlier call of `fit` left, and not the initial ones.
void OptimizerConfig::restore(const OptimizerConfig& earlier, bool has_stepped, bool is_in_progress,
                              const InputArchive& checkpoint, optim::Optimizer& optimizer,
                              const KeyedCallbacks& callbacks) const {
  std::vector<OptimizerParamGroup>& groups = optimizer.param_groups();
  const std::vector<double> saved = rates_of(groups);
  for (size_t i = 0; i < groups.size(); ++i) {
    take_changes(earlier.groups_[i].options(), groups_[i].options(), groups[i].options());
  }
  for (const auto& schedule : schedules_) {
    InputArchive state;
    checkpoint.read(schedule.key(), state);
    callbacks[schedule.key()]->load(state);
  }
  const std::vector<double> before = rates_of(earlier.groups_);
  const std::vector<double> now = rates_of(groups_);
  for (size_t i = 0; i < groups.size(); ++i) {
    if (std::isnan(now[i])) continue;
    double rate = saved[i];
    if (!are_rates_scheduled_ && (has_stepped || now[i] != before[i]) && now[i] != saved[i]) {
      // If callbacks scaled the earlier rate, the new one is scaled by the same factor.
      rate = is_in_progress || before[i] == 0 ? now[i] : now[i] * (saved[i] / before[i]);
    }
    groups[i].options().set_lr(rate);
  }
}

std::vector<std::string> OptimizerConfig::resume(const OptimizerConfig& earlier, const InputArchive& checkpoint,
                                                 const CompletedTraining& completed, optim::Optimizer& optimizer,
                                                 const KeyedCallbacks& callbacks) {
  const std::vector<OptimizerParamGroup> saved = optimizer.param_groups();
  require(saved.size() == groups_.size(),
          "a callback's load has changed the optimizer's groups; do that in on_fit_begin");
  // A program may call `fit` again with the objects that the last call left.
  const bool has_stepped = has_stepped_since(earlier);
  const bool is_in_progress = has_stepped || (schedules_.is_empty() && has_trained_ && earlier.callbacks_set_rates_);
  std::vector<std::string> changes = changes_in_schedules(earlier);
  if (has_stepped && !changes.empty()) {
    reject("{}, and a scheduler has taken steps already; make the optimizer and its schedulers anew", changes[0]);
  }
  const bool has_new_rates = !std::ranges::equal(rates_of(groups_), rates_of(earlier.groups_), same_rate);
  const auto is_present = [&](const std::string& name) {
    return callbacks.contains(fmt::format("callbacks.{}.0", name));
  };
  const bool are_setters_gone = !earlier.rate_setters_.is_empty() && !is_in_progress && changes.empty() &&
                                std::ranges::none_of(earlier.rate_setters_.keys(), is_present);
  if (are_setters_gone) {
    changes.emplace_back("the callback that set the rates has been removed");
    replay(completed, optimizer, callbacks);
  } else if (!changes.empty() || (has_new_rates && !has_stepped && !schedules_.is_empty())) {
    require(!earlier.callbacks_set_rates_,
            "{}, and what a callback has done to the rates cannot be replayed; undo that change, or {}",
            changes.empty() ? "the learning rate has changed" : changes[0], kStartAfresh);
    replay(completed, optimizer, callbacks);
  } else {
    restore(earlier, has_stepped, is_in_progress, checkpoint, optimizer, callbacks);
  }

  for (size_t i = 0; i < saved.size(); ++i) {
    const Settings before = settings_of(saved[i].options());
    const Settings now = settings_of(optimizer.param_groups()[i].options());
    for (const std::string& key : differing_keys(before, now)) {
      changes.push_back(
          describe_change(saved.size() > 1 ? fmt::format("{} of group {}", key, i) : key, key, before, now));
    }
  }
  if (is_in_progress) *this = earlier;
  if (are_setters_gone) return changes;
  callbacks_set_rates_ = earlier.callbacks_set_rates_;
  rate_setters_ = earlier.rate_setters_;
  return changes;
}

}  // namespace wick::train
