#pragma once

#include <wick/train.h>

namespace fine_tune {

/// Refuses to resume the checkpoint of another run. `fit` checks the model, but cannot tell one text from another.
class SameRun : public wick::Callback {
 public:
  explicit SameRun(std::string description) : description_(std::move(description)) {}

  std::string name() const override { return "same_run"; }
  void save(wick::serialize::OutputArchive& archive) const override {
    archive.write("description", wick::IValue(description_));
  }
  void load(wick::serialize::InputArchive& archive) override {
    wick::IValue saved;
    archive.read("description", saved);
    WICK_CHECK(saved.toStringRef() == description_, "the checkpoint is of a run with ", saved.toStringRef(),
               ", and this one has ", description_, "; give the earlier text and options, or another --output");
  }

 private:
  std::string description_;
};

}  // namespace fine_tune
