#pragma once

namespace wick {

/// Registers the meta device's backend, once.
void load_meta_backend();

}  // namespace wick
