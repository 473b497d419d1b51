#include "src/train/schedule.h"

#include "src/core/check.h"
#include "src/train/settings.h"

#include <cmath>

namespace wick::callbacks {
namespace {

using serialize::InputArchive;
using serialize::OutputArchive;

class LRSchedule final : public train::Schedule {
 public:
  enum class Period : uint8_t { Step, Epoch };

  LRSchedule(Period period, optim::LRScheduler& scheduler) : period_(period), scheduler_(scheduler) {}

  void after_step() override {
    if (period_ == Period::Step) scheduler_.step();
  }
  void after_epoch(const Scores& /*scores*/) override {
    if (period_ == Period::Epoch) scheduler_.step();
  }
  bool has_set_rates() const override { return detail::has_set_rates(scheduler_); }

  std::string name() const override { return "schedule"; }
  void save(OutputArchive& archive) const override {
    scheduler_.save(archive);
    archive.write("fit_period", IValue(period_ == Period::Step ? "step" : "epoch"));
  }
  void load(InputArchive& archive) override { scheduler_.load(archive); }

 private:
  Period period_;
  optim::LRScheduler& scheduler_;
};

class PlateauSchedule final : public train::Schedule {
 public:
  PlateauSchedule(optim::ReduceLROnPlateauScheduler& scheduler, std::string monitor)
      : scheduler_(scheduler), wanted_(std::move(monitor)) {}

  void on_fit_begin(Training& training) override {
    monitor_ = training.monitor(wanted_);
    check(monitor_.higher_is_better == (scheduler_.mode() == optim::ReduceLROnPlateauScheduler::max),
          "schedule_each_epoch", "a {} '{}' is better, but not to the scheduler; give it the mode {}",
          monitor_.higher_is_better ? "higher" : "lower", monitor_.name, monitor_.higher_is_better ? "max" : "min");
  }
  /// The score may be missing from a replayed epoch, if the program did not compute it then.
  void after_epoch(const Scores& scores) override {
    if (scores.contains(monitor_.name)) scheduler_.step(scores[monitor_.name]);
  }

  /// The scheduler has no method for this, so its saved state is edited and loaded back.
  void forget_best_score() override {
    OutputArchive archive;
    scheduler_.save(archive);
    train::Settings state = train::read_settings(train::reopened(archive));
    if (!state.contains("least_cost")) return;
    state["least_cost"] = double{INFINITY};
    state["steps_without_gain"] = 0;
    InputArchive edited = train::reopened(train::archive_of(state));
    scheduler_.load(edited);
  }

  std::string name() const override { return "plateau"; }
  void save(OutputArchive& archive) const override {
    scheduler_.save(archive);
    archive.write("fit_monitor", IValue(monitor_.name));
  }
  void load(InputArchive& archive) override { scheduler_.load(archive); }

 private:
  optim::ReduceLROnPlateauScheduler& scheduler_;
  std::string wanted_;
  Monitor monitor_;
};

}  // namespace

std::shared_ptr<Callback> schedule_each_step(optim::LRScheduler& scheduler) {
  return std::make_shared<LRSchedule>(LRSchedule::Period::Step, scheduler);
}

std::shared_ptr<Callback> schedule_each_epoch(optim::LRScheduler& scheduler) {
  return std::make_shared<LRSchedule>(LRSchedule::Period::Epoch, scheduler);
}

std::shared_ptr<Callback> schedule_each_epoch(optim::ReduceLROnPlateauScheduler& scheduler,
                                              const std::string& monitor) {
  return std::make_shared<PlateauSchedule>(scheduler, monitor);
}

}  // namespace wick::callbacks
