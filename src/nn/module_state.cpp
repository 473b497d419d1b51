#include <wick/nn/module_state.h>

#include "src/core/capture.h"

namespace wick::detail {
namespace {

// The lowest bit is the flag, so that going back to a mode brings back the number that its graphs know.
constexpr uint32_t kTraining = 1;
constexpr uint32_t kOneChange = 2;

}  // namespace

ModuleState::ModuleState() : number_(std::make_shared<std::atomic<uint32_t>>(kTraining)) {}

ModuleState::ModuleState(const ModuleState& other) : ModuleState() { set_training(other.is_training()); }

ModuleState& ModuleState::operator=(const ModuleState& other) {
  if (this == &other) return *this;
  set_training(other.is_training());
  note_change();
  return *this;
}

ModuleState::~ModuleState() { note_change(); }

bool ModuleState::is_training() const {
  watch();
  return (*number_ & kTraining) != 0;
}

void ModuleState::set_training(bool on) {
  if (on != is_training()) *number_ ^= kTraining;
}

void ModuleState::watch() const {
  if (is_capturing()) observer->see_module(number_);
}

void ModuleState::note_change() { *number_ += kOneChange; }

}  // namespace wick::detail
