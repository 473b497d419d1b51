#include <wick/core/grad_mode.h>

#include "src/core/modes.h"

namespace wick {

bool GradMode::is_enabled() { return is_active(mode::kAutograd); }
void GradMode::set_enabled(bool enabled) { set_active(mode::kAutograd, enabled); }

namespace {

constinit thread_local bool in_inference = false;

}  // namespace

InferenceMode::InferenceMode(bool enabled) : grad_mode_(!enabled), previous_(in_inference) { in_inference = enabled; }
InferenceMode::~InferenceMode() { in_inference = previous_; }
bool InferenceMode::is_enabled() { return in_inference; }

}  // namespace wick
