#include <wick/core/grad_mode.h>

#include "src/core/modes.h"

namespace wick {

bool GradMode::is_enabled() { return is_active(modes::kAutograd); }
void GradMode::set_enabled(bool enabled) { set_active(modes::kAutograd, enabled); }

InferenceMode::InferenceMode(bool enabled) : grad_mode_(!enabled), previous_(is_enabled()) {
  set_active(modes::kInference, enabled);
}
InferenceMode::~InferenceMode() { set_active(modes::kInference, previous_); }
bool InferenceMode::is_enabled() { return is_active(modes::kInference); }

}  // namespace wick
