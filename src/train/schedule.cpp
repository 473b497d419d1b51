#include "src/train/schedule.h"

#include "src/core/check.h"

namespace wick::callbacks {
namespace {

using serialize::InputArchive;
using serialize::OutputArchive;

class Stepper final : public train::Schedule {
 public:
  enum class Period : uint8_t { Step, Epoch };

  Stepper(Period period, optim::LRScheduler& scheduler) : period_(period), scheduler_(scheduler) {}

  void after_step() override {
    if (period_ == Period::Step) scheduler_.step();
  }
  void after_epoch(const Scores& /*scores*/) override {
    if (period_ == Period::Epoch) scheduler_.step();
  }
  bool has_set_rates() const override { return scheduler_.has_set_rates(); }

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

class Plateau final : public train::Schedule {
 public:
  Plateau(optim::ReduceLROnPlateauScheduler& scheduler, std::string monitor)
      : scheduler_(scheduler), wanted_(std::move(monitor)) {}

  void on_fit_begin(Training& training) override {
    monitor_ = training.monitor(wanted_);
    check(monitor_.higher_is_better == (scheduler_.mode() == optim::ReduceLROnPlateauScheduler::max),
          "schedule_each_epoch", "a {} '{}' is better, but not to the scheduler; give it the mode {}",
          monitor_.higher_is_better ? "higher" : "lower", monitor_.name, monitor_.higher_is_better ? "max" : "min");
  }
  /// An epoch that is replayed may be from before the program had this score.
  void after_epoch(const Scores& scores) override {
    if (scores.contains(monitor_.name)) scheduler_.step(scores[monitor_.name]);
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
  return std::make_shared<Stepper>(Stepper::Period::Step, scheduler);
}

std::shared_ptr<Callback> schedule_each_epoch(optim::LRScheduler& scheduler) {
  return std::make_shared<Stepper>(Stepper::Period::Epoch, scheduler);
}

std::shared_ptr<Callback> schedule_each_epoch(optim::ReduceLROnPlateauScheduler& scheduler,
                                              const std::string& monitor) {
  return std::make_shared<Plateau>(scheduler, monitor);
}

}  // namespace wick::callbacks
