#pragma once

#include "src/distributed/link.h"

namespace wick::distributed {

/// Gives this rank its share of the machine's cores, and a GPU. All ranks call it.
void take_place(const Link& link);

}  // namespace wick::distributed
