#include <wick/core/grad_mode.h>

#include "src/core/modes.h"

namespace wick {

bool GradMode::is_enabled() { return is_active(mode::kAutograd); }
void GradMode::set_enabled(bool enabled) { set_active(mode::kAutograd, enabled); }

}  // namespace wick
