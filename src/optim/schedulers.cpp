#include <wick/optim/schedulers.h>

#include <wick/optim.h>

#include "src/core/check.h"
#include "src/optim/saved_class.h"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numbers>

bool wick::detail::has_set_rates(const optim::LRScheduler& scheduler) {
  return scheduler.rates_set_ == scheduler.get_current_lrs();
}

namespace wick::optim {
namespace {

using SchedulerClass = SavedClass<StepLR, LinearLR, CosineAnnealingLR, MultiStepLR, LambdaLR,
                                  CosineAnnealingWarmRestarts, SequentialLR, OneCycleLR, ReduceLROnPlateauScheduler>;
constexpr const char* kClassKey = "scheduler_class";

std::vector<double> scaled(std::vector<double> rates, double factor) {
  for (double& rate : rates) rate *= factor;
  return rates;
}

/// Falls from 1 to 0 as `progress` goes from 0 to 1.
double half_cosine(double progress) { return (1 + std::cos(std::numbers::pi * progress)) / 2; }

double& momentum_of(OptimizerOptions& options) {
  if (auto* sgd = dynamic_cast<SGDOptions*>(&options)) return sgd->momentum();
  if (auto* rmsprop = dynamic_cast<RMSpropOptions*>(&options)) return rmsprop->momentum();
  if (auto* adam = dynamic_cast<AdamOptions*>(&options)) return std::get<0>(adam->betas());
  if (auto* adamw = dynamic_cast<AdamWOptions*>(&options)) return std::get<0>(adamw->betas());
  fail("OneCycleLR", "the optimizer has no momentum to cycle; pass cycle_momentum(false)");
}

void check_has_groups(const Optimizer& optimizer) {
  check(!optimizer.param_groups().empty(), "scheduler",
        "its optimizer has no parameter groups, as after a move; make the scheduler for the one that took them over");
}

std::vector<double> rates_of(const Optimizer& optimizer) {
  std::vector<double> rates;
  for (const OptimizerParamGroup& group : optimizer.param_groups()) rates.push_back(group.options().get_lr());
  return rates;
}

/// Sets `initial_lr` in each group that lacks it, such as one that was added since the last call.
void note_initial_rates(Optimizer& optimizer) {
  for (OptimizerParamGroup& group : optimizer.param_groups()) {
    if (!group.initial_lr()) group.initial_lr() = group.options().get_lr();
  }
}

std::vector<double> initial_rates_of(Optimizer& optimizer) {
  note_initial_rates(optimizer);
  std::vector<double> rates;
  for (const OptimizerParamGroup& group : optimizer.param_groups()) rates.push_back(*group.initial_lr());
  return rates;
}

void set_rates(Optimizer& optimizer, const std::vector<double>& rates) {
  std::vector<OptimizerParamGroup>& groups = optimizer.param_groups();
  check(rates.size() == groups.size(), "LRScheduler",
        "there are {} rates for {} groups; make the scheduler once the optimizer has all its groups", rates.size(),
        groups.size());
  for (size_t i = 0; i < rates.size(); ++i) groups[i].options().set_lr(rates[i]);
}

// Constructing a scheduler may change the rates. So a scheduler saves the rates with its own state, and it makes no
// difference whether the optimizer is loaded before the scheduler is constructed or after.

void save_with_rates(serialize::OutputArchive& archive, const serialize::Fields& fields, const Optimizer& optimizer) {
  archive.write(fields);
  archive.write("rates", rates_of(optimizer));
}

void load_with_rates(const serialize::InputArchive& archive, serialize::Fields fields, Optimizer& optimizer,
                     FunctionRef<void()> validate) {
  std::vector<double> rates;
  fields.push_back({"rates", &rates});
  archive.read(fields, [&] {
    validate();
    set_rates(optimizer, rates);
  });
}

}  // namespace

LRScheduler::LRScheduler(Optimizer& optimizer) : optimizer_(&optimizer) { note_initial_rates(optimizer); }
LRScheduler::~LRScheduler() = default;

void LRScheduler::step() {
  check_has_groups(*optimizer_);
  note_initial_rates(*optimizer_);
  set_lrs(get_lrs());
  ++step_count_;
}

std::vector<double> LRScheduler::get_current_lrs() const { return rates_of(*optimizer_); }
void LRScheduler::set_lrs(const std::vector<double>& rates) const {
  set_rates(*optimizer_, rates);
  rates_set_ = rates;
}

serialize::Fields LRScheduler::fields() { return {}; }
void LRScheduler::validate() const {}

void LRScheduler::save(serialize::OutputArchive& archive) const {
  SchedulerClass::write(archive, kClassKey, *this);
  archive.write("step_count", int64_t{step_count_});
  save_with_rates(archive, const_cast<LRScheduler&>(*this).fields(), *optimizer_);
}

void LRScheduler::load(serialize::InputArchive& archive) {
  SchedulerClass::require_same(archive, kClassKey, *this);
  serialize::Fields all = fields();
  all.push_back({"step_count", &step_count_});
  load_with_rates(archive, all, *optimizer_, [this] { validate(); });
  rates_set_ = get_current_lrs();
}

// These three work from the present rates, so that several schedulers can share an optimizer.

StepLR::StepLR(Optimizer& optimizer, unsigned step_size, double gamma)
    : LRScheduler(optimizer), step_size_(step_size), gamma_(gamma) {
  StepLR::validate();
}

serialize::Fields StepLR::fields() { return {{"step_size", &step_size_}, {"gamma", &gamma_}}; }
void StepLR::validate() const { check(step_size_ > 0, "StepLR", "step_size is 0; make it positive"); }

std::vector<double> StepLR::get_lrs() {
  return scaled(get_current_lrs(), (step_count_ + 1) % step_size_ == 0 ? gamma_ : 1);
}

LinearLR::LinearLR(Optimizer& optimizer, double start_factor, double end_factor, int64_t total_iters)
    : LRScheduler(optimizer), start_factor_(start_factor), end_factor_(end_factor), total_iters_(total_iters) {
  LinearLR::validate();
  set_lrs(scaled(get_current_lrs(), start_factor));
}

std::vector<double> LinearLR::first_lrs(std::vector<double> initial) {
  return scaled(std::move(initial), start_factor_);
}

serialize::Fields LinearLR::fields() {
  return {{"start_factor", &start_factor_}, {"end_factor", &end_factor_}, {"total_iters", &total_iters_}};
}

void LinearLR::validate() const {
  check(start_factor_ > 0 && start_factor_ <= 1 && end_factor_ >= 0 && end_factor_ <= 1, "LinearLR",
        "start_factor is {} and end_factor {}; keep both from 0 to 1, and the first above 0", start_factor_,
        end_factor_);
}

std::vector<double> LinearLR::get_lrs() {
  if (step_count_ >= total_iters_) return get_current_lrs();
  const auto factor_at = [this](double step) {
    return std::lerp(start_factor_, end_factor_, step / static_cast<double>(total_iters_));
  };
  return scaled(get_current_lrs(), factor_at(step_count_ + 1) / factor_at(step_count_));
}

CosineAnnealingLR::CosineAnnealingLR(Optimizer& optimizer, int64_t t_max, double eta_min)
    : LRScheduler(optimizer), t_max_(t_max), eta_min_(eta_min) {
  CosineAnnealingLR::validate();
  for (const OptimizerParamGroup& group : optimizer.param_groups()) initial_lrs_.push_back(*group.initial_lr());
}

serialize::Fields CosineAnnealingLR::fields() {
  return {{"initial_lrs", &initial_lrs_}, {"t_max", &t_max_}, {"eta_min", &eta_min_}};
}

void CosineAnnealingLR::validate() const {
  check(t_max_ > 0, "CosineAnnealingLR", "t_max is {}; make it positive", t_max_);
}

std::vector<double> CosineAnnealingLR::get_lrs() {
  const auto height_at = [this](double step) { return half_cosine(step / static_cast<double>(t_max_)); };
  const bool is_at_bottom = step_count_ % t_max_ == 0 && step_count_ / t_max_ % 2 == 1;
  const double next = height_at(step_count_ + 1);
  std::vector<double> rates = get_current_lrs();
  while (initial_lrs_.size() < rates.size()) {
    initial_lrs_.push_back(*optimizer().param_groups()[initial_lrs_.size()].initial_lr());
  }
  for (size_t i = 0; i < rates.size(); ++i) {
    rates[i] = is_at_bottom ? rates[i] + ((initial_lrs_[i] - eta_min_) * next)
                            : eta_min_ + ((rates[i] - eta_min_) * next / height_at(step_count_));
  }
  return rates;
}

MultiStepLR::MultiStepLR(Optimizer& optimizer, IntArrayRef milestones, double gamma)
    : LRScheduler(optimizer), milestones_(milestones.begin(), milestones.end()), gamma_(gamma) {
  set_lrs(MultiStepLR::first_lrs(get_current_lrs()));
}

serialize::Fields MultiStepLR::fields() { return {{"milestones", &milestones_}, {"gamma", &gamma_}}; }
double MultiStepLR::factor_at(double step) const { return std::pow(gamma_, std::ranges::count(milestones_, step)); }
std::vector<double> MultiStepLR::first_lrs(std::vector<double> initial) {
  return scaled(std::move(initial), factor_at(0));
}
std::vector<double> MultiStepLR::get_lrs() { return scaled(get_current_lrs(), factor_at(step_count_ + 1)); }

LambdaLR::LambdaLR(Optimizer& optimizer, std::vector<Factor> factors)
    : LRScheduler(optimizer), factors_(std::move(factors)) {
  set_lrs(rates_at(0));
}

std::vector<double> LambdaLR::rates_at(int64_t step) const {
  std::vector<double> rates = initial_rates_of(optimizer());
  check((factors_.size() == 1 || factors_.size() == rates.size()) &&
            std::ranges::all_of(factors_, &Factor::operator bool),
        "LambdaLR", "{} functions do not fit {} groups; pass one for all, or one for each", factors_.size(),
        rates.size());
  for (size_t i = 0; i < rates.size(); ++i) rates[i] *= factors_[i % factors_.size()](step);
  return rates;
}

CosineAnnealingWarmRestarts::CosineAnnealingWarmRestarts(Optimizer& optimizer, int64_t t_0, int64_t t_mult,
                                                         double eta_min)
    : LRScheduler(optimizer), t_0_(t_0), t_mult_(t_mult), eta_min_(eta_min) {
  CosineAnnealingWarmRestarts::validate();
  set_lrs(initial_rates_of(optimizer));
}

serialize::Fields CosineAnnealingWarmRestarts::fields() {
  return {{"t_0", &t_0_}, {"t_mult", &t_mult_}, {"eta_min", &eta_min_}};
}

void CosineAnnealingWarmRestarts::validate() const {
  check(t_0_ > 0 && t_mult_ > 0, "CosineAnnealingWarmRestarts", "t_0 is {} and t_mult {}; make them positive", t_0_,
        t_mult_);
}

std::vector<double> CosineAnnealingWarmRestarts::get_lrs() {
  auto period = static_cast<double>(t_0_);
  double place = t_mult_ == 1 ? std::fmod(step_count_ + 1, period) : step_count_ + 1;
  for (; place >= period; period *= static_cast<double>(t_mult_)) place -= period;
  std::vector<double> rates = initial_rates_of(optimizer());
  for (double& rate : rates) rate = std::lerp(eta_min_, rate, half_cosine(place / period));
  return rates;
}

SequentialLR::SequentialLR(Optimizer& optimizer, std::vector<std::shared_ptr<LRScheduler>> schedulers,
                           std::vector<int64_t> milestones)
    : LRScheduler(optimizer), schedulers_(std::move(schedulers)), milestones_(std::move(milestones)) {
  check(schedulers_.size() == milestones_.size() + 1 && std::ranges::is_sorted(milestones_), "SequentialLR",
        "{} schedulers do not fit the milestones {}; give one fewer, in rising order", schedulers_.size(),
        IntArrayRef(milestones_));
  check(std::ranges::all_of(schedulers_,
                            [&](const auto& each) { return each != nullptr && each->optimizer_ == &optimizer; }),
        "SequentialLR", "a scheduler is null or has another optimizer; make them all for this one");
  set_lrs(start(std::ranges::upper_bound(milestones_, 0) - milestones_.begin(), initial_rates_of(optimizer)));
}

std::vector<double> SequentialLR::start(size_t phase, std::vector<double> initial) const {
  schedulers_[phase]->step_count_ = 0;
  return schedulers_[phase]->first_lrs(std::move(initial));
}

std::vector<double> SequentialLR::get_lrs() {
  const int64_t next = step_count_ + 1;
  const size_t phase = std::ranges::upper_bound(milestones_, next) - milestones_.begin();
  if (phase > 0 && milestones_[phase - 1] == next) return start(phase, initial_rates_of(optimizer()));
  schedulers_[phase]->step();
  return get_current_lrs();
}

void SequentialLR::save(serialize::OutputArchive& archive) const {
  LRScheduler::save(archive);
  for (size_t i = 0; i < schedulers_.size(); ++i) {
    serialize::OutputArchive nested;
    schedulers_[i]->save(nested);
    archive.write(fmt::format("schedulers.{}", i), nested);
  }
}

void SequentialLR::load(serialize::InputArchive& archive) {
  SchedulerClass::require_same(archive, kClassKey, *this);
  for (size_t i = 0; i < schedulers_.size(); ++i) {
    serialize::InputArchive nested;
    archive.read(fmt::format("schedulers.{}", i), nested);
    schedulers_[i]->load(nested);
  }
  LRScheduler::load(archive);
}

OneCycleLR::OneCycleLR(Optimizer& optimizer, ArrayRef<double> max_lr, int64_t total_steps, OneCycleLROptions options)
    : LRScheduler(optimizer), max_lrs_(max_lr.vec()), total_steps_(total_steps), options_(std::move(options)) {
  if (max_lr.size() == 1) max_lrs_.assign(optimizer.param_groups().size(), max_lr[0]);
  OneCycleLR::validate();
  set_lrs(apply_step(0));
  for (OptimizerParamGroup& group : optimizer.param_groups()) group.initial_lr() = group.options().get_lr();
}

serialize::Fields OneCycleLR::fields() {
  return {{"max_lrs", &max_lrs_},
          {"total_steps", &total_steps_},
          {"pct_start", &options_.pct_start()},
          {"anneal_strategy", &options_.anneal_strategy()},
          {"cycle_momentum", &options_.cycle_momentum()},
          {"base_momentum", &options_.base_momentum()},
          {"max_momentum", &options_.max_momentum()},
          {"div_factor", &options_.div_factor()},
          {"final_div_factor", &options_.final_div_factor()},
          {"three_phase", &options_.three_phase()}};
}

void OneCycleLR::load(serialize::InputArchive& archive) {
  LRScheduler::load(archive);
  apply_step(step_count_);
}

void OneCycleLR::validate() const {
  check(total_steps_ > 0, "OneCycleLR", "total_steps is {}; make it positive", total_steps_);
  check(options_.pct_start() >= 0 && options_.pct_start() <= 1, "OneCycleLR", "pct_start is {}; use 0 to 1",
        options_.pct_start());
  check(options_.anneal_strategy() == "cos" || options_.anneal_strategy() == "linear", "OneCycleLR",
        R"(anneal_strategy is "{}"; use "cos" or "linear")", options_.anneal_strategy());
  std::vector<OptimizerParamGroup>& groups = optimizer().param_groups();
  check(max_lrs_.size() == groups.size(), "OneCycleLR", "there are {} peaks for {} groups; give one, or one each",
        max_lrs_.size(), groups.size());
  for (OptimizerParamGroup& group : groups) {
    if (options_.cycle_momentum()) momentum_of(group.options());
  }
}

std::vector<double> OneCycleLR::get_lrs() {
  check(step_count_ < total_steps_, "OneCycleLR", "all {} steps have been taken; give a larger total_steps",
        total_steps_);
  return apply_step(int64_t{step_count_} + 1);
}

std::vector<double> OneCycleLR::apply_step(int64_t step) const {
  struct Point {
    double step;
    /// The rate, as a share of the peak.
    double share;
    double momentum;
  };
  const auto total = static_cast<double>(total_steps_);
  const double first = 1 / options_.div_factor();
  const double peak = (options_.pct_start() * total) - 1;
  std::vector<Point> points{{0, first, options_.max_momentum()}, {peak, 1, options_.base_momentum()}};
  if (options_.three_phase()) points.push_back({2 * peak, first, options_.max_momentum()});
  points.push_back({total - 1, first / options_.final_div_factor(), options_.max_momentum()});

  const auto now = static_cast<double>(step);
  const auto to =
      std::find_if(points.begin() + 1, points.end() - 1, [now](const Point& point) { return now <= point.step; });
  const Point& from = *(to - 1);
  const double progress = to->step == from.step ? 1 : (now - from.step) / (to->step - from.step);
  const double weight = options_.anneal_strategy() == "cos" ? 1 - half_cosine(progress) : progress;
  for (OptimizerParamGroup& group : optimizer().param_groups()) {
    if (options_.cycle_momentum()) momentum_of(group.options()) = std::lerp(from.momentum, to->momentum, weight);
  }
  return scaled(max_lrs_, std::lerp(from.share, to->share, weight));
}

ReduceLROnPlateauScheduler::ReduceLROnPlateauScheduler(Optimizer& optimizer, SchedulerMode mode, double factor,
                                                       int patience, double threshold, ThresholdMode threshold_mode,
                                                       int cooldown, const std::vector<float>& min_lr, double eps,
                                                       bool verbose)
    : optimizer_(&optimizer),
      sign_(mode == min ? 1 : -1),
      factor_(factor),
      patience_(patience),
      threshold_(threshold),
      is_threshold_relative_(threshold_mode == rel),
      cooldown_(cooldown),
      min_lrs_(min_lr.begin(), min_lr.end()),
      eps_(eps),
      verbose_(verbose) {
  validate();
}

ReduceLROnPlateauScheduler::~ReduceLROnPlateauScheduler() = default;

serialize::Fields ReduceLROnPlateauScheduler::fields() {
  return {{"sign", &sign_},
          {"factor", &factor_},
          {"patience", &patience_},
          {"threshold", &threshold_},
          {"is_threshold_relative", &is_threshold_relative_},
          {"cooldown", &cooldown_},
          {"min_lrs", &min_lrs_},
          {"eps", &eps_},
          {"least_cost", &least_cost_},
          {"steps_without_gain", &steps_without_gain_},
          {"cooldown_left", &cooldown_left_}};
}

void ReduceLROnPlateauScheduler::validate() const {
  const size_t groups = optimizer_->param_groups().size();
  check(factor_ < 1, "ReduceLROnPlateauScheduler", "factor is {}; make it less than 1", factor_);
  check(min_lrs_.size() <= 1 || min_lrs_.size() == groups, "ReduceLROnPlateauScheduler",
        "min_lr has {} values for {} groups; give one, or one each", min_lrs_.size(), groups);
}

void ReduceLROnPlateauScheduler::save(serialize::OutputArchive& archive) const {
  SchedulerClass::write(archive, kClassKey, *this);
  save_with_rates(archive, const_cast<ReduceLROnPlateauScheduler&>(*this).fields(), *optimizer_);
}

void ReduceLROnPlateauScheduler::load(serialize::InputArchive& archive) {
  SchedulerClass::require_same(archive, kClassKey, *this);
  load_with_rates(archive, fields(), *optimizer_, [this] { validate(); });
}

void ReduceLROnPlateauScheduler::step(double metric) {
  check_has_groups(*optimizer_);
  const double cost = sign_ * metric;
  const double needed = std::isinf(least_cost_)  ? least_cost_
                        : is_threshold_relative_ ? least_cost_ * (1 - (sign_ * threshold_))
                                                 : least_cost_ - threshold_;
  ++steps_without_gain_;
  if (cost < needed) {
    least_cost_ = cost;
    steps_without_gain_ = 0;
  }
  if (cooldown_left_ > 0) {
    --cooldown_left_;
    steps_without_gain_ = 0;
  }
  if (steps_without_gain_ <= patience_) return;
  lower_rates();
  cooldown_left_ = cooldown_;
  steps_without_gain_ = 0;
}

void ReduceLROnPlateauScheduler::lower_rates() const {
  // Validate again, since a group may have been added.
  validate();
  std::vector<OptimizerParamGroup>& groups = optimizer_->param_groups();
  for (size_t i = 0; i < groups.size(); ++i) {
    OptimizerOptions& options = groups[i].options();
    const double rate =
        std::max<double>(options.get_lr() * factor_, min_lrs_.empty() ? 0 : min_lrs_[std::min(i, min_lrs_.size() - 1)]);
    if (options.get_lr() - rate <= eps_) continue;
    options.set_lr(rate);
    if (verbose_) std::cout << "The learning rate of group " << i << " is now " << rate << ".\n";
  }
}

}  // namespace wick::optim
